"""Telling from the first lines of delimited text how it is written: its separator, header and decimal mark."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile, zip_longest
from typing import NamedTuple

import clevercsv

from harness.errors import InputError
from harness.flows.addresses import parse_address
from harness.flows.batch import UNKNOWN_DECIMAL
from harness.flows.decimals import proof_of_decimal
from harness.flows.endpoints import is_endpoint
from harness.flows.numbers import parse_number
from harness.flows.rows import Dialect
from harness.flows.text import is_missing
from harness.flows.time_spellings import is_date_or_time

_SEPARATORS = ",;\t|"
_SNIFFED_LINES = 20
_SNIFFED_CHARACTERS = 2000  # of each line
_ROWS_THAT_MAY_BE_THE_HEADER = 50
_FEWEST_HEADER_WORDS = 2
_NUMBER_SHARE = 0.8


class Start(NamedTuple):
    """How a file begins, in lines with content."""

    names: Sequence[str]
    titles: int
    first_row: int  # counted from 0


class _HeaderRank(NamedTuple):
    """How much a row looks like the header. Ranks are compared field by field, so the first matters most."""

    is_as_wide_as_flows: bool
    names: int


def find_dialect(lines: list[str]) -> Dialect:
    """Return the separator and the quote that these lines, the first of a file, are written with."""
    # The last lines are past any title. Only the shape of the rows matters, and long lines are slow.
    line_count = min(_SNIFFED_LINES, len(lines) // 2 + 1)
    sample = "\n".join(line[:_SNIFFED_CHARACTERS] for line in lines[-line_count:])
    candidates = [mark for mark in _SEPARATORS if mark in sample]
    if not candidates:
        candidates = [" "]
    found = clevercsv.Detector().detect(sample, delimiters=candidates)
    if not found or not found.delimiter:
        return Dialect(max(candidates, key=sample.count))
    quote = "'" if found.quotechar == "'" else '"'
    return Dialect(found.delimiter, quote)


def split_line(line: str, dialect: Dialect) -> list[str]:
    """Cut one line into its cells."""
    reader = csv.reader([line.strip(" ")], delimiter=dialect.delimiter, quotechar=dialect.quote, skipinitialspace=True)
    try:
        return next(reader)
    except csv.Error:  # a cell longer than the module's limit
        return line.split(dialect.delimiter)


def find_start(file: str, rows: list[list[str]], given: Sequence[str]) -> Start:
    """Return the header of a file with these first rows or, if it has none, the `given` names."""
    later_half = rows[len(rows) // 2 :]
    [(width, _)] = Counter(map(len, later_half)).most_common(1)
    candidates = list(takewhile(lambda row: not _is_flow(row, width), rows[:_ROWS_THAT_MAY_BE_THE_HEADER]))
    ranks = {
        position: _HeaderRank(len(row) == width, names)
        for position, row in enumerate(candidates)
        if (names := _count_names(row, later_half)) >= _FEWEST_HEADER_WORDS
        and 2 * names > _filled(row) > min(map(_filled, later_half)) / 2
    }
    if ranks:
        position = max(ranks, key=ranks.__getitem__)
        return Start(rows[position], titles=position, first_row=position + 1)
    if not given:
        raise InputError(f"{file} has no header row above its rows. Name the columns with --columns, or add that row.")
    if len(given) != width:
        raise InputError(f"{file} has {width} columns, but --columns names {len(given)}. Give one name for each.")
    titles = len(list(takewhile(lambda row: _filled(row) <= width / 2, candidates)))
    return Start(given, titles, first_row=titles)


def _filled(row: list[str]) -> int:
    return sum(cell.strip() != "" for cell in row)


def _is_flow(row: list[str], width: int) -> bool:
    """Tell whether a row has an address and fills most columns. A title may have an address too."""
    return _filled(row) > width / 2 and any(parse_address(cell) or is_endpoint(cell) for cell in row)


def _count_names(row: list[str], later_rows: list[list[str]]) -> int:
    """Count the cells that may name a column: words that are no value of that column further down."""
    spelled = [cell.strip().casefold() for cell in row]
    others = [[cell.strip().casefold() for cell in other] for other in later_rows]
    # The first cell of a repeated header may have a byte-order mark.
    values = [set(column) for column in zip_longest(*(other for other in others if other[1:] != spelled[1:]))]
    words = sum(
        parse_number(cell) is None and not is_date_or_time(cell) and cell not in seen
        for cell, seen in zip_longest(spelled, values[: len(spelled)], fillvalue="")
    )
    # pandas numbers the columns that have no name.
    numbers = [cell for cell in spelled if parse_number(cell) is not None and cell]
    is_numbering = len(numbers) > _FEWEST_HEADER_WORDS and numbers == [str(n) for n in range(len(numbers))]
    return words + len(numbers) if is_numbering else words


def find_decimal_mark(rows: list[list[str]], delimiter: str) -> str:
    """Return the decimal mark that the columns of numbers in these rows agree on, or else UNKNOWN_DECIMAL."""
    proofs = {mark: re.compile(proof_of_decimal(mark)) for mark in ".,"}
    proven = set()
    for column in zip_longest(*rows, fillvalue=""):
        for mark, proof in proofs.items():
            if any(map(proof.match, column)) and _is_mostly_numbers(column, mark):
                proven.add(mark)
        if delimiter == "," and "." in proven:
            return "."
    return proven.pop() if len(proven) == 1 else UNKNOWN_DECIMAL


def _is_mostly_numbers(cells: Sequence[str], decimal: str) -> bool:
    filled = [cell for cell in cells if not is_missing(cell.strip())]
    return sum(parse_number(cell, decimal) is not None for cell in filled) > _NUMBER_SHARE * len(filled)
