"""Stock command-line Weka: its command on this machine or any other, running it, and reading what it prints."""

import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from harness.engine.java import java_home, weka_jar
from harness.engine.jvm_settings import STACK_BYTES
from harness.errors import InputError, WorkerError

# The last of each in Weka's output. Those before are of the training rows.
_COUNTS = {
    "tested": re.compile(r"(?m)^Total Number of Instances\s+(\d+)"),
    "correct": re.compile(r"(?m)^Correctly Classified Instances\s+(\d+)"),
    "nodes": re.compile(r"(?m)^Size of the tree :\s+(\d+)"),
    "leaves": re.compile(r"(?m)^Number of Leaves  :\s+(\d+)"),
}
_J48_TEXT = re.compile(r"(?ms)^J48 (?:un)?pruned tree\n.*\nSize of the tree :\s+\d+\n")
_MATRIX_HEADING = "=== Confusion Matrix ==="
_MATRIX_ROW = re.compile(r"(?m)^([ \d]+) \| ")


class StockResult(NamedTuple):
    """What stock Weka printed of one evaluation."""

    counts: dict[str, int]  # `tested` and `correct`; and `nodes` and `leaves`, as far as the model has them
    confusion: list[list[int]]
    tree: str  # J48's, as `str(classifier)` gives it


def classpath() -> str:
    """Return the Java class path of the Weka that iptrunc uses, with the libraries that it needs."""
    return str(weka_jar().with_name("*"))


def stock_command(arguments: Sequence[str]) -> list[str]:
    """Return the words of the command that runs Weka with `arguments` on this machine."""
    return _command(_java_program(), classpath(), arguments)


def portable_command(arguments: Sequence[str]) -> str:
    """Return the same command as a line for the shell of any machine that has iptrunc and Java."""
    stand_in = "CLASSPATH"  # for the one word that the shell is to expand, and so must not be quoted
    return shlex.join(_command("java", stand_in, arguments)).replace(stand_in, '"$(iptrunc classpath)"', 1)


def _command(java: str, libraries: str, arguments: Sequence[str]) -> list[str]:
    return [java, "-Dfile.encoding=UTF-8", "-cp", libraries, *arguments]


def _java_program() -> str:
    if shutil.which("java"):
        return "java"
    try:
        return str(java_home() / "bin" / "java")
    except InputError:  # the files may be meant for another machine
        return "java"


def run_stock(arguments: Sequence[str]) -> str:
    """Run stock Weka with a class name and its options, on the Java that iptrunc uses, and return what it prints."""
    command = _command(str(java_home() / "bin" / "java"), classpath(), arguments)
    command.insert(1, f"-Xss{STACK_BYTES}")  # for a deep tree
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", check=False)
    if "java.lang.OutOfMemoryError" in done.stdout + done.stderr:
        raise WorkerError("Stock Weka ran out of heap. Free memory, raise --memory, or lower --jobs.")
    if done.returncode or not done.stdout.strip():  # Weka can fail and still exit with 0
        complaints = [line for line in done.stderr.splitlines() if line and not line.startswith(("Picked up", "\t"))]
        raise WorkerError(f"Stock Weka ended with status {done.returncode}: {' '.join(complaints[-3:])}")
    return done.stdout


def parse_stock(output: str) -> StockResult:
    """Read the model and the last evaluation in Weka's output."""
    found = {name: pattern.findall(output) for name, pattern in _COUNTS.items()}
    _, heading, matrix = output.rpartition(_MATRIX_HEADING)
    rows = _MATRIX_ROW.findall(matrix) if heading else []
    tree = _J48_TEXT.search(output)
    return StockResult(
        counts={name: int(numbers[-1]) for name, numbers in found.items() if numbers},
        confusion=[[int(number) for number in row.split()] for row in rows],
        tree=tree[0] if tree else "",
    )
