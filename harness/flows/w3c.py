"""Reading the W3C extended log format, in which Windows Firewall and many proxies write."""

import re
from collections.abc import Iterator
from itertools import chain

from harness.errors import InputError
from harness.flows.batch import Batch
from harness.flows.directives import Directive, directives_and_rows
from harness.flows.rows import BLANK, Dialect, blank_out, column_names, parse_chunk
from harness.flows.sizes import check_width
from harness.flows.sources import TextChunk

_SPACES_AT_LINE_END = re.compile(r" +$", re.MULTILINE)


def read_w3c(file: str, head: TextChunk, rest: Iterator[TextChunk]) -> Iterator[Batch]:
    """Yield the rows of a W3C log. Each `#Fields:` line names the columns of the rows below it."""
    fields = None
    for part in directives_and_rows(chain([head], rest)):
        if isinstance(part, Directive):
            if part.name.lower() == "fields":
                fields = part.value
        elif fields is None:
            raise InputError(f"{file}, line {part.line}: a row comes before #Fields. Give the whole log.")
        else:
            yield _parse(file, fields, part)


def _parse(file: str, fields: str, rows: TextChunk) -> Batch:
    first_row, _, _ = rows.text.lstrip().partition("\n")
    if "," in fields:
        separator, names = ",", column_names(fields.split(","))
    else:
        separator, names = "\t" if "\t" in first_row else " ", column_names(fields.split())
    check_width(file, names)
    if " \n" in rows.text:
        rows = TextChunk(rows.line, _SPACES_AT_LINE_END.sub("", rows.text))
    return Batch(file, parse_chunk(file, blank_out(rows, BLANK), names, Dialect(separator, missing="-")))
