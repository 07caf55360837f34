"""Reading JSON with one object a line, such as Zeek's JSON and Suricata's `eve.json`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.json

from harness.errors import InputError
from harness.flows.arrow_tables import to_batch
from harness.flows.batch import Batch
from harness.flows.rows import ARROW_BLOCK_BYTES
from harness.flows.sizes import check_width
from harness.flows.sources import TextChunk, side_by_side

_Object = dict[str, Any]


def read_json_lines(file: str, head: TextChunk, rest: Iterator[TextChunk]) -> Iterator[Batch]:
    """Yield a batch for each chunk of a file of JSON lines."""
    filled = (chunk for chunk in chain([head], rest) if not chunk.text.isspace())
    return side_by_side(partial(_parse, file), filled)


def _parse(file: str, chunk: TextChunk) -> Batch:
    options = pyarrow.json.ReadOptions(block_size=ARROW_BLOCK_BYTES)
    try:
        table = pyarrow.json.read_json(pa.py_buffer(chunk.utf8), options)
        table.validate(full=True)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        # Arrow is much quicker, but takes only fields that keep one type.
        try:
            table = pa.table(_fields(file, list(_objects(file, chunk))))
        except RecursionError:
            raise InputError(f"{file}: the objects are nested too deeply. Is it a flow log?") from None
    return replace(to_batch(file, table), sparse=True)


def _objects(file: str, chunk: TextChunk) -> Iterator[_Object]:
    for number, line in enumerate(chunk.text.split("\n"), chunk.line):
        if not line.strip():
            continue
        try:
            # Numbers stay as they are written. NaN and Infinity are no JSON, but Python writes them.
            parsed = json.loads(line, parse_int=str, parse_float=str, parse_constant=lambda _: None)
            if not isinstance(parsed, dict):
                raise json.JSONDecodeError("Expecting an object", line, 0)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{file}, line {number}: JSON parse error: {error.msg}. Mend or remove the line."
            ) from None
        yield parsed


def _fields(file: str, objects: Sequence[_Object]) -> dict[str, Any]:
    """Return an Arrow array for each field, with the fields of an inner object under names such as `alert.action`."""
    keys = list(dict.fromkeys(chain.from_iterable(objects)))
    check_width(file, keys)
    columns = {}
    for key in keys:
        values = [row.get(key) for row in objects]
        plain = [None if isinstance(value, dict) else value for value in values]
        inner = [value if isinstance(value, dict) else {} for value in values]
        if not any(inner) or plain.count(None) < len(plain):
            columns[_encodable(key)] = _array(plain)
        if any(inner):
            columns |= {f"{_encodable(key)}.{name}": cells for name, cells in _fields(file, inner).items()}
            check_width(file, list(columns))
    return columns


def _array(values: Sequence[Any]) -> Any:
    """Return text or, where most values are lists, lists of text. A stray list stays text, so that it is counted."""
    lists = sum(isinstance(value, list) for value in values)
    if 2 * lists <= len(values) - values.count(None):
        return pa.array(map(_text, values), pa.string())
    as_lists = (value if isinstance(value, list) or value is None else [value] for value in values)
    return pa.array([items and list(map(_text, items)) for items in as_lists], pa.list_(pa.string()))


def _text(value: Any) -> str | None:
    return None if value is None else _encodable(str(value))


def _encodable(text: str) -> str:
    """Replace the halves of surrogate pairs, which JSON can spell and UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()
