"""Reading delimited text, as people, Argus and nfdump save it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import pyarrow.compute as pc

from harness.errors import InputError
from harness.flows.batch import Batch
from harness.flows.choices import name_key
from harness.flows.rows import BLANK, BYTE_ORDER_MARK, Dialect, blank_out, column_names, parse_chunk
from harness.flows.sizes import check_width
from harness.flows.sniffing import find_decimal_mark, find_dialect, find_start, split_line
from harness.flows.sources import TextChunk, side_by_side

_SEARCHED_LINES = 500  # of a file's start, for lines with content
_SAMPLED_LINES = 100
_NFDUMP_SUMMARIES = [
    rf'"?Summary{BLANK}\n+"?flows\W+bytes.*\n+.*',  # in CSV: a title, a header and one row
    r"Summary: total flows.*",
    r"Time window: .*",
    r"Total (?:flows|records) processed: .*",
    r"Sys: .*flows/second.*",
    r"No match(?:ing|ed) flows",
]
_NOISE = "|".join([BLANK, *_NFDUMP_SUMMARIES])
_CLOSING_SUMMARY = re.compile(rf"\n{_NFDUMP_SUMMARIES[0]}\n+\Z")
_LONGEST_SUMMARY = 1000
# Spaces at either end of a line, and all but the last of a run of spaces.
_SPARE_SPACES = re.compile(r"^ +| +$| +(?= )", re.MULTILINE)


class _Line(NamedTuple):
    position: int  # counted from 0
    text: str


@dataclass(frozen=True)
class _Layout:
    """How one file is written, as its first lines show."""

    file: str
    dialect: Dialect
    names: list[str]
    decimal: str
    header_lines: int  # the lines up to and including the header
    noise: str  # a regular expression for the lines that are no rows
    digit_columns: list[str]  # those whose cells seem to start with a digit, as numbers and addresses do


def read_delimited(file: str, head: TextChunk, rest: Iterator[TextChunk], given: Sequence[str] = ()) -> Iterator[Batch]:
    """Find the separator and the header in the first chunk, `head`, and yield the rows without all other lines.

    A file without a header gets the `given` names.
    """
    layout = _find_layout(file, head, given)
    first_rows = _without_first_lines(head, layout.header_lines)
    return side_by_side(partial(_parse, layout), chain([first_rows], rest))


def _find_layout(file: str, head: TextChunk, given: Sequence[str]) -> _Layout:
    lines = _first_filled_lines(head)
    if not lines:
        raise InputError(f"{file} is empty. Give a flow log with a header and rows.")
    dialect = find_dialect([line.text for line in lines])
    rows = [split_line(line.text, dialect) for line in lines]
    start = find_start(file, rows, given)
    names = column_names(start.names)
    check_width(file, names)
    # Files that were joined repeat their titles.
    titles = [f"{BYTE_ORDER_MARK}?{re.escape(line.text)}" for line in lines[: start.titles]]
    return _Layout(
        file=file,
        dialect=dialect,
        names=names,
        decimal=find_decimal_mark(rows[start.first_row :], dialect.delimiter),
        header_lines=lines[start.first_row - 1].position + 1 if start.first_row else 0,
        noise="|".join([_NOISE, *titles]),
        digit_columns=_digit_columns(names, rows[-1]),
    )


def _first_filled_lines(head: TextChunk) -> list[_Line]:
    searched = head.text.split("\n", _SEARCHED_LINES)[:_SEARCHED_LINES]
    without_noise = blank_out(TextChunk(1, "\n".join(searched) + "\n"), _NOISE)
    filled = [_Line(position, text) for position, text in enumerate(without_noise.text.split("\n")) if text]
    return filled[:_SAMPLED_LINES]


def _digit_columns(names: list[str], row: list[str]) -> list[str]:
    """Return the columns in which a first digit tells `row` from the header. The first may hold a title instead."""
    _first, *others = zip(names, row, strict=False)
    return [name for name, cell in others if cell and cell[0].isdigit() and name[0].isalpha()]


def _without_first_lines(chunk: TextChunk, count: int) -> TextChunk:
    *_, remainder = chunk.text.split("\n", count)
    return TextChunk(chunk.line + count, remainder)


def _parse(layout: _Layout, chunk: TextChunk) -> Batch:
    chunk = _without_padding(chunk, layout.dialect)
    # Looking for noise costs as much as parsing, and most chunks have none, or only a summary at their end.
    cells = _parse_if_only_rows(layout, _without_closing_summary(chunk))
    if cells is None:
        only_rows = _without_repeated_headers(layout, blank_out(chunk, layout.noise))
        cells = parse_chunk(layout.file, only_rows, layout.names, layout.dialect)
    return Batch(layout.file, cells, layout.decimal, layout.dialect.delimiter)


def _without_closing_summary(chunk: TextChunk) -> TextChunk:
    summary = _CLOSING_SUMMARY.search(chunk.text, max(len(chunk.text) - _LONGEST_SUMMARY, 0))
    return TextChunk(chunk.line, chunk.text[: summary.start()] + "\n") if summary else chunk


def _parse_if_only_rows(layout: _Layout, chunk: TextChunk) -> dict[str, Any] | None:
    """Return the cells if every line is surely a row, because a digit starts every cell of some column."""
    if not layout.digit_columns:
        return None
    try:
        cells = parse_chunk(layout.file, chunk, layout.names, layout.dialect)
    except InputError:  # the ragged line may be noise
        return None
    if any(_all_start_with_a_digit(cells[name]) for name in layout.digit_columns):
        return cells
    return None


def _all_start_with_a_digit(cells: Any) -> bool:
    # All cells sort between these two, which are None if any cell is missing.
    bounds = pc.min_max(cells, skip_nulls=False).as_py()
    first, last = bounds["min"], bounds["max"]
    if not first:
        return False
    return bool(first[0].isdigit() and last[0] <= "9")


def _without_padding(chunk: TextChunk, dialect: Dialect) -> TextChunk:
    """Remove the spaces that the parser would take for empty cells, or that would hide a quote from it."""
    if dialect.delimiter == " ":
        return TextChunk(chunk.line, _SPARE_SPACES.sub("", chunk.text))
    # `a, "b"` is how people type `a,"b"`. The search for the quote alone is much the quicker.
    quote = dialect.quote
    if quote in chunk.text and f"{dialect.delimiter} {quote}" in chunk.text:
        cell_start = rf"^|{re.escape(dialect.delimiter)}"
        quoted_cell = rf"{quote}(?:[^{quote}]|{quote}{quote})*+{quote}"
        padded = re.compile(rf"(?P<start>{cell_start}) *(?P<cell>{quoted_cell})", re.MULTILINE)
        return TextChunk(chunk.line, padded.sub(r"\g<start>\g<cell>", chunk.text))
    return chunk


def _without_repeated_headers(layout: _Layout, chunk: TextChunk) -> TextChunk:
    """Empty the lines that repeat the header, as in files that were joined."""
    padding = r"""[ "']*+"""
    unnamed_first_column = rf"{padding}{re.escape(layout.dialect.delimiter)}?"
    any_name = "|".join(map(re.escape, layout.names))
    # Most rows start with a digit, and `(?!\d)` passes over them at once.
    starts_like_header = rf"\n(?!\d)(?P<line>{BYTE_ORDER_MARK}?{unnamed_first_column}{padding}(?i:{any_name}).*)"
    expected = [name_key(name) for name in layout.names]
    text = re.sub(starts_like_header, partial(_empty_if_header, layout, expected, chunk), "\n" + chunk.text)
    return TextChunk(chunk.line, text.removeprefix("\n"))


def _empty_if_header(layout: _Layout, expected: list[str], chunk: TextChunk, match: re.Match[str]) -> str:
    found = [name_key(name) for name in column_names(split_line(match["line"], layout.dialect))]
    if found == expected:
        return "\n"
    if sorted(found) == sorted(expected):
        raise InputError(
            f"{layout.file}, line {chunk.line_at(match.start())}: the header is repeated with the columns in another "
            "order. Split the file there and give both parts."
        )
    return match[0]
