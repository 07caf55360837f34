"""Reading Zeek's own log format."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from harness.errors import InputError
from harness.flows.batch import LISTS, Batch
from harness.flows.directives import Directive, directives_and_rows
from harness.flows.rows import BLANK, Dialect, blank_out, column_names, parse_chunk
from harness.flows.sizes import check_width
from harness.flows.sources import TextChunk, side_by_side

# Zeek's JSON leaves unset fields out, and Weka breaks ties by column order, so both come from this list.
CONN_LOG = [
    "ts",
    "uid",
    "id.orig_h",
    "id.orig_p",
    "id.resp_h",
    "id.resp_p",
    "proto",
    "service",
    "duration",
    "orig_bytes",
    "resp_bytes",
    "conn_state",
    "local_orig",
    "local_resp",
    "missed_bytes",
    "history",
    "orig_pkts",
    "orig_ip_bytes",
    "resp_pkts",
    "resp_ip_bytes",
    "tunnel_parents",
]

_ESCAPE = re.compile(rb"\\(?:x(?P<code>[0-9a-fA-F]{2})|\\)")  # a byte such as \x09, or a doubled backslash
_LIST_TYPES = ("set[", "vector[", "table[")
_IOT23_SEPARATOR = "   "  # the IoT-23 logs set their label columns off with three spaces


@dataclass
class _Header:
    """What the directives so far say about the rows that follow."""

    separator: str = "\t"
    unset_field: str = "-"
    fields: str | None = None
    types: str = ""

    def apply(self, name: str, value: str) -> None:
        """Take note of one directive. Those that do not affect reading are passed over."""
        if name == "separator":
            first = unescape(value)[:1]
            self.separator = first if first and first.isascii() and first not in "\r\n" else "\t"
        elif name == "unset_field":
            self.unset_field = value
        elif name == "fields":
            self.fields = value
        elif name == "types":
            self.types = value

    def split(self, line: str) -> list[str]:
        """Cut the value of `#fields` or `#types` into one item for each column."""
        return line.replace(_IOT23_SEPARATOR, self.separator).split(self.separator)


def read_zeek(file: str, head: TextChunk, rest: Iterator[TextChunk]) -> Iterator[Batch]:
    """Yield the rows of a Zeek log. Logs that were joined may each bring their own `#fields`."""
    return side_by_side(lambda rows: _parse(file, *rows), _rows_with_headers(chain([head], rest)))


def _rows_with_headers(chunks: Iterable[TextChunk]) -> Iterator[tuple[_Header, TextChunk]]:
    """Yield each run of rows with the header as it stands there."""
    header = _Header()
    for part in directives_and_rows(chunks):
        if isinstance(part, Directive):
            header.apply(part.name, part.value)
        else:
            yield replace(header), part


def _parse(file: str, header: _Header, rows: TextChunk) -> Batch:
    if header.fields is None:
        raise InputError(f"{file}, line {rows.line}: a row comes before #fields. Give the whole Zeek log.")
    if _IOT23_SEPARATOR in header.fields:
        rows = TextChunk(rows.line, rows.text.replace(_IOT23_SEPARATOR, header.separator))
    names = column_names(header.split(header.fields))
    check_width(file, names)
    dialect = Dialect(header.separator, quote="", missing=header.unset_field)
    cells = parse_chunk(file, blank_out(rows, BLANK), names, dialect)
    if "\\" in rows.text:
        cells = {name: _unescaped(column) for name, column in cells.items()}
    types = dict(zip(names, header.split(header.types), strict=False))
    times = {name: "" for name in types if types[name] == "time"}
    lists = {name: LISTS for name in types if types[name].startswith(_LIST_TYPES)}
    return Batch(file, cells, times=times, objections=lists)


def unescape(text: str) -> str:
    """Undo Zeek's escapes. Bytes that are no UTF-8 stay escaped."""
    raw = _ESCAPE.sub(lambda escape: bytes([int(escape["code"], 16)]) if escape["code"] else b"\\", text.encode())
    return raw.decode(errors="backslashreplace")


def _unescaped(cells: Any) -> Any:
    has_escape = pc.match_substring(cells, "\\").fill_null(False)
    plain = [unescape(cell) for cell in cells.filter(has_escape).to_pylist()]
    return pc.replace_with_mask(cells, has_escape, pa.array(plain, pa.string()))
