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
from harness.flows.rows import BLANK, BYTE_ORDER_MARK, Dialect, blank_out, column_names, parse_chunk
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

# A line such as `#unset_field -`, with the line feed before it.
DIRECTIVE = re.compile(rf"\n{BYTE_ORDER_MARK}?#(?P<name>\w*).?(?P<value>.*)")
_AT_DIRECTIVES = re.compile(rf"(\n{BYTE_ORDER_MARK}?#.*)")  # the group makes `split` return them too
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


def _rows_with_headers(chunks: Iterable[TextChunk]) -> Iterator[tuple[_Header, int, str]]:
    """Yield each run of rows: the header as it stands there, the number of the first line, and the text."""
    header = _Header()
    for line, section in sections(chunks):
        if directive := DIRECTIVE.fullmatch(section):
            header.apply(directive["name"], directive["value"].strip())
        elif section and not section.isspace():
            yield replace(header), line, section.removeprefix("\n") + "\n"


def sections(chunks: Iterable[TextChunk]) -> Iterator[tuple[int, str]]:
    """Yield each directive and each run of rows, with the number of its first line. Each starts with a line feed."""
    for chunk in chunks:
        line = chunk.line
        if "#" not in chunk.text:  # far quicker than the regular expression
            yield line, "\n" + chunk.text
            continue
        for section in _AT_DIRECTIVES.split("\n" + chunk.text):
            yield line, section
            line += section.count("\n")


def _parse(file: str, header: _Header, line: int, text: str) -> Batch:
    if header.fields is None:
        raise InputError(f"{file}, line {line}: a row comes before #fields. Give the whole Zeek log.")
    if _IOT23_SEPARATOR in header.fields:
        text = text.replace(_IOT23_SEPARATOR, header.separator)
    names = column_names(header.split(header.fields))
    check_width(file, names)
    dialect = Dialect(header.separator, quote="", missing=header.unset_field)
    cells = parse_chunk(file, blank_out(TextChunk(line, text), BLANK), names, dialect)
    if "\\" in text:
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
