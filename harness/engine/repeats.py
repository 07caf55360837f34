"""Finding rows that are equal in every column, so that the work on them is done once."""

from collections.abc import Mapping

import pyarrow as pa

from harness.flows.table import Array, Column


def tends_to_repeat(columns: Mapping[str, Column]) -> bool:
    """Tell whether a table has so few numeric columns that looking for equal rows is worth the time."""
    return sum(column.values is None for column in columns.values()) <= 1


def distinct_rows(columns: Mapping[str, Column], rows: Array) -> tuple[Array, Array]:
    """Return the lowest-numbered of each set of equal rows, and the size of each set."""
    cells = {str(number): column.data[rows] for number, column in enumerate(columns.values())}
    sets = pa.table({**cells, "row": rows}).group_by(list(cells), use_threads=False)
    found = sets.aggregate([("row", "min"), ("row", "count")])
    return found["row_min"].to_numpy(), found["row_count"].to_numpy()
