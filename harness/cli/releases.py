"""The commands that make, use and audit a release."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import harness
from harness import defaults
from harness.cli import options
from harness.cli.conventions import FAILED, example

app = typer.Typer()


class Language(StrEnum):
    """What `export` writes."""

    SQL = "sql"


@app.command(epilog=example("release flows.csv --label attack --out detector"))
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


@app.command(epilog=example("predict detector new-flows.csv"))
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


@app.command(epilog=example("export detector --to sql --out tree.sql"))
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


@app.command(epilog=example("audit detector --hosts hosts.txt", "audit tree.txt --scheme truncate:8"))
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
        raise typer.Exit(FAILED)
