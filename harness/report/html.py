"""A report as one web page that needs no other file."""

import base64
from typing import NamedTuple

import jinja2

from harness.report.bands import into_bands
from harness.report.document import Entry, Section, Table

# In characters, for a printed page with type of 8 pt. A screen shows the same parts.
_PAGE_WIDTH = 92
_NAMES_WIDTH = 22
_LONGEST_WORD = 16
_PADDING = 2


class _Band(NamedTuple):
    """Some columns of a table, with the names of its rows joined into a first one."""

    header: list[str]
    rows: list[list[Entry]]
    words: int  # how many columns, from the left, hold words


def as_html(document: Section) -> str:
    """Write a document as a web page."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("harness.report"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.filters["bands"] = _bands
    return environment.get_template("report.html").render(document=document)


def _bands(table: Table) -> list[_Band]:
    if table.is_all_words:
        return [_Band(list(table.header), table.entries, table.labels)]
    count, entries = table.name_columns, table.entries
    widths = [
        _width(table.header[column], [row[column] for row in entries]) for column in range(count, len(table.header))
    ]
    names = [row[0]._replace(text=table.joined([entry.text for entry in row[:count]])) for row in entries]
    bands = []
    for band in into_bands(widths, _PAGE_WIDTH - _NAMES_WIDTH):
        columns = [count + column for column in band]
        header = [table.joined(table.header[:count]), *(table.header[column] for column in columns)]
        rows = [[name, *(row[column] for column in columns)] for name, row in zip(names, entries, strict=True)]
        bands.append(_Band(header, rows, 1 + sum(column < table.labels for column in columns)))
    return bands


def _width(heading: str, entries: list[Entry]) -> int:
    """Return the fewest characters that a column needs, since all but numbers may wrap."""
    words = heading.split()
    for entry in entries:
        words += [*entry.text.split(), entry.published and f"paper {entry.published}", *entry.verdict.split()]
    return min(max(map(len, words), default=0), _LONGEST_WORD) + _PADDING
