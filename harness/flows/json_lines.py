"""Reading JSON with one object a line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

import pyarrow as pa
import pyarrow.json

from harness.errors import InputError
from harness.flows.arrow_tables import to_batch
from harness.flows.batch import Batch
from harness.flows.rows import ARROW_BLOCK_BYTES
from harness.flows.sources import TextChunk, side_by_side
from harness.flows.unpacking import unreadable

# Strings are matched too, so that a `NaN` inside one is passed over.
_STRING_OR_NOT_FINITE = re.compile(r'(?P<string>"(?:[^"\\\n]|\\.)*+")|-?(?:NaN|Infinity)')
_CAUSE_AND_ROW = re.compile(r"(?P<cause>.*) in row (?P<row>\d+)", re.DOTALL)  # as Arrow words its errors


def read_json_lines(file: str, head: TextChunk, rest: Iterator[TextChunk]) -> Iterator[Batch]:
    """Yield a batch for each chunk of a file of JSON lines."""
    filled = (chunk for chunk in chain([head], rest) if not chunk.text.isspace())
    return side_by_side(partial(_parse, file), filled)


def _parse(file: str, chunk: TextChunk) -> Batch:
    text = chunk.text
    if "NaN" in text or "Infinity" in text:  # these are no JSON, but Python writes them
        text = _STRING_OR_NOT_FINITE.sub(lambda match: match["string"] or "null", text)
    options = pyarrow.json.ReadOptions(block_size=ARROW_BLOCK_BYTES)
    try:
        table = pyarrow.json.read_json(pa.py_buffer(text.encode()), options)
    except pa.ArrowInvalid as error:
        raise _bad_line(file, chunk, error) from None
    except pa.ArrowNotImplementedError as error:
        raise unreadable(file, error) from None
    return replace(to_batch(file, table), sparse=True)


def _bad_line(file: str, chunk: TextChunk, error: Exception) -> InputError:
    """Return Arrow's complaint with the number of the line that caused it."""
    cause, row = str(error), 0
    if match := _CAUSE_AND_ROW.fullmatch(cause):
        cause, row = match["cause"], int(match["row"])
    objects = {number: line.strip() for number, line in enumerate(chunk.text.split("\n"), chunk.line) if line.strip()}
    # Arrow names no row for a line that is cut off.
    cut_off = [number for number, line in objects.items() if not line.endswith("}")]
    named_by_arrow = list(objects)[min(row, len(objects) - 1)]
    line_number = cut_off[0] if cut_off else named_by_arrow
    return InputError(f"{file}, line {line_number}: {cause.rstrip('.')}. Mend or remove the line.")
