"""A DataFrame as a Parquet file, so that it is read like any log."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from harness.flows.table import unique_names


def save_frame(log: pd.DataFrame, path: Path) -> Path:
    """Save a DataFrame with any named index as columns, and return the path."""
    has_named_index = any(log.index.names)
    frame = log.reset_index(drop=not has_named_index, allow_duplicates=True)
    names = unique_names(map(str, frame.columns))
    cells = [_as_arrow(frame.iloc[:, position]) for position in range(len(names))]
    pyarrow.parquet.write_table(pa.table(cells, names), path)
    return path


def _as_arrow(column: pd.Series) -> Any:
    if column.dtype == "category":
        column = column.astype(object)
    try:
        cells = pa.array(column, from_pandas=True)
        pyarrow.parquet.write_table(pa.table([cells[:1]], ["trial"]), pa.BufferOutputStream())
    except (pa.ArrowException, OverflowError):  # Parquet holds neither mixed types nor objects such as addresses
        return pa.array(column.astype(object).astype("str"), from_pandas=True)
    return cells
