"""The command line. It groups the arguments, and makes one call to `commands`.

Each command imports its work late, so that help and usage errors come at once.
"""

import logging
import os
import signal
import sys
import traceback
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import harness
from harness import defaults
from harness.commands import options
from harness.errors import InputError, WorkerError, describe_os_error
from harness.flows.choices import ColumnChoices, FileChoices, PeriodChoice
from harness.privacy.guarantee import Guarantee
from harness.privacy.search import mask
from harness.schemes.catalogue import SchemeChoices, parse_scheme

_FAILED, _BAD_INPUT, _BUG = 1, 2, 3  # exit statuses

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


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
    scheme: options.Schemes = None,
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
    from harness.datasets.catalogue import DatasetChoices
    from harness.execution.resources import Resources

    datasets = DatasetChoices(data, only or (), settings or ())
    guarantee = Guarantee(min_hosts, min_addresses)
    schemes = SchemeChoices(scheme or defaults.PAPER_SCHEMES, exempt, key_file, guarantee, home or ())
    resources = Resources(cache, jobs, memory, scheduler)

    from harness.commands.reproduce import Checks, reproduce

    raise typer.Exit(reproduce(datasets, schemes, Checks(tolerance, strict, verify, sweep), out, arff, resources))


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


@app.command(epilog=_example("convert unsw-nb15 --scheme truncate:8 --train 1~3"))
def convert(
    dataset: Annotated[str, Argument(metavar="DATASET")],
    scheme: Annotated[list[str], Option(metavar="S", help=f"One of {options.SCHEME_NAMES}. Repeatable.")],
    train: Annotated[
        list[str] | None, Option(metavar="1~3", help="The training weeks, or `all`; by default, the first. Repeatable.")
    ] = None,
    data: options.DataFolder = defaults.DATA,
    settings: options.Assignments = None,
    classifier: Annotated[
        str, Option(metavar="SPEC", help="The classifier in the printed command.")
    ] = defaults.CLASSIFIER,
    out: options.Out = Path("arff"),
    exempt: options.Exempt = None,
    home: options.Home = None,
    key_file: options.KeyFile = None,
    min_addresses: options.MinAddresses = defaults.MIN_ADDRESSES,
    cache: options.CacheFolder = None,
) -> None:
    """Write the ARFF files of some cells, and print their stock Weka commands."""
    from harness.commands.convert import convert
    from harness.datasets.catalogue import DatasetChoices
    from harness.execution.resources import Resources

    datasets = DatasetChoices(data, [dataset], settings or ())
    schemes = SchemeChoices(scheme, exempt, key_file, Guarantee(min_addresses=min_addresses), home or ())
    convert(datasets, schemes, train or (), classifier, out, Resources(cache))


@app.command(epilog=_example("classpath"))
def classpath() -> None:
    """Print the class path of the bundled Weka, for `java -cp`."""
    from harness.engine.stock import classpath

    print(classpath())


@app.command(
    epilog=_example("study flows.csv --label attack", "study week1.csv --test week2.csv week3.csv --label attack")
)
def study(
    files: options.Logs,
    label: options.Label,
    label_pattern: options.LabelPattern = None,
    address: options.Address = None,
    drop: options.Drop = None,
    keep: options.Keep = None,
    columns: options.Columns = None,
    time_format: options.TimeFormat = None,
    scheme: options.Schemes = None,
    classifier: Annotated[
        list[str] | None, Option(metavar="SPEC", help="Such as 'J48 -C 0.1' or REPTree. Repeatable.")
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
    from harness.execution.resources import Resources
    from harness.experiment.inputs import Evaluation

    written = FileChoices.of(columns, time_format)
    roles = ColumnChoices(label, label_pattern, tuple(address or ()), tuple(drop or ()), tuple(keep or ()), written)
    evaluation = Evaluation(folds, test or (), PeriodChoice(by_file, by_time))
    guarantee = Guarantee(min_hosts, min_addresses)
    schemes = SchemeChoices(scheme or defaults.study_schemes(min_hosts), exempt, key_file, guarantee, home or ())
    resources = Resources(cache, jobs, memory, scheduler)

    from harness.commands.study import StudyDesign, StudyOutput, run_study

    design = StudyDesign(schemes, classifier or [defaults.CLASSIFIER], tolerance)
    results = run_study(files, roles, evaluation, design, StudyOutput(out, arff, show_addresses), resources)
    if (results["status"] != "done").any():
        raise typer.Exit(_FAILED)


@app.command(epilog=_example("release flows.csv --label attack --out detector"))
def release(
    files: options.Logs,
    label: options.Label,
    out: options.Out,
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
    written = FileChoices.of(columns, time_format)
    roles = ColumnChoices(label, label_pattern, tuple(address or ()), tuple(drop or ()), tuple(keep or ()), written)
    schemes = SchemeChoices([scheme] if scheme else [], exempt, None, Guarantee(min_hosts, min_addresses), home or ())
    j48_options = []
    for option, value in (("-M", leaf_rows), ("-C", confidence)):
        if value is not None:
            j48_options += [option, str(value)]

    from harness.commands.release import ReleaseChoices, release
    from harness.execution.resources import Resources
    from harness.experiment.inputs import Evaluation

    evaluation = Evaluation(folds, test or (), PeriodChoice(by_file, by_time))
    choices = ReleaseChoices(schemes, portable, classifier, j48_options, tolerance)
    release(files, roles, evaluation, choices, out, force, Resources(cache, jobs, memory))


@app.command(epilog=_example("predict detector new-flows.csv"))
def predict(
    release: Annotated[Path, Argument(metavar="RELEASE", help="The folder that `release` wrote.")],
    files: options.Logs,
    out: options.Out = Path("reports/predict"),
    home: options.Home = None,
    columns: options.Columns = None,
    time_format: options.TimeFormat = None,
    arff: Annotated[
        bool, Option("--arff", help="Also write the rows as the model takes them, for stock Weka.")
    ] = False,
    memory: options.Memory = None,
    cache: options.CacheFolder = None,
) -> None:
    """Classify raw flows with a release."""
    from harness.commands.predict import predict
    from harness.execution.resources import Resources
    from harness.release.site import Site

    predict(
        release,
        files,
        Site(FileChoices.of(columns, time_format), home or ()),
        out,
        arff,
        Resources(cache, memory=memory),
    )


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
    chosen = parse_scheme(scheme) if scheme else None

    from harness.commands.audit import audit

    raise typer.Exit(audit(target, hosts, chosen, exempt, min_hosts, min_addresses, everything))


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
