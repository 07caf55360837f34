"""The command line. Each command makes one call: to the function of its name in `api`, or else to `commands`.

The options have the names of that function's keywords, so `locals()` passes them all on. Work is imported late, so that
help and usage errors come at once.
"""

import logging
import os
import signal
import sys
import traceback
from typing import Annotated

import typer
from typer import Option

import harness
from harness.cli import own_logs, paper, releases, tools
from harness.cli.conventions import BAD_INPUT, BUG, FAILED, example
from harness.errors import InputError, WorkerError, describe_os_error
from harness.privacy.search import mask

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
for group in (paper, own_logs, releases, tools):
    app.add_typer(group.app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"iptrunc {harness.__version__}")
        raise typer.Exit


@app.callback(epilog=example("reproduce", "study flows.csv --label attack"))
def _iptrunc(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Test IP anonymisation for decision trees with the real Weka J48, after Chew et al. (2022)."""


def _spread_test_files(arguments: list[str]) -> list[str]:
    """Rewrite `--test a b` as `--test a --test b`. The parser alone would take `b` for a training file."""
    spread: list[str] = []
    in_test_files = False
    for argument in arguments:
        if argument.startswith("-"):
            in_test_files = argument == "--test" or argument.startswith("--test=")
        elif in_test_files and spread[-1] != "--test":
            spread.append("--test")
        spread.append(argument)
    return spread


def run(arguments: list[str]) -> int:
    """Run one command line, and return its exit status. Every error becomes a message."""
    try:
        app(_spread_test_files(arguments), prog_name="iptrunc")
    except SystemExit as ended:
        return int(ended.code or 0)
    except InputError as error:
        return _fail(str(error), BAD_INPUT)
    except WorkerError as error:
        return _fail(str(error), FAILED)
    except MemoryError:
        return _fail(
            "the input does not fit into memory. Use a part of it, a larger machine, or a higher `ulimit -v`.",
            BAD_INPUT,
        )
    except OSError as error:
        return _fail(describe_os_error(error), BAD_INPUT)
    except Exception:
        print(mask(traceback.format_exc()), file=sys.stderr)
        return _fail(
            f"this is a bug in iptrunc {harness.__version__}, and no fault of your data, your Java or your disk. "
            "Please report it on the project's issue tracker, with your command and the traceback above. "
            "Check first that the traceback quotes nothing private.",
            BUG,
        )
    return 0


def _fail(message: str, status: int) -> int:
    print(f"iptrunc: {message}", file=sys.stderr)
    return status


def main() -> None:
    """Set the process up, and run the command that it was started with."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # so that the clean-up runs
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing here multiplies matrices
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # it announces its font cache
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    sys.exit(run(sys.argv[1:]))
