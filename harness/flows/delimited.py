"""Delimited text with a header, as people, Argus and nfdump save it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import clevercsv
import pyarrow.compute as pc

from harness.errors import InputError
from harness.flows.addresses import parse_address
from harness.flows.rows import BLANK, Dialect, blank_out, column_names, parse_block
from harness.flows.sources import TextChunk, side_by_side
from harness.flows.values import Batch, check_width, parse_number

_HEAD_LINES = 100
_NFDUMP_SUMMARY = (
    rf'"?Summary{BLANK}\n+"?flows\W+bytes.*\n+.*|Summary: total flows.*|Time window: .*'
    r"|Total (?:flows|records) processed: .*|Sys: .*flows/second.*|No matching flows"
)
_SURE_DECIMAL = r"(?m)^ *[+-]?(?:\d+{0}(?:\d\d?|\d{{4,}})|(?:0|\d{{4,}}){0}\d+)(?:[eE][+-]?\d+| ?[KMG])? *$"


def read_delimited(file: str, head: TextChunk, rest: Iterator[TextChunk]) -> Iterator[Batch]:
    """Finds the separator and the header, and passes over everything that is not a row."""
    noise = f"{BLANK}|{_NFDUMP_SUMMARY}"
    lines = blank_out(TextChunk(1, "\n".join(head.text.split("\n", 500)[:500]) + "\n"), noise).text.split("\n")
    numbered = [(number, line) for number, line in enumerate(lines) if line][:_HEAD_LINES]
    if not numbered:
        raise InputError(f"{file} is empty. Give a flow log with a header and rows.")
    dialect = _sniff([line for _, line in numbered])
    rows = [_split(line, dialect) for _, line in numbered]
    header = _find_header(file, rows)
    names = column_names(rows[header])
    check_width(file, names)
    decimal = _decimal_mark(rows[header + 1 :], dialect.delimiter)
    # Files that were joined repeat their titles and their header.
    titles = "".join(f"|\ufeff?{re.escape(line)}" for _, line in numbered[:header])
    start = numbered[header][0] + 1
    # A column of numbers or addresses, not the first, where a title may stand.
    witnesses = [
        name for name, cell in zip(names[1:], rows[-1][1:], strict=False) if cell[:1].isdigit() and name[0].isalpha()
    ]

    def parse(block: TextChunk) -> Batch:
        if dialect.delimiter == " ":
            block = TextChunk(block.line, re.sub(r"(?m)^ +| +$| +(?= )", "", block.text))
        elif dialect.quote in block.text and f"{dialect.delimiter} {dialect.quote}" in block.text:
            block = TextChunk(block.line, _unpad_quotes(block.text, dialect))
        # Looking for noise costs as much as parsing, and there is none if a digit starts a column in every row.
        with suppress(InputError):
            cells = parse_block(file, block, names, dialect) if witnesses else {}
            if any(_starts_with_digits(cells[name]) for name in witnesses):
                return Batch(file, cells, decimal)
        block = _without_headers(file, blank_out(block, noise + titles), names, dialect)
        return Batch(file, parse_block(file, block, names, dialect), decimal)

    return side_by_side(
        parse, chain([TextChunk(head.line + start, "".join(head.text.split("\n", start)[start:]))], rest)
    )


def _starts_with_digits(cells: Any) -> bool:
    bounds = pc.min_max(cells, skip_nulls=False).as_py()
    return bool(bounds["min"] and bounds["min"][0].isdigit() and bounds["max"][0] <= "9")


def _sniff(lines: list[str]) -> Dialect:
    # The last lines are past any title. Only the shape of the rows matters, and long lines are slow.
    sample = "\n".join(line[:2000] for line in lines[-min(20, len(lines) // 2 + 1) :])
    candidates = [mark for mark in ",;\t|" if mark in sample] or [" "]
    found = clevercsv.Detector().detect(sample, delimiters=candidates)
    if not found or not found.delimiter:
        return Dialect(max(candidates, key=sample.count))
    return Dialect(found.delimiter, "'" if found.quotechar == "'" else '"')


def _split(line: str, dialect: Dialect) -> list[str]:
    try:
        return next(
            csv.reader([line.strip(" ")], delimiter=dialect.delimiter, quotechar=dialect.quote, skipinitialspace=True)
        )
    except csv.Error:  # a cell longer than the module's limit
        return line.split(dialect.delimiter)


def _unpad_quotes(text: str, dialect: Dialect) -> str:
    """`a, "b"` is how people type `a,"b"`, but a CSV parser takes such a quote for text."""
    quote, delimiter = dialect.quote, re.escape(dialect.delimiter)
    cell = rf"(^|{delimiter}) *({quote}(?:[^{quote}]|{quote}{quote})*+{quote})"
    return re.sub(cell, r"\1\2", text, flags=re.MULTILINE)


def _find_header(file: str, rows: list[list[str]]) -> int:
    """The row with the most words before the first flow, as wide as the flows if there is such a row."""
    width = Counter(len(row) for row in rows[len(rows) // 2 :]).most_common(1)[0][0]
    ranks = []
    for row in rows[:50]:
        if any(map(parse_address, row)) and 2 * sum(map(bool, row)) > width:
            break
        words = sum(parse_number(cell) is None for cell in row)
        ranks.append((2 * words > width, len(row) == width, words))
    if not ranks or max(ranks)[-1] < 2:
        raise InputError(f"{file} has no header row above its rows. Add a first line that names the columns.")
    return ranks.index(max(ranks))


def _decimal_mark(rows: list[list[str]], delimiter: str) -> str:
    cells = "\n".join(cell for row in rows for cell in row)
    commas, points = (len(re.findall(_SURE_DECIMAL.format(mark), cells)) for mark in (",", r"\."))
    if commas or points:
        return "," if commas > points else "."
    if delimiter == ";" and re.search(r"\d,\d", cells):  # semicolons are used where the comma is taken
        return ","
    return "." if delimiter == "," else "?"


def _without_headers(file: str, block: TextChunk, names: list[str], dialect: Dialect) -> TextChunk:
    expected = [name.casefold() for name in names]

    def drop(match: re.Match[str]) -> str:
        found = [name.casefold() for name in column_names(_split(match[1], dialect))]
        if found != expected and sorted(found) == sorted(expected):
            raise InputError(
                f"{file}, line {block.line_at(match.start())}: the header is repeated with the columns in another "
                "order. Split the file there and give both parts."
            )
        return "\n" if found == expected else match[0]

    starts = "|".join(re.escape(name) for name in names)
    header = rf"""\n(?!\d)(\ufeff?[ "']*+{re.escape(dialect.delimiter)}?[ "']*+(?i:{starts}).*)"""
    return TextChunk(block.line, re.sub(header, drop, "\n" + block.text)[1:])
