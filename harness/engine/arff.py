"""Writing ARFF, Weka's own format for tables."""

import gzip
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.flows.table import Array, Column

_CELLS_AT_ONCE = 2**21
_SAFE_WITHOUT_QUOTES = re.compile(r"[A-Za-z0-9_.:/\[\]-]+")
_NEEDS_A_BACKSLASH = re.compile(r"""[\\'"%]""")
_LARGEST_EXACT_INTEGER = 2**53
_MISSING = "?"


def quote(text: str) -> str:
    """Quote a name or a value where ARFF needs it. Unquoted, `DoS Hulk` would load as `DoS`, and `?` as missing."""
    if _SAFE_WITHOUT_QUOTES.fullmatch(text):
        return text
    escaped = _NEEDS_A_BACKSLASH.sub(r"\\\g<0>", text)
    return f"'{escaped}'"


def write_arff(
    path: Path,
    columns: Mapping[str, Column],
    rows: Array,
    relation: str = "flows",
    append: bool = False,
    gzipped: bool = False,
) -> None:
    """Write some rows of a table as ARFF.

    Parameters
    ----------
    path
        The file.
    columns
        The table, with the class last.
    rows
        The numbers of the rows to write, in the order wanted.
    relation
        The name of the table in the header.
    append
        Add the rows to an existing file, without a header.
    gzipped
        Compress the file. Weka opens it as it is, if its name ends in `.arff.gz`.
    """
    quoted = {name: list(map(quote, column.values)) for name, column in columns.items() if column.values is not None}
    spellings = {name: pa.array(values, pa.string()) for name, values in quoted.items()}
    rows_at_once = _CELLS_AT_ONCE // len(columns)
    with path.open("ab" if append else "wb") as raw, _compressed(raw) if gzipped else raw as file:
        if not append:
            file.write(_header(relation, list(columns), quoted).encode())
        for start in range(0, len(rows), rows_at_once):
            some = rows[start : start + rows_at_once]
            cells = [
                _nominal_cells(column.data[some], spellings[name])
                if name in quoted
                else _numeric_cells(column.data[some])
                for name, column in columns.items()
            ]
            file.write(_lines(cells))


def _compressed(file: BinaryIO) -> gzip.GzipFile:
    # Without a name and a time, the same rows give the same bytes.
    return gzip.GzipFile(filename="", mode="wb", compresslevel=1, fileobj=file, mtime=0)


def _header(relation: str, names: list[str], quoted_values: Mapping[str, list[str]]) -> str:
    lines = [f"@relation {quote(relation)}"]
    for name in names:
        kind = "{" + ",".join(quoted_values[name]) + "}" if name in quoted_values else "numeric"
        lines.append(f"@attribute {quote(name)} {kind}")
    return "\n".join([*lines, "@data", ""])


def _nominal_cells(codes: Array, spellings: Any) -> Any:
    return spellings.take(pa.array(codes, mask=codes < 0))


def _numeric_cells(data: Array) -> Any:
    numbers, missing = data.astype(np.float64), np.isnan(data)
    is_integer = (np.abs(numbers) < _LARGEST_EXACT_INTEGER) & (numbers == np.floor(numbers))
    if (missing | is_integer).all():  # integers print much faster
        numbers = np.where(missing, 0, numbers).astype(np.int64)
    return pa.array(numbers, mask=missing).cast(pa.string())


def _lines(cells: list[Any]) -> Any:
    """Join columns of text into lines, and return their bytes."""
    *others, last = cells
    last = pc.binary_join_element_wise(last.fill_null(_MISSING), "", "\n")
    lines = pc.binary_join_element_wise(*others, last, ",", null_handling="replace", null_replacement=_MISSING)
    # Arrow keeps all the strings of an array end to end in one buffer, which is the text that we want.
    _, offsets, text = lines.buffers()
    return text[: np.frombuffer(offsets, np.int32)[len(lines)]]
