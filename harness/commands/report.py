"""`report`: a finished run drawn again."""

from pathlib import Path

from harness.commands.common import check_report_folder, write_report
from harness.experiment.results import read_stored
from harness.files import owner
from harness.terminal import say


def redraw(folder: Path, out: Path) -> None:
    stored = read_stored(folder)
    # Where it lies, the run stays the output of the command that made it.
    command = owner(folder) if out.resolve() == folder.resolve() else "report"
    check_report_folder(out, command or "report")
    write_report(stored, out, command or "report", None, say)
