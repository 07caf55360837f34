"""Any supported file as a stream of batches. The content decides the format, never the name."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness.errors import InputError
from harness.flows.arff import read_arff
from harness.flows.batch import Batch
from harness.flows.choices import FileChoices
from harness.flows.delimited import read_delimited
from harness.flows.json_lines import read_json_lines
from harness.flows.parquet import read_parquet
from harness.flows.sizes import check_limits, is_parquet
from harness.flows.sources import START_CHARACTERS, TextChunk, text_chunks
from harness.flows.unpacking import Stream, reading, unpack
from harness.flows.w3c import read_w3c
from harness.flows.zeek import read_zeek

_ARFF_COMMENTS = r"(?:\s*+%.*+)*+"
_ARFF_START = re.compile(rf"{_ARFF_COMMENTS}\s*+@(?:relation|attribute)\b", re.IGNORECASE)
_ZEEK_DIRECTIVE = re.compile(r"^#(?:separator|fields)\s", re.MULTILINE)
_W3C_DIRECTIVE = re.compile(r"^#Fields:", re.MULTILINE | re.IGNORECASE)
_NFDUMP_TEXT = re.compile(r"^Date (?:flow start|first seen) +\w[^,;|\n]* IP Addr", re.MULTILINE)
_JSON_ARRAY_START = re.compile(r"\s*\[\s*\{")  # [{
_JSON_OBJECT_LINE = re.compile(r'^ *\{ *"', re.MULTILINE)  # {"


def read_batches(path: Path, choices: FileChoices) -> Iterator[Batch]:
    """Yield the rows of a file, or of each file in an archive, in batches that are never empty."""
    check_limits(path)
    for file, stream in unpack(path):
        rows = 0
        with reading(file):
            for batch in _read_file(path, file, stream, choices):
                if len(batch) > 0:
                    rows += len(batch)
                    yield replace(batch, time_format=choices.time_format)
        if rows == 0:
            raise InputError(f"{file} has no rows. Leave it out, or export the flows again.")


def _read_file(path: Path, file: str, stream: Stream, choices: FileChoices) -> Iterator[Batch]:
    if is_parquet(stream):
        return read_parquet(path, file, stream)
    rest = text_chunks(file, stream)
    head = next(rest, TextChunk(1, ""))
    start = head.text[:START_CHARACTERS]
    if _ARFF_START.match(head.text):
        return read_arff(file, head, rest)
    if _ZEEK_DIRECTIVE.search(start):
        return read_zeek(file, head, rest)
    if _W3C_DIRECTIVE.search(start):
        return read_w3c(file, head, rest)
    if _NFDUMP_TEXT.search(start):
        raise InputError(f"{file} is nfdump's text for reading, not a table. Export the flows with `nfdump -o csv`.")
    if _JSON_ARRAY_START.match(head.text):
        raise InputError(f"{file} is one JSON array. Write one object a line, as `jq -c '.[]'` does.")
    if _JSON_OBJECT_LINE.search(start):
        return read_json_lines(file, head, rest)
    return read_delimited(file, head, rest, choices.header)
