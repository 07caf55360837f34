"""Telling from the first lines of delimited text how it is written: its separator, header and decimal mark."""

import csv
import re
from collections import Counter
from typing import NamedTuple

import clevercsv

from harness.errors import InputError
from harness.flows.addresses import parse_address
from harness.flows.batch import UNKNOWN_DECIMAL
from harness.flows.numbers import parse_number
from harness.flows.rows import Dialect

_SEPARATORS = ",;\t|"
_SNIFFED_LINES = 20
_SNIFFED_CHARACTERS = 2000  # of each line
_ROWS_THAT_MAY_BE_THE_HEADER = 50
_FEWEST_HEADER_WORDS = 2
_COMMA_BETWEEN_DIGITS = re.compile(r"\d,\d")


class _HeaderRank(NamedTuple):
    """How much a row looks like the header. Ranks are compared field by field, so the first matters most."""

    is_mostly_words: bool
    is_as_wide_as_flows: bool
    words: int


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


def find_header(file: str, rows: list[list[str]]) -> int:
    """Return the position of the row with the most words before the first flow, as wide as the flows if possible."""
    later_half = rows[len(rows) // 2 :]
    [(width, _)] = Counter(map(len, later_half)).most_common(1)
    ranks = []
    for row in rows[:_ROWS_THAT_MAY_BE_THE_HEADER]:
        if _is_flow(row, width):
            break
        words = sum(parse_number(cell) is None for cell in row)
        ranks.append(_HeaderRank(words > width / 2, len(row) == width, words))
    if not ranks or max(ranks).words < _FEWEST_HEADER_WORDS:
        raise InputError(f"{file} has no header row above its rows. Add a first line that names the columns.")
    return ranks.index(max(ranks))


def _is_flow(row: list[str], width: int) -> bool:
    """Tell whether a row has an address and fills most columns. A title may have an address too."""
    filled = sum(cell != "" for cell in row)
    return filled > width / 2 and any(map(parse_address, row))


def find_decimal_mark(rows: list[list[str]], delimiter: str) -> str:
    """Return the decimal mark of these rows: a point, a comma, or UNKNOWN_DECIMAL if they do not show it."""
    cells = "\n".join(cell for row in rows for cell in row)
    commas = _count_sure_decimals(cells, ",")
    points = _count_sure_decimals(cells, ".")
    if commas > points:
        return ","
    if points > 0 or delimiter == ",":
        return "."
    if delimiter == ";" and _COMMA_BETWEEN_DIGITS.search(cells):  # semicolons are used where the comma is taken
        return ","
    return UNKNOWN_DECIMAL


def _count_sure_decimals(cells: str, mark: str) -> int:
    """Count the cells, given one a line, that are numbers in which `mark` cannot be a thousands separator."""
    mark = re.escape(mark)
    no_group_after = rf"\d+{mark}(?:\d\d?|\d{{4,}})"  # 1.5 or 1.2345
    no_group_before = rf"(?:0|\d{{4,}}){mark}\d+"  # 0.125 or 1234.125
    exponent_or_scale = r"[eE][+-]?\d+| ?[KMG]"
    number = rf"^ *[+-]?(?:{no_group_after}|{no_group_before})(?:{exponent_or_scale})? *$"
    return len(re.findall(number, cells, re.MULTILINE))
