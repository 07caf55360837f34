"""The command line. Each command makes one call: to the function of its name in `api`, or else to `commands`.

The options have the names of that function's keywords, so `locals()` passes them all on. Work is imported late, so that
help and usage errors come at once.
"""

import logging
import os
import signal
import sys
import traceback
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import harness
from harness import defaults
from harness.commands import options
from harness.errors import InputError, WorkerError, describe_os_error
from harness.flows.choices import ColumnChoices, FileChoices, Labels
from harness.privacy.guarantee import Guarantee
from harness.privacy.search import mask
from harness.schemes.catalogue import SchemeChoices

_FAILED, _BAD_INPUT, _BUG = 1, 2, 3  # exit statuses

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


class FileFormat(StrEnum):
    """What `convert` writes."""

    ARFF = "arff"
    CSV = "csv"
    PARQUET = "parquet"


class Language(StrEnum):
    """What `export` writes."""

    SQL = "sql"


def _example(*lines: str) -> str:
    """Format the end of a help page. Its first character stops the lines from being wrapped."""
    return "\n".join(["\b", "Example:", *(f"  iptrunc {line}" for line in lines)])


def _print_version(asked: bool) -> None:
    if asked:
        print(f"iptrunc {harness.__version__}")
        raise typer.Exit


@app.callback(epilog=_example("reproduce", "study flows.csv --label attack"))
def _iptrunc(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Test IP anonymisation for decision trees with the real Weka J48, after Chew et al. (2022)."""


@app.command(epilog=_example("reproduce --data data --only unsw-nb15 --strict"))
def reproduce(
    data: options.DataFolder = defaults.DATA,
    only: options.Only = None,
    settings: options.Assignments = None,
    schemes: options.Schemes = None,
    strict: Annotated[bool, Option("--strict", help="Fail unless every published number is exact.")] = False,
    verify: Annotated[bool, Option("--verify", help="Repeat every cell in stock Weka, and compare. Slow.")] = False,
    sweep: Annotated[bool, Option("--sweep", help="Explore how far each assumption moves a result.")] = False,
    out: options.Out = Path("reports/paper"),
    arff: Annotated[
        Path | None, Option(metavar="DIR", help="Also write each dataset under each scheme as a gzipped ARFF file.")
    ] = None,
    exempt: options.Exempt = None,
    home: options.Home = None,
    key_file: options.KeyFile = None,
    tolerance: options.Tolerance = defaults.TOLERANCE,
    min_hosts: options.MinHosts = defaults.MIN_HOSTS,
    min_addresses: options.MinAddresses = defaults.MIN_ADDRESSES,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    cache: options.CacheFolder = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Regenerate the paper's tables and figures, and judge each number."""
    if not harness.reproduce(**locals()).succeeded:
        raise typer.Exit(_FAILED)


@app.command(epilog=_example("fetch darpa98 cidds-001", "fetch java"))
def fetch(
    datasets: Annotated[list[str] | None, Argument(metavar="[DATASET]...", help="Datasets, or `java`.")] = None,
    data: options.DataFolder = defaults.DATA,
    mirror: Annotated[
        str | None, Option(metavar="URL", help="A folder that serves the files under their own names.")
    ] = None,
) -> None:
    """Download datasets or Java. The 10 GB gurekddcup comes only when named."""
    from harness.commands.fetch import fetch

    fetch(datasets or [], data, mirror)


@app.command(epilog=_example("check --data data"))
def check(
    data: options.DataFolder = defaults.DATA, only: options.Only = None, settings: options.Assignments = None
) -> None:
    """Compare files, rows and address counts with the paper, without Java."""
    from harness.datasets.catalogue import DatasetChoices

    datasets = DatasetChoices(data, only or (), settings or ())

    from harness.commands.check import check

    check(datasets)


@app.command(
    epilog=_example(
        "convert flows.csv --scheme k-range:16 --to csv", "convert unsw-nb15 --scheme truncate:8 --train 1~3"
    )
)
def convert(
    sources: Annotated[list[str], Argument(metavar="FILE...|DATASET", help="Your own flow logs, or a dataset's name.")],
    scheme: Annotated[list[str], Option(metavar="S", help=f"One of {options.SCHEME_NAMES}. Repeatable.")],
    to: Annotated[FileFormat, Option(case_sensitive=False, help="The format for your own logs.")] = FileFormat.ARFF,
    label: options.Label = None,
    labels: options.LabelList = None,
    unlabelled: options.Unlabelled = None,
    label_time: options.LabelTime = None,
    label_pattern: options.LabelPattern = None,
    address: options.Address = None,
    drop: options.Drop = None,
    keep: options.Keep = None,
    columns: options.Columns = None,
    time_format: options.TimeFormat = None,
    train: Annotated[
        list[str] | None, Option(metavar="1~3", help="The training weeks, or `all`; by default, the first. Repeatable.")
    ] = None,
    data: options.DataFolder = defaults.DATA,
    settings: options.Assignments = None,
    classifier: Annotated[
        str, Option(metavar="SPEC", help="The classifier in the printed command.")
    ] = defaults.CLASSIFIER,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The folder to write into: `converted`, or for a dataset `arff`.")
    ] = None,
    exempt: options.Exempt = None,
    home: options.Home = None,
    key_file: options.KeyFile = None,
    min_hosts: options.MinHosts = defaults.MIN_HOSTS,
    min_addresses: options.MinAddresses = defaults.MIN_ADDRESSES,
    cache: options.CacheFolder = None,
) -> None:
    """Write your own flows under a scheme; or a dataset's cells as ARFF, with their stock Weka commands."""
    from harness.datasets.catalogue import DatasetChoices, names_a_dataset
    from harness.execution.resources import Resources

    schemes = SchemeChoices(scheme, exempt, key_file, Guarantee(min_hosts, min_addresses), home or ())
    written, listed = FileChoices.of(columns, time_format), Labels(labels, unlabelled, label_time)
    roles = ColumnChoices(
        label, label_pattern, tuple(address or ()), tuple(drop or ()), tuple(keep or ()), written, listed
    )
    if len(sources) == 1 and names_a_dataset(sources[0]):
        if to is not FileFormat.ARFF or roles != ColumnChoices(None, None, (), (), ()):
            raise InputError("A dataset is read by its recipe, and written as ARFF. The other options are for logs.")
        from harness.commands.convert import convert

        datasets = DatasetChoices(data, sources, settings or ())
        convert(datasets, schemes, train or (), classifier, out or Path("arff"), Resources(cache))
    elif train or settings:
        raise InputError("--train and --set are for a dataset. Your own logs are written whole.")
    else:
        from harness.commands.convert_logs import convert_logs

        convert_logs(list(map(Path, sources)), roles, schemes, to.value, out or Path("converted"), cache)


@app.command(epilog=_example("classpath"))
def classpath() -> None:
    """Print the class path of the bundled Weka, for `java -cp`."""
    from harness.engine.stock import classpath

    print(classpath())


@app.command(
    epilog=_example("study flows.csv --label attack", "study week1.csv --test week2.csv week3.csv --label attack")
)
def study(
    data: options.Logs,
    label: options.Label = None,
    labels: options.LabelList = None,
    unlabelled: options.Unlabelled = None,
    label_time: options.LabelTime = None,
    label_pattern: options.LabelPattern = None,
    address: options.Address = None,
    drop: options.Drop = None,
    keep: options.Keep = None,
    columns: options.Columns = None,
    time_format: options.TimeFormat = None,
    schemes: options.Schemes = None,
    classifiers: Annotated[
        list[str] | None, Option("--classifier", metavar="SPEC", help="Such as 'J48 -C 0.1' or REPTree. Repeatable.")
    ] = None,
    folds: options.Folds = None,
    test: options.Test = None,
    by_file: options.ByFile = False,
    by_time: options.ByTime = None,
    exempt: options.Exempt = None,
    home: options.Home = None,
    key_file: options.KeyFile = None,
    tolerance: options.Tolerance = defaults.TOLERANCE,
    min_hosts: options.MinHosts = defaults.MIN_HOSTS,
    min_addresses: options.MinAddresses = defaults.MIN_ADDRESSES,
    out: options.Out = Path("reports/study"),
    arff: Annotated[
        Path | None, Option(metavar="DIR", help="Also write each cell's ARFF files, which name hosts.")
    ] = None,
    show_addresses: Annotated[
        bool, Option("--show-addresses", help="Show addresses and rare values, not placeholders.")
    ] = False,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    cache: options.CacheFolder = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Run the experiment on your own traffic, and recommend a scheme."""
    results = harness.study(**locals())
    if (results["status"] != "done").any():
        raise typer.Exit(_FAILED)


@app.command(epilog=_example("release flows.csv --label attack --out detector"))
def release(
    data: options.Logs,
    out: options.Out,
    label: options.Label = None,
    labels: options.LabelList = None,
    unlabelled: options.Unlabelled = None,
    label_time: options.LabelTime = None,
    scheme: Annotated[
        str | None,
        Option(metavar="S", help="k-range:K, k-prefix:K, truncate:BITS, scope or drop; by default, the best."),
    ] = None,
    portable: Annotated[bool, Option("--portable", help="Name no network, for use at another site.")] = False,
    label_pattern: options.LabelPattern = None,
    address: options.Address = None,
    drop: options.Drop = None,
    keep: options.Keep = None,
    columns: options.Columns = None,
    time_format: options.TimeFormat = None,
    exempt: options.Exempt = None,
    min_hosts: options.MinHosts = defaults.MIN_HOSTS,
    min_addresses: options.MinAddresses = defaults.MIN_ADDRESSES,
    home: options.Home = None,
    tolerance: options.Tolerance = defaults.TOLERANCE,
    folds: options.Folds = None,
    test: options.Test = None,
    by_file: options.ByFile = False,
    by_time: options.ByTime = None,
    classifier: Annotated[
        str, Option(metavar="SPEC", help="J48 with its options, such as 'J48 -M 50 -B'.")
    ] = defaults.CLASSIFIER,
    leaf_rows: Annotated[int | None, Option("-M", min=1, metavar="N", help="J48's fewest rows in a leaf.")] = None,
    confidence: Annotated[
        float | None, Option("-C", metavar="X", help="J48's confidence; a lower one prunes more.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace an existing release.")] = False,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    cache: options.CacheFolder = None,
) -> None:
    """Train a tree that is safe to hand over."""
    keywords = dict(locals())
    for option, name in (("-M", "leaf_rows"), ("-C", "confidence")):
        if (value := keywords.pop(name)) is not None:
            keywords["classifier"] += f" {option} {value}"
    harness.release(**keywords)


@app.command(epilog=_example("predict detector new-flows.csv"))
def predict(
    release: options.Release,
    data: options.Logs,
    out: options.Out = Path("reports/predict"),
    home: options.Home = None,
    column: options.ColumnNames = None,
    with_columns: Annotated[
        list[str] | None, Option("--with", metavar="COL", help="Copy this column into the predictions. Repeatable.")
    ] = None,
    labels: options.LabelList = None,
    unlabelled: options.Unlabelled = None,
    label_time: options.LabelTime = None,
    columns: options.Columns = None,
    time_format: options.TimeFormat = None,
    arff: Annotated[
        bool, Option("--arff", help="Also write the rows as the model takes them, for stock Weka.")
    ] = False,
    memory: options.Memory = None,
    cache: options.CacheFolder = None,
) -> None:
    """Classify raw flows with a release."""
    harness.predict(**locals(), as_table=False)


@app.command(epilog=_example("export detector --to sql --out tree.sql"))
def export(
    release: options.Release,
    to: Annotated[Language, Option(case_sensitive=False, help="One expression, in DuckDB's dialect.")] = Language.SQL,
    out: Annotated[Path | None, Option(metavar="FILE", help="The file to write; by default, it is printed.")] = None,
    home: options.Home = None,
    column: options.ColumnNames = None,
    cache: options.CacheFolder = None,
) -> None:
    """Write a release as SQL, which runs where the logs are kept, without Java."""
    from harness.commands.export import export
    from harness.execution.resources import Resources
    from harness.releases.site import Site

    export(release, Site(home=home or (), names=column or ()), out, Resources(cache))


@app.command(epilog=_example("audit detector --hosts hosts.txt", "audit tree.txt --scheme truncate:8"))
def audit(
    target: Annotated[
        Path, Argument(metavar="TARGET", help="A release, a study's folder, or a file with J48's output.")
    ],
    hosts: Annotated[Path | None, Option(metavar="FILE", help="Your hosts, to count those behind each prefix.")] = None,
    scheme: Annotated[
        str | None, Option(metavar="S", help="The scheme of a printed tree: truncate:BITS or k-range:K.")
    ] = None,
    exempt: options.Exempt = None,
    min_hosts: Annotated[
        int | None, Option(min=1, metavar="N", help="The fewest hosts to accept; by default, what a release states.")
    ] = None,
    min_addresses: Annotated[
        int | None, Option(min=1, metavar="N", help="The fewest addresses to accept; by default, the same, or 256.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="List every network, rule and value.")] = False,
) -> None:
    """Say whether something is fit to share, and what it discloses. Status 1 if there is an objection."""
    if not harness.audit(**locals()).passed:
        raise typer.Exit(_FAILED)


@app.command(epilog=_example("report reports/paper"))
def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="The output of `reproduce` or `study`.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to write; by default, in place.")] = None,
) -> None:
    """Redraw a finished run, without its data and without Java."""
    from harness.commands.report import redraw

    redraw(folder, out or folder)


@app.command(epilog=_example("cache", "cache --clear"))
def cache(
    clear: Annotated[bool, Option("--clear", help="Remove all finished cells.")] = False,
    cache: options.CacheFolder = None,
) -> None:
    """Show the size of the private cache, or clear it."""
    from harness.commands.cache import show_cache

    show_cache(cache, clear)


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
        return _fail(str(error), _BAD_INPUT)
    except WorkerError as error:
        return _fail(str(error), _FAILED)
    except MemoryError:
        return _fail(
            "the input does not fit into memory. Use a part of it, a larger machine, or a higher `ulimit -v`.",
            _BAD_INPUT,
        )
    except OSError as error:
        return _fail(describe_os_error(error), _BAD_INPUT)
    except Exception:
        print(mask(traceback.format_exc()), file=sys.stderr)
        return _fail(
            f"this is a bug in iptrunc {harness.__version__}, and no fault of your data, your Java or your disk. "
            "Please report it on the project's issue tracker, with your command and the traceback above. "
            "Check first that the traceback quotes nothing private.",
            _BUG,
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
