"""Deciding what each column is, and which must be left out."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.flows.addresses import parse_address, parse_integer_address, parse_prefix
from harness.flows.batch import Batch, joined_text
from harness.flows.conversion import convert
from harness.flows.counters import FEWEST_VALUES, IDENTIFIER, TIME, objection_to_numbers
from harness.flows.endpoints import is_endpoint
from harness.flows.names import (
    is_unnamed,
    named_like_address,
    named_like_duration,
    named_like_end_of_flow,
    named_like_port,
)
from harness.flows.numbers import parse_number
from harness.flows.table import Column, ColumnKind
from harness.flows.text import is_boolean, is_missing
from harness.flows.time_spellings import is_clock, is_date_or_time

EMPTY = "it is empty"

_PLAIN_NUMBERS = re.compile(r"(?:\d++(?:\.\d++)?+(?: |$))*+")  # such as `7 0.5 12`, or nothing
_CODE_LIKE_3G = re.compile(r"\d+[kKMGT]")
_BARE_HEXADECIMAL = re.compile(r"[0-9a-fA-F]+")
_LIST_OF_NUMBERS = re.compile(r"\d+(?:[, ]\d+)+")
_GREATEST_PORT = 65535
_SAMPLE_CELLS = 200
_FEWEST_CELLS_TO_JUDGE_BY = 100
_LEAST_INTEGER_ADDRESS = 2**24  # below that lies only the unused 0.0.0.0/8

# The shares of its cells from which a column counts as one thing or another.
_ADDRESS_SHARE = 0.1
_ADDRESS_SHARE_FOR_A_ROLE = 0.5  # a bare role such as `client` says less than `client_ip`, so the values must say more
_TIME_SHARE = 0.5
_TEXT_SHARE = 0.8
_NUMERIC_SHARE = 0.8
_NOTEWORTHY_NUMERIC_SHARE = 0.2
_UNIQUE_SHARE = 0.9


class Finding(NamedTuple):
    """What a column was found to be."""

    kind: ColumnKind
    objection: str = ""  # why the column is left out, unless the user keeps it
    note: str = ""  # what the user is told if the column stays
    column: Column | None = None  # where typing it was part of finding out
    integers: bool = False  # an address column that is written as numbers


class _Sample:
    """Cells from all over a column, trimmed and without the missing ones."""

    def __init__(self, batches: Sequence[Batch], name: str) -> None:
        parts = [batch.cells[name] for batch in batches]
        parts = [part.drop_null() if part.null_count else part for part in parts]
        step = sum(map(len, parts)) // _SAMPLE_CELLS + 1
        picked: list[str] = []
        first = 0
        for part in parts:
            if pa.types.is_string(part.type):  # for so few cells, this is quicker than a call into Arrow
                picked += [part[row].as_py() for row in range(first, len(part), step)]
            else:
                picked += part.take(np.arange(first, len(part), step)).cast(pa.string()).to_pylist()
            first = (first - len(part)) % step  # the steps go on evenly in the next part
        self.cells = [cell for cell in map(str.strip, picked) if not is_missing(cell)]
        # Most columns are like this, and one search spares them the tests of each cell.
        self.is_plain_numbers = _PLAIN_NUMBERS.fullmatch(" ".join(self.cells)) is not None

    def share(self, test: Callable[[str], object]) -> float:
        """Return the share of the cells that pass a test, which is 0 if there are none."""
        if not self.cells:
            return 0.0
        passed = sum(count for cell, count in Counter(self.cells).items() if test(cell))
        return passed / len(self.cells)


def examine(batches: Sequence[Batch], name: str) -> Finding:
    """Find out from its content and its name what a column holds, and whether it should be left out."""
    if objection := _objection_to_type(batches, name):
        return Finding(ColumnKind.NOMINAL, objection)
    finding = _by_content(batches, name)
    if is_unnamed(name) and finding.kind is not ColumnKind.ADDRESS and finding.objection != EMPTY:
        return finding._replace(objection="it has no name")
    return finding


def _objection_to_type(batches: Sequence[Batch], name: str) -> str:
    """Return what the readers object to in a column, unless that concerns only a few stray cells."""
    filled: Counter[str] = Counter()
    for batch in batches:
        filled[batch.objections.get(name, "")] += len(batch) - batch.cells[name].null_count
    return max(filled, key=lambda objection: (filled[objection], objection))


def holds_endpoints(batches: Sequence[Batch], name: str) -> bool:
    """Tell whether a column is an address column in which some cells also have a port."""
    has_text = any(pa.types.is_string(batch.cells[name].type) for batch in batches)
    if not has_text or _objection_to_type(batches, name):
        return False
    sample = _Sample(batches, name)
    if sample.is_plain_numbers or not any(map(is_endpoint, set(sample.cells))):
        return False
    return sample.share(lambda cell: is_endpoint(cell) or parse_prefix(cell)) >= _ADDRESS_SHARE


def holds_addresses(batches: Sequence[Batch], name: str) -> bool:
    """Tell whether a column holds addresses, as text or as numbers."""
    return _as_addresses(batches, name, _Sample(batches, name)) is not None


def _by_content(batches: Sequence[Batch], name: str) -> Finding:
    sample = _Sample(batches, name)
    if addresses := _as_addresses(batches, name, sample):
        return addresses
    if _holds_times(batches, name, sample):
        is_duration = named_like_duration(name) and sample.share(is_clock) == 1
        return Finding(ColumnKind.TIME, "" if is_duration else TIME)
    if name in batches[0].declared or _is_surely_text(name, sample):
        return _as_text(batches, name, sample)
    return _as_numbers_or_text(batches, name, sample)


def _as_addresses(batches: Sequence[Batch], name: str, sample: _Sample) -> Finding | None:
    if _holds_integer_addresses(name, sample):
        return Finding(ColumnKind.ADDRESS, integers=True)
    if sample.is_plain_numbers:
        return None
    if sample.share(parse_prefix) >= _ADDRESS_SHARE:
        return Finding(ColumnKind.ADDRESS)
    if named_like_address(name):
        # With such a name, one address anywhere in the column is enough.
        all_cells = convert(batches, name, ColumnKind.NOMINAL, as_spelled=True).column.names
        if any(map(parse_address, all_cells)):
            return Finding(ColumnKind.ADDRESS)
    return None


def _holds_integer_addresses(name: str, sample: _Sample) -> bool:
    if named_like_address(name):
        return sample.share(_is_integer_address) > _ADDRESS_SHARE
    if named_like_end_of_flow(name):
        return sample.share(_is_integer_address) > _ADDRESS_SHARE_FOR_A_ROLE
    return False


def _is_integer_address(cell: str) -> bool:
    address = parse_integer_address(cell)
    return address is not None and address.number >= _LEAST_INTEGER_ADDRESS


def _holds_times(batches: Sequence[Batch], name: str, sample: _Sample) -> bool:
    if any(name in batch.times for batch in batches):
        return True
    return not sample.is_plain_numbers and sample.share(is_date_or_time) > _TIME_SHARE


def _is_surely_text(name: str, sample: _Sample) -> bool:
    """Tell whether the sample makes it needless, or wrong, to try the whole column as numbers."""
    if sample.is_plain_numbers:
        return False
    if sample.share(_CODE_LIKE_3G.fullmatch) > _NOTEWORTHY_NUMERIC_SHARE:
        return True
    if named_like_port(name) and sample.share(_is_list_of_ports) > 0:
        return True
    is_enough = len(sample.cells) >= _FEWEST_CELLS_TO_JUDGE_BY
    return is_enough and sample.share(lambda cell: parse_number(cell) is None) >= _TEXT_SHARE


def _is_list_of_ports(cell: str) -> bool:
    """Tell `80,443` from `8,080` and `80,0`, which a spreadsheet makes of one port."""
    if not _LIST_OF_NUMBERS.fullmatch(cell):
        return False
    number = parse_number(cell)
    return number is None or not number.is_integer() or number > _GREATEST_PORT


def _as_numbers_or_text(batches: Sequence[Batch], name: str, sample: _Sample) -> Finding:
    column, odd_cells, first_odd_cell = convert(batches, name, ColumnKind.NUMERIC)
    numbers = len(column.data) - np.count_nonzero(np.isnan(column.data))
    filled_cells = numbers + odd_cells
    if filled_cells == 0:
        return Finding(ColumnKind.NUMERIC, EMPTY, column=column)
    if _BARE_HEXADECIMAL.fullmatch(first_odd_cell) and set(map(len, sample.cells)) == {len(first_odd_cell)}:
        return _as_text(batches, name, sample)  # codes such as Suricata's TCP flags 02, 12 and 1b
    note = ""
    if numbers / filled_cells >= _NUMERIC_SHARE:
        if odd_cells:
            note = f"'{name}' is numeric; cells that are no number and count as missing: {odd_cells:,}"
        objection = objection_to_numbers(name, column.data, files=len({batch.file for batch in batches}))
        return Finding(ColumnKind.NUMERIC, objection, note, column)
    if numbers / filled_cells > _NOTEWORTHY_NUMERIC_SHARE:
        note = f"'{name}' is nominal, because {odd_cells:,} of its {filled_cells:,} cells are no number"
    return _as_text(batches, name, sample, note)


def _as_text(batches: Sequence[Batch], name: str, sample: _Sample, note: str = "") -> Finding:
    if _is_identifier(batches, name, sample):
        return Finding(ColumnKind.NOMINAL, IDENTIFIER)
    column = convert(batches, name, ColumnKind.NOMINAL).column
    if named_like_address(name) and not is_boolean(column):  # DNS has a flag named RA
        return Finding(ColumnKind.NOMINAL, "it is named like a host or an address, but holds no IP address")
    objection = "" if column.names else EMPTY
    return Finding(ColumnKind.NOMINAL, objection, note, column)


def _is_identifier(batches: Sequence[Batch], name: str, sample: _Sample) -> bool:
    # The sample spares most columns the full count, which is slow.
    if len(set(sample.cells)) <= _UNIQUE_SHARE * len(sample.cells):
        return False
    cells = joined_text(batches, name)
    distinct: int = pc.count_distinct(cells).as_py()
    # A few filled cells may all differ by chance.
    filled = max(len(cells) - cells.null_count, min(len(cells), FEWEST_VALUES))
    return bool(len(cells) > 1 and distinct > _UNIQUE_SHARE * filled)
