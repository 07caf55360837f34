"""Writing ARFF."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.flows.table import Array, Column

_CELLS_AT_ONCE = 2**21
_BARE = re.compile(r"[A-Za-z0-9_.:/\[\]-]+")


def quote(text: str) -> str:
    """Unquoted, `DoS Hulk` would load as `DoS`, and `?` as missing."""
    return text if _BARE.fullmatch(text) else "'" + re.sub(r"""[\\'"%]""", r"\\\g<0>", text) + "'"


def write_arff(
    path: Path, columns: Mapping[str, Column], rows: Array, relation: str = "flows", append: bool = False
) -> None:
    """Writes `rows` of the columns in that order. The last column is the class."""
    quoted = {name: list(map(quote, column.values)) for name, column in columns.items() if column.values is not None}
    spellings = {name: pa.array([*values, "?"], pa.string()) for name, values in quoted.items()}
    header = [f"@relation {quote(relation)}"]
    for name in columns:
        header.append(
            f"@attribute {quote(name)} " + ("{" + ",".join(quoted[name]) + "}" if name in quoted else "numeric")
        )
    with path.open("ab" if append else "wb") as file:
        file.write(b"" if append else "\n".join([*header, "@data", ""]).encode())
        step = _CELLS_AT_ONCE // len(columns)
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            cells = [_text(column.data[some], spellings.get(name)) for name, column in columns.items()]
            cells[-1] = pc.binary_join_element_wise(cells[-1], "", "\n")
            lines = pc.binary_join_element_wise(*cells, ",", null_handling="replace", null_replacement="?")
            _, offsets, text = lines.buffers()
            file.write(text[: np.frombuffer(offsets, np.int32)[len(lines)]])


def _text(data: Array, spellings: Any) -> Any:
    if spellings is not None:
        return spellings.take(data.astype(np.int32) % len(spellings))
    numbers, missing = data.astype(np.float64), np.isnan(data)
    if (missing | ((np.abs(numbers) < 2**53) & (numbers == np.floor(numbers)))).all():  # integers print much faster
        numbers = np.where(missing, 0, numbers).astype(np.int64)
    return pa.array(numbers, mask=missing).cast(pa.string())
