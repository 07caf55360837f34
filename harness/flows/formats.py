"""Any supported file as a stream of batches. The content decides the format, never the name."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
import pyarrow.parquet

from harness.errors import InputError
from harness.flows.arff import read_arff
from harness.flows.delimited import read_delimited
from harness.flows.rows import column_names
from harness.flows.sources import Stream, TextChunk, blocks, check_size, reading, side_by_side, survey, unpack
from harness.flows.values import Batch, check_width
from harness.flows.zeek import CONN_LOG, read_zeek


def read_batches(path: Path) -> Iterator[Batch]:
    for (file, stream), encoding in zip(unpack(path), survey(path), strict=True):
        with reading(file):
            rows = 0
            for batch in _read_parquet(path, file, stream) if encoding == "parquet" else _read(file, stream, encoding):
                if len(batch):
                    rows += len(batch)
                    yield batch
        if not rows:
            raise InputError(f"{file} has no rows. Leave it out, or export the flows again.")


def _read(file: str, stream: Stream, encoding: str) -> Iterator[Batch]:
    rest = blocks(stream, encoding)
    head = next(rest, TextChunk(1, ""))
    if re.match(r"(?i)(?:\s*+%.*+)*+\s*+@(?:relation|attribute)\b", head.text):
        return read_arff(file, head, rest)
    if re.search(r"(?m)^#(?:separator|fields)\s", head.text[:4096]):
        return read_zeek(file, head, rest)
    if re.match(r"\s*\[\s*\{", head.text):
        raise InputError(f"{file} is one JSON array. Write one object a line, as `jq -c '.[]'` does.")
    if re.search(r'(?m)^ *\{ *"', head.text[:4096]):
        return side_by_side(
            partial(_read_json, file), (block for block in chain([head], rest) if not block.text.isspace())
        )
    return read_delimited(file, head, rest)


def _read_json(file: str, block: TextChunk) -> Batch:
    text = block.text
    if "NaN" in text or "Infinity" in text:  # no JSON, but Python writes them
        text = re.sub(r'("(?:[^"\\\n]|\\.)*+")|-?(?:NaN|Infinity)', lambda found: found[1] or "null", text)
    try:
        table = pyarrow.json.read_json(pa.py_buffer(text.encode()), pyarrow.json.ReadOptions(block_size=2**27))
    except pa.ArrowInvalid as error:
        cause, _, row = str(error).rpartition(" in row ")
        filled = [(number, text.strip()) for number, text in enumerate(block.text.split("\n")) if text.strip()]
        # Arrow names no row for a line that is cut off.
        cut_off = (number for number, text in filled if not text.endswith("}"))
        line = block.line + next(cut_off, filled[min(int(row) if row.isdigit() else 0, len(filled) - 1)][0])
        raise InputError(f"{file}, line {line}: {(cause or row).rstrip('.')}. Mend or remove the line.") from None
    return replace(_typed_batch(file, table), sparse=True)


def _read_parquet(path: Path, file: str, stream: Stream) -> Iterator[Batch]:
    parquet = pyarrow.parquet.ParquetFile(stream, pre_buffer=False)
    check_width(file, parquet.schema.names)
    check_size(path, parquet.metadata.num_rows * parquet.metadata.num_columns)
    wanted = [name for name in parquet.schema_arrow.names if not name.startswith("__index_level_")]
    for batch in parquet.iter_batches(columns=wanted if len(wanted) < len(parquet.schema_arrow) else None):
        yield _typed_batch(file, pa.table(batch))


def _typed_batch(file: str, table: Any) -> Batch:
    table = table.flatten()
    if not table.num_columns:
        raise InputError(f"{file} has no columns. Export the flows again.")
    names = column_names(table.column_names)
    check_width(file, names)
    columns = {name: column.combine_chunks() for name, column in zip(names, table.columns, strict=True)}
    times = {
        name for name, column in columns.items() if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type)
    }
    if "id.orig_h" in columns and "id.resp_h" in columns:
        columns = {name: pa.nulls(len(table)) for name in CONN_LOG} | columns
        times.add("ts")
    return Batch(file, {name: _plain(file, name, column) for name, column in columns.items()}, times=frozenset(times))


def _plain(file: str, name: str, cells: Any) -> Any:
    """Numbers stay numbers, and everything else becomes the text that Zeek would write."""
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
