"""The commands for the user's own logs."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import harness
from harness import defaults
from harness.cli import options
from harness.cli.conventions import FAILED, example
from harness.errors import InputError
from harness.flows.choices import ColumnChoices, FileChoices, Labels
from harness.privacy.guarantee import Guarantee
from harness.schemes.catalogue import SchemeChoices

app = typer.Typer()


class FileFormat(StrEnum):
    """What `convert` writes."""

    ARFF = "arff"
    CSV = "csv"
    PARQUET = "parquet"


@app.command(
    epilog=example("study flows.csv --label attack", "study week1.csv --test week2.csv week3.csv --label attack")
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
        raise typer.Exit(FAILED)


@app.command(
    epilog=example(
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
