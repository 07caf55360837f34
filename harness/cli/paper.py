"""The commands for the paper and its datasets."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import harness
from harness import defaults
from harness.cli import options
from harness.cli.conventions import FAILED, example

app = typer.Typer()


@app.command(epilog=example("reproduce --data data --only unsw-nb15 --strict"))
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
        raise typer.Exit(FAILED)


@app.command(epilog=example("fetch darpa98 cidds-001", "fetch java"))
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


@app.command(epilog=example("check --data data"))
def check(
    data: options.DataFolder = defaults.DATA, only: options.Only = None, settings: options.Assignments = None
) -> None:
    """Compare files, rows and address counts with the paper, without Java."""
    from harness.datasets.catalogue import DatasetChoices

    datasets = DatasetChoices(data, only or (), settings or ())

    from harness.commands.check import check

    check(datasets)
