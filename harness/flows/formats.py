"""Any supported file as a stream of batches. The content decides the format, never the name."""

import re
from collections.abc import Iterator
from pathlib import Path

from harness.errors import InputError
from harness.flows.arff import read_arff
from harness.flows.batch import Batch
from harness.flows.delimited import read_delimited
from harness.flows.json_lines import read_json_lines
from harness.flows.parquet import read_parquet
from harness.flows.sizes import check_limits, is_parquet
from harness.flows.sources import START_CHARACTERS, TextChunk, text_chunks
from harness.flows.unpacking import Stream, reading, unpack
from harness.flows.zeek import read_zeek

_ARFF_COMMENTS = r"(?:\s*+%.*+)*+"
_ARFF_START = re.compile(rf"{_ARFF_COMMENTS}\s*+@(?:relation|attribute)\b", re.IGNORECASE)
_ZEEK_DIRECTIVE = re.compile(r"^#(?:separator|fields)\s", re.MULTILINE)
_JSON_ARRAY_START = re.compile(r"\s*\[\s*\{")  # [{
_JSON_OBJECT_LINE = re.compile(r'^ *\{ *"', re.MULTILINE)  # {"


def read_batches(path: Path) -> Iterator[Batch]:
    """Yield the rows of a file, or of each file in an archive, in batches that are never empty."""
    check_limits(path)
    for file, stream in unpack(path):
        rows = 0
        with reading(file):
            for batch in _read_file(path, file, stream):
                if len(batch) > 0:
                    rows += len(batch)
                    yield batch
        if rows == 0:
            raise InputError(f"{file} has no rows. Leave it out, or export the flows again.")


def _read_file(path: Path, file: str, stream: Stream) -> Iterator[Batch]:
    if is_parquet(stream):
        return read_parquet(path, file, stream)
    rest = text_chunks(file, stream)
    head = next(rest, TextChunk(1, ""))
    start = head.text[:START_CHARACTERS]
    if _ARFF_START.match(head.text):
        return read_arff(file, head, rest)
    if _ZEEK_DIRECTIVE.search(start):
        return read_zeek(file, head, rest)
    if _JSON_ARRAY_START.match(head.text):
        raise InputError(f"{file} is one JSON array. Write one object a line, as `jq -c '.[]'` does.")
    if _JSON_OBJECT_LINE.search(start):
        return read_json_lines(file, head, rest)
    return read_delimited(file, head, rest)
