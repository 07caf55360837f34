"""The commands that read no data."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from harness.cli import options
from harness.cli.conventions import example

app = typer.Typer()


@app.command(epilog=example("report reports/paper"))
def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="The output of `reproduce` or `study`.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to write; by default, in place.")] = None,
) -> None:
    """Redraw a finished run, without its data and without Java."""
    from harness.commands.report import redraw

    redraw(folder, out or folder)


@app.command(epilog=example("cache", "cache --clear"))
def cache(
    clear: Annotated[bool, Option("--clear", help="Remove all finished cells.")] = False,
    cache: options.CacheFolder = None,
) -> None:
    """Show the size of the private cache, or clear it."""
    from harness.commands.cache import show_cache

    show_cache(cache, clear)


@app.command(epilog=example("classpath"))
def classpath() -> None:
    """Print the class path of the bundled Weka, for `java -cp`."""
    from harness.engine.stock import classpath

    print(classpath())
