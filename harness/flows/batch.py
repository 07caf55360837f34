"""The rows that a reader yields, before their columns have types."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pyarrow as pa

from harness.flows.table import Array

UNKNOWN_DECIMAL = "?"
LISTS = "it holds lists"
TICKS_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}  # by Arrow's name of the unit


@dataclass(frozen=True)
class Batch:
    """Some rows of one file, not yet typed, with what the file says about them."""

    file: str
    cells: dict[str, Any]  # by column, an Arrow array of text or numbers
    decimal: str = "."  # the decimal mark, or UNKNOWN_DECIMAL where the file's first rows do not show it
    separator: str = ""  # between the cells of delimited text
    declared: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by column, the values in an ARFF header
    times: dict[str, str] = field(default_factory=dict)  # the columns declared as times, with any format
    time_format: str = ""  # the user's format for all other times
    durations: dict[str, str] = field(default_factory=dict)  # typed ones, now in seconds, with the unit that they had
    objections: dict[str, str] = field(default_factory=dict)  # the columns whose type is of no use, with the reason
    sparse: bool = False  # JSON: a column that no row of the batch fills is absent

    def __len__(self) -> int:
        first_column = next(iter(self.cells.values()))
        return len(first_column)

    def renamed(self, rename: Callable[[str], str]) -> "Batch":
        """Return the batch with other names for its columns."""
        by_column = ("cells", "declared", "times", "durations", "objections")
        changes: dict[str, Any] = {
            part: {rename(name): value for name, value in getattr(self, part).items()} for part in by_column
        }
        return replace(self, **changes)

    def filter(self, rows: Array) -> "Batch":
        """Return the batch with only the rows that are marked."""
        mask = pa.array(rows)
        return replace(self, cells={name: cells.filter(mask) for name, cells in self.cells.items()})


class Place(NamedTuple):
    """A row of a file, counted from 1 and without the header."""

    file: str
    row: int

    def __str__(self) -> str:
        return f"{self.file}, row {self.row}"


def place_of_row(batches: Sequence[Batch], position: int) -> Place:
    """Return where a row came from, given its position among the rows of all batches."""
    batch_end = 0
    file_starts: dict[str, int] = {}
    for batch in batches:
        file_starts.setdefault(batch.file, batch_end)
        batch_end += len(batch)
        if position < batch_end:
            return Place(batch.file, position - file_starts[batch.file] + 1)
    raise IndexError(f"The batches have no row {position}.")


def joined_text(batches: Sequence[Batch], name: str) -> Any:
    """Return one column of all batches as a chunked Arrow array of text."""
    return pa.chunked_array([batch.cells[name].cast(pa.string()) for batch in batches], pa.string())
