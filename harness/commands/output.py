"""What several commands share in writing to the terminal and to a report's folder."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from importlib import import_module
from pathlib import Path

from harness.errors import InputError, WorkerError, describe_os_error
from harness.execution.cache import Cache, cache_key
from harness.outputs import check_output, publish
from harness.privacy.search import mask
from harness.results.stored import DETAILS, RESULTS, StoredRun
from harness.terminal import Say, say

_REPORT_FILES = [RESULTS, DETAILS, "report.html", "report.md", "confusion.csv", "comparison.csv"]


@contextmanager
def discreetly(show_addresses: bool = False, quiet: bool = False) -> Iterator[Say]:
    """Yield a `say` that masks addresses, and mask them in the messages of errors too."""

    def hidden(text: str) -> str:
        return text if show_addresses else mask(text)

    def say_discreetly(text: str) -> None:
        if not quiet:
            say(hidden(text))

    try:
        yield say_discreetly
    except InputError as error:
        raise InputError(hidden(str(error))) from None
    except OSError as error:
        raise InputError(hidden(describe_os_error(error))) from None
    except WorkerError as error:
        raise WorkerError(hidden(str(error))) from None


def check_report_folder(out: Path, command: str) -> None:
    """Refuse an output folder that holds someone else's files, or another command's output."""
    check_output(out, command, _REPORT_FILES)


def warm_up_drawing() -> None:
    """Import the libraries that a report needs, which takes over a second."""
    for module in ("harness.report.compose", "matplotlib.backends.backend_pdf", "harness.report.html", "scipy.stats"):
        import_module(module)


def write_report(stored: Mapping[str, bytes], out: Path, command: str, cache: Cache | None, say: Say) -> None:
    """Draw the report of a run, put it into `out` with the `stored` files, and print its summary."""
    # Drawing takes longer than all the rest of a repeated run, so its result is cached too.
    key = cache_key("report", sha256(stored[DETAILS]).digest(), sha256(stored[RESULTS]).digest())
    drawn = cache.get(key) if cache else None
    if drawn is None:
        from harness.report.compose import compose  # slow to import

        drawn = tuple(compose(StoredRun.parse(stored)))
        if cache:
            cache.put(key, drawn)
    files, summary = drawn
    publish(out, command, {**stored, **files})
    say("\n" + "\n\n".join([f"The report is {out / 'report.html'}", *summary]))
