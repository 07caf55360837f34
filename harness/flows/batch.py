"""The rows that a reader yields, before their columns have types."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa

UNKNOWN_DECIMAL = "?"


@dataclass(frozen=True)
class Batch:
    """Some rows of one file, not yet typed, with what the file says about them."""

    file: str
    cells: dict[str, Any]  # by column, an Arrow array of text or numbers
    decimal: str = "."  # the decimal mark, or UNKNOWN_DECIMAL where the file does not show it
    declared: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by column, the values in an ARFF header
    times: frozenset[str] = frozenset()  # the columns that the file declares as times
    sparse: bool = False  # JSON: a column that no row of the batch fills is absent

    def __len__(self) -> int:
        first_column = next(iter(self.cells.values()))
        return len(first_column)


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
