"""Making a batch of an Arrow table, as JSON and Parquet give one, with the cells that a text log would have."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from harness.errors import InputError
from harness.flows.batch import Batch
from harness.flows.rows import column_names
from harness.flows.sizes import check_width
from harness.flows.zeek import CONN_LOG


def to_batch(file: str, table: Any) -> Batch:
    """Return the rows of an Arrow table as a batch, with a column for each field of a nested object."""
    table = table.flatten()
    if table.num_columns == 0:
        raise InputError(f"{file} has no columns. Export the flows again.")
    names = column_names(table.column_names)
    check_width(file, names)
    columns = {name: column.combine_chunks() for name, column in zip(names, table.columns, strict=True)}
    times = {name for name, column in columns.items() if _is_time(column.type)}
    is_zeek_log = "id.orig_h" in columns and "id.resp_h" in columns
    if is_zeek_log:
        columns = {name: pa.nulls(len(table)) for name in CONN_LOG} | columns
        times.add("ts")
    cells = {name: _numbers_or_text(file, name, column) for name, column in columns.items()}
    return Batch(file, cells, times=frozenset(times))


def _is_time(arrow_type: Any) -> bool:
    return bool(pa.types.is_timestamp(arrow_type) or pa.types.is_date(arrow_type))


def _numbers_or_text(file: str, name: str, cells: Any) -> Any:
    """Keep numbers as numbers, and turn everything else into the text that Zeek would write."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if pa.types.is_float64(cells.type):
        return pc.if_else(pc.is_nan(cells), None, cells)
    if pa.types.is_integer(cells.type):
        return cells
    if pa.types.is_boolean(cells.type):
        return pc.if_else(cells, "T", "F")
    if pa.types.is_duration(cells.type):
        return cells.cast(pa.int64())
    try:
        if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type):
            items = pc.binary_join(cells.cast(pa.list_(pa.string())), ",")
            return pc.if_else(pc.equal(items, ""), "(empty)", items)
        return cells.cast(pa.string())
    except pa.ArrowException:
        raise InputError(f"{file}, column '{name}': its type is {cells.type}. Export it as text or numbers.") from None
