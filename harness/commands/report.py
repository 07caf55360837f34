"""`report`: a finished run drawn again."""

from pathlib import Path

from harness.commands.common import write_report
from harness.experiment.results import read_stored
from harness.terminal import say


def redraw(folder: Path, out: Path) -> None:
    stored = read_stored(folder)
    write_report(stored, out, None, say, in_place=out.resolve() == folder.resolve())
