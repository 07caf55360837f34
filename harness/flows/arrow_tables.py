"""Making a batch of an Arrow table, as JSON and Parquet give one, with the cells that a text log would have."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from harness.errors import InputError
from harness.flows.batch import LISTS, TICKS_PER_SECOND, Batch
from harness.flows.rows import column_names, one_array
from harness.flows.sizes import check_width
from harness.flows.text import EMPTY_FIELD
from harness.flows.zeek import CONN_LOG


def to_batch(file: str, table: Any) -> Batch:
    """Return the rows of an Arrow table as a batch, with a column for each field of an object, at any depth."""
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
        check_width(file, table.column_names)
    if table.num_columns == 0:
        raise InputError(f"{file} has no columns. Export the flows again.")
    names = column_names(table.column_names)
    check_width(file, names)
    columns = {name: one_array(column) for name, column in zip(names, table.columns, strict=True)}
    times = {name: "" for name, column in columns.items() if _is_time(column.type)}
    is_zeek_log = "id.orig_h" in columns and "id.resp_h" in columns
    if is_zeek_log:
        columns = {name: pa.nulls(len(table)) for name in CONN_LOG} | columns
        times["ts"] = ""

    cells = {}
    objections = {name: LISTS for name, column in columns.items() if _is_list(column.type)}
    for name, column in columns.items():
        try:
            cells[name] = _numbers_or_text(column)
        except pa.ArrowException:
            cells[name] = pa.nulls(len(table), pa.string())
            objections.setdefault(name, "its cells are neither text nor numbers")
    durations = {name: column.type.unit for name, column in columns.items() if pa.types.is_duration(column.type)}
    return Batch(file, cells, times=times, objections=objections, durations=durations)


def _is_time(arrow_type: Any) -> bool:
    return bool(pa.types.is_timestamp(arrow_type) or pa.types.is_date(arrow_type))


def _is_list(arrow_type: Any) -> bool:
    return bool(pa.types.is_nested(arrow_type))  # objects have been flattened


def _numbers_or_text(cells: Any) -> Any:
    """Keep numbers as numbers, turn durations into seconds, and everything else into text."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if pa.types.is_float64(cells.type):
        return pc.if_else(pc.is_nan(cells), None, cells)
    if pa.types.is_integer(cells.type):
        return cells
    if pa.types.is_boolean(cells.type):
        return pc.if_else(cells, "True", "False")
    if pa.types.is_duration(cells.type):
        ticks = cells.cast(pa.int64()).cast(pa.float64(), safe=False)
        return pc.divide(ticks, TICKS_PER_SECOND[cells.type.unit])
    if _is_list(cells.type):  # as Zeek writes a list, for those who keep it
        items = pc.binary_join(cells.cast(pa.list_(pa.string())), ",")
        return pc.if_else(pc.equal(items, ""), EMPTY_FIELD, items)
    return cells.cast(pa.string())
