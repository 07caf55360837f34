"""`report`: a finished run drawn again."""

from pathlib import Path

from harness.commands.output import check_report_folder, write_report
from harness.outputs import owner
from harness.results.stored import read_stored
from harness.terminal import say


def redraw(folder: Path, out: Path) -> None:
    """Draw the run that is stored in `folder` into `out`, which may be the same folder."""
    stored = read_stored(folder)
    command = "report"
    if out.resolve() == folder.resolve():
        command = owner(folder) or command  # where it lies, a run stays the output of the command that made it
    check_report_folder(out, command)
    write_report(stored, out, command, None, say)
