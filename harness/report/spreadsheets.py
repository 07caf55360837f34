"""CSV files that are safe to open: a spreadsheet would run a text such as `=1+1` as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = r"^[=+\-@\t\r]"
_NUMBER = r"^[+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?$"


def inert(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would run."""
    return f"'{text}" if re.match(_FORMULA, text) and not re.fullmatch(_NUMBER, text) else text


def inert_table(table: Any) -> Any:
    """Do the same to the names and the texts of an Arrow table."""
    return pa.table(
        [_inert_cells(column.combine_chunks()) for column in table.columns], list(map(inert, table.column_names))
    )


def _inert_cells(cells: Any) -> Any:
    if pa.types.is_dictionary(cells.type):
        return _inert_cells(cells.dictionary).take(cells.indices)
    if not pa.types.is_string(cells.type):
        return cells
    is_formula = pc.and_not(pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _NUMBER))
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """Write rows as a CSV file."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in rows:
        writer.writerow([inert(str(value)) for value in row])
    return text.getvalue().encode()
