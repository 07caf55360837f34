"""Arguments in, one call out. Each command imports its work late, so that help and usage errors come at once."""

import logging
import os
import signal
import sys
from itertools import takewhile
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import harness
from harness import defaults
from harness import options as o
from harness.errors import InputError, WorkerError
from harness.privacy.guarantee import Guarantee

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


def _example(*lines: str) -> str:
    return "\n".join(["\b", "Example:", *(f"  iptrunc {line}" for line in lines)])


def _version(asked: bool) -> None:
    if asked:
        print(f"iptrunc {harness.__version__}")
        raise typer.Exit


@app.callback(epilog=_example("reproduce", "study flows.csv --label attack"))
def _iptrunc(
    version: Annotated[bool, Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    """Test IP anonymisation for decision trees with the real Weka J48, after Chew et al. (2022)."""


@app.command(epilog=_example("reproduce --data data --only unsw-nb15 --strict"))
def reproduce(
    data: o.Data = Path("data"),
    only: o.Only = None,
    settings: o.Set = None,
    scheme: o.Schemes = None,
    strict: Annotated[bool, Option("--strict", help="Fail unless every published number is exact.")] = False,
    out: o.Out = Path("reports/paper"),
    exempt: o.Exempt = None,
    key_file: o.KeyFile = None,
    tolerance: o.Tolerance = defaults.TOLERANCE,
    min_hosts: o.MinHosts = defaults.MIN_HOSTS,
    min_addresses: o.MinAddresses = defaults.MIN_ADDRESSES,
    jobs: o.Jobs = None,
    memory: o.Memory = None,
    cache: o.CacheDir = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Regenerate the paper's tables and figures, and judge each number."""
    from harness.datasets.catalogue import choose_settings, find_recipe
    from harness.experiment.resources import Resources
    from harness.schemes.catalogue import choose_schemes

    recipes, chosen = [find_recipe(name) for name in only or ()], choose_settings(settings or ())
    guarantee = Guarantee(min_hosts, min_addresses)
    schemes = choose_schemes(scheme or defaults.PAPER_SCHEMES, exempt, key_file, guarantee)
    from harness.commands.reproduce import reproduce

    repeated = [f"--{name}={path}" for name, path in (("exempt", exempt), ("key-file", key_file)) if path]
    if min_addresses != defaults.MIN_ADDRESSES:
        repeated.append(f"--min-addresses={min_addresses}")
    resources = Resources(cache, jobs, memory, scheduler)
    raise typer.Exit(reproduce(data, recipes, chosen, schemes, repeated, out, resources, strict, tolerance, guarantee))


@app.command(epilog=_example("fetch darpa98 cidds-001", "fetch java"))
def fetch(
    datasets: Annotated[list[str] | None, Argument(metavar="[DATASET]...", help="Datasets, or `java`.")] = None,
    data: o.Data = Path("data"),
    mirror: Annotated[
        str | None, Option(metavar="URL", help="A folder that serves the files under their own names.")
    ] = None,
) -> None:
    """Download datasets or Java. The 10 GB gurekddcup comes only when named."""
    from harness.commands.fetch import fetch

    fetch(datasets or [], data, mirror)


@app.command(epilog=_example("check --data data"))
def check(data: o.Data = Path("data"), only: o.Only = None, settings: o.Set = None) -> None:
    """Compare files, rows and address counts with the paper, without Java."""
    from harness.datasets.catalogue import choose_settings, find_recipe

    recipes, chosen = [find_recipe(name) for name in only or ()], choose_settings(settings or ())
    from harness.commands.check import check

    check(data, recipes, chosen)


@app.command(epilog=_example("convert unsw-nb15 --scheme truncate:8 --train 1~3"))
def convert(
    dataset: Annotated[str, Argument(metavar="DATASET")],
    scheme: o.OneScheme,
    train: Annotated[
        str | None, Option(metavar="1~3", help="The training weeks, or `all`; by default, the first split.")
    ] = None,
    data: o.Data = Path("data"),
    settings: o.Set = None,
    classifier: Annotated[
        str, Option(metavar="SPEC", help="The classifier in the printed command.")
    ] = defaults.CLASSIFIER,
    out: o.Out = Path("arff"),
    exempt: o.Exempt = None,
    key_file: o.KeyFile = None,
    min_addresses: o.MinAddresses = defaults.MIN_ADDRESSES,
    cache: o.CacheDir = None,
) -> None:
    """Write one cell's ARFF files, and print the stock Weka command."""
    from harness.datasets.catalogue import choose_settings, find_recipe
    from harness.engine.java import Learner
    from harness.schemes.catalogue import choose_schemes

    recipe, schemes = (
        find_recipe(dataset),
        choose_schemes([scheme], exempt, key_file, Guarantee(min_addresses=min_addresses)),
    )
    chosen, learner = choose_settings(settings or ())[recipe.name], Learner.parse(classifier)
    from harness.commands.convert import convert

    convert(recipe, chosen, data, schemes[0], train, learner, out, cache)


@app.command(
    epilog=_example("study flows.csv --label attack", "study week1.csv --test week2.csv week3.csv --label attack")
)
def study(
    files: o.Files,
    label: o.Label,
    label_pattern: o.Pattern = None,
    address: o.Address = None,
    drop: o.Drop = None,
    keep: o.Keep = None,
    scheme: o.Schemes = None,
    classifier: Annotated[
        list[str] | None, Option(metavar="SPEC", help="Such as 'J48 -C 0.1' or REPTree. Repeatable.")
    ] = None,
    folds: Annotated[int | None, Option(metavar="N", help="Cross-validate; the default, with 10 folds.")] = None,
    test: Annotated[
        list[Path] | None, Option(metavar="FILE...", help="Test on these files, up to the next option.")
    ] = None,
    by_file: Annotated[bool, Option("--by-file", help="Rolling splits over the files, in the order given.")] = False,
    by_time: Annotated[str | None, Option(metavar="COL:PERIOD", help="Rolling splits by hour, day or week.")] = None,
    exempt: o.Exempt = None,
    key_file: o.KeyFile = None,
    tolerance: o.Tolerance = defaults.TOLERANCE,
    min_hosts: o.MinHosts = defaults.MIN_HOSTS,
    min_addresses: o.MinAddresses = defaults.MIN_ADDRESSES,
    out: o.Out = Path("reports/study"),
    arff: Annotated[
        Path | None, Option(metavar="DIR", help="Also write each cell's ARFF files, which name hosts.")
    ] = None,
    show_addresses: Annotated[
        bool, Option("--show-addresses", help="Show addresses and rare values, not placeholders.")
    ] = False,
    jobs: o.Jobs = None,
    memory: o.Memory = None,
    cache: o.CacheDir = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Run the experiment on your own traffic, and recommend a scheme."""
    from harness.schemes.catalogue import choose_schemes

    defaults.check_evaluation(folds, bool(test), by_file, by_time)
    choose_schemes(scheme or ())
    results = harness.study(
        files,
        label,
        label_pattern=label_pattern,
        address=address or (),
        drop=drop or (),
        keep=keep or (),
        schemes=scheme or defaults.STUDY_SCHEMES,
        classifiers=classifier or defaults.CLASSIFIER,
        folds=folds,
        test=test or (),
        by_file=by_file,
        by_time=by_time,
        exempt=exempt,
        key_file=key_file,
        tolerance=tolerance,
        min_hosts=min_hosts,
        min_addresses=min_addresses,
        out=out,
        arff=arff,
        show_addresses=show_addresses,
        jobs=jobs,
        memory=memory,
        cache=cache,
        scheduler=scheduler,
    )
    raise typer.Exit(int((results.status != "done").any()))


@app.command(epilog=_example("release flows.csv --label attack --out detector"))
def release(
    files: o.Files,
    label: o.Label,
    out: o.Out,
    scheme: Annotated[str, Option(metavar="S", help="k-prefix:K, truncate:BITS or drop.")] = defaults.RELEASE_SCHEME,
    label_pattern: o.Pattern = None,
    address: o.Address = None,
    drop: o.Drop = None,
    keep: o.Keep = None,
    exempt: o.Exempt = None,
    min_hosts: o.MinHosts = defaults.MIN_HOSTS,
    min_addresses: o.MinAddresses = defaults.MIN_ADDRESSES,
    folds: Annotated[int, Option(min=2, metavar="N", help="Folds for the stated quality.")] = defaults.FOLDS,
    force: Annotated[bool, Option("--force", help="Replace an existing release.")] = False,
    jobs: o.Jobs = None,
    memory: o.Memory = None,
    cache: o.CacheDir = None,
) -> None:
    """Train a tree that is safe to hand over."""
    from harness.schemes.catalogue import choose_schemes

    schemes = choose_schemes([scheme], exempt, None, Guarantee(min_hosts, min_addresses), merge_small_columns=True)
    from harness.commands.release import release
    from harness.experiment.resources import Resources
    from harness.flows.load import Choices

    choices = Choices(label, label_pattern, tuple(address or ()), tuple(drop or ()), tuple(keep or ()))
    release(files, choices, schemes[0], folds, out, force, Resources(cache, jobs, memory))


@app.command(epilog=_example("predict detector new-flows.csv"))
def predict(
    release: Annotated[Path, Argument(metavar="RELEASE", help="The folder that `release` wrote.")],
    files: o.Files,
    out: o.Out = Path("reports/predict"),
    arff: Annotated[
        bool, Option("--arff", help="Also write the rows as the model takes them, for stock Weka.")
    ] = False,
    memory: o.Memory = None,
    cache: o.CacheDir = None,
) -> None:
    """Classify raw flows with a release."""
    from harness.commands.predict import predict
    from harness.experiment.resources import Resources

    predict(release, files, out, arff, Resources(cache, memory=memory))


@app.command(epilog=_example("audit detector --hosts hosts.txt", "audit tree.txt --scheme truncate:8"))
def audit(
    target: Annotated[
        Path, Argument(metavar="TARGET", help="A release, a study's folder, or a file with J48's output.")
    ],
    hosts: Annotated[Path | None, Option(metavar="FILE", help="Your hosts, to count those behind each prefix.")] = None,
    scheme: Annotated[
        str | None, Option(metavar="truncate:BITS", help="How the tree's addresses were truncated.")
    ] = None,
    exempt: o.Exempt = None,
    min_hosts: Annotated[
        int | None, Option(min=1, metavar="N", help="The fewest hosts to accept; by default, what a release states.")
    ] = None,
    min_addresses: Annotated[
        int | None, Option(min=1, metavar="N", help="The fewest addresses to accept; by default, the same, or 256.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="List every network, rule and value.")] = False,
) -> None:
    """Say whether something is fit to share, and what it discloses. Status 1 if there is an objection."""
    from harness.schemes.catalogue import parse_scheme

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


def _spread_test_files(arguments: list[str]) -> list[str]:
    """`--test a b` as `--test a --test b`. The parser alone would take `b` for a training file."""
    spread: list[str] = []
    rest = list(arguments)
    while rest:
        spread.append(argument := rest.pop(0))
        if argument == "--test" and rest:
            spread.append(rest.pop(0))
        if argument.partition("=")[0] == "--test":
            for _ in list(takewhile(lambda word: not word.startswith("-"), rest)):
                spread += ["--test", rest.pop(0)]
    return spread


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the clean-up runs
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing here multiplies matrices
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # it announces its font cache
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(_spread_test_files(sys.argv[1:]), prog_name="iptrunc")
    except (InputError, WorkerError) as error:
        print(f"iptrunc: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except MemoryError:
        print("iptrunc: the input does not fit into memory. Use a part of it, or a larger machine.", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(f"iptrunc: {error}. Check the path, its permissions and the free disk.", file=sys.stderr)
        sys.exit(2)
