"""Deciding what each column is, and which must be left out."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from harness.flows.addresses import SMALLEST_ADDRESS, parse_address, parse_integer_address, parse_prefix
from harness.flows.batch import Batch, joined_text
from harness.flows.codes import holds_codes
from harness.flows.conversion import convert
from harness.flows.counters import FEWEST_VALUES, IDENTIFIER, TIME, objection_to_numbers
from harness.flows.endpoints import is_endpoint
from harness.flows.names import (
    is_unnamed,
    named_like_address,
    named_like_duration,
    named_like_end_of_flow,
)
from harness.flows.numbers import parse_number
from harness.flows.samples import Sample
from harness.flows.table import Column, ColumnKind
from harness.flows.text import is_boolean
from harness.flows.time_spellings import is_clock, is_date_or_time

EMPTY = "it is empty"

_CODES = "'{name}' is nominal, because it holds codes or lists that only look like numbers"
_EIGHT_BYTES = re.compile(r"\w\w(?::\w\w){7}")  # a serial number, which is spelled like an IPv6 address
_FEWEST_CELLS_TO_JUDGE_BY = 100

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


def examine(batches: Sequence[Batch], sample: Sample) -> Finding:
    """Find out from its content and its name what a column holds, and whether it should be left out."""
    if objection := _objection_to_type(batches, sample.name):
        return Finding(ColumnKind.NOMINAL, objection)
    finding = as_addresses(batches, sample) or _as_times(batches, sample) or _as_numbers_or_text(batches, sample)
    if is_unnamed(sample.name) and finding.kind is not ColumnKind.ADDRESS and finding.objection != EMPTY:
        return finding._replace(objection="it has no name")
    return finding


def _objection_to_type(batches: Sequence[Batch], name: str) -> str:
    """Return what the readers object to in a column, unless that concerns only a few stray cells."""
    filled: Counter[str] = Counter()
    for batch in batches:
        filled[batch.objections.get(name, "")] += len(batch) - batch.cells[name].null_count
    return max(filled, key=lambda objection: (filled[objection], objection))


def holds_endpoints(batches: Sequence[Batch], sample: Sample) -> bool:
    """Tell whether a column is an address column in which some cells also have a port."""
    if sample.is_plain_numbers or not sample.share(is_endpoint) or _objection_to_type(batches, sample.name):
        return False
    return sample.share(lambda cell: is_endpoint(cell) or parse_prefix(cell)) >= _ADDRESS_SHARE


def as_addresses(batches: Sequence[Batch], sample: Sample) -> Finding | None:
    """Return the finding for a column that holds addresses, as text or as numbers, or else None."""
    if _holds_integer_addresses(sample):
        return Finding(ColumnKind.ADDRESS, integers=True)
    if sample.is_plain_numbers:
        return None
    if sample.share(lambda cell: parse_prefix(cell) and not _EIGHT_BYTES.fullmatch(cell)) >= _ADDRESS_SHARE:
        return Finding(ColumnKind.ADDRESS)
    if named_like_address(sample.name):
        # With such a name, one address anywhere in the column is enough.
        all_cells = convert(batches, sample.name, ColumnKind.NOMINAL, as_spelled=True).column.names
        if any(map(parse_address, all_cells)):
            return Finding(ColumnKind.ADDRESS)
    return None


def _holds_integer_addresses(sample: Sample) -> bool:
    if named_like_address(sample.name):
        return sample.share(_is_integer_address) > _ADDRESS_SHARE
    if named_like_end_of_flow(sample.name):
        return sample.share(_is_integer_address) > _ADDRESS_SHARE_FOR_A_ROLE
    return False


def _is_integer_address(cell: str) -> bool:
    address = parse_integer_address(cell)
    return address is not None and address.number >= SMALLEST_ADDRESS


def _as_times(batches: Sequence[Batch], sample: Sample) -> Finding | None:
    is_declared = any(sample.name in batch.times for batch in batches)
    if not is_declared and (sample.is_plain_numbers or sample.share(is_date_or_time) <= _TIME_SHARE):
        return None
    is_duration = named_like_duration(sample.name) and sample.share(is_clock) == 1
    return Finding(ColumnKind.TIME, "" if is_duration else TIME)


def _as_numbers_or_text(batches: Sequence[Batch], sample: Sample) -> Finding:
    name = sample.name
    if name in batches[0].declared or _is_mostly_words(sample):
        return _as_text(batches, sample)
    if holds_codes(name, sample.cells):
        return _as_text(batches, sample, _CODES.format(name=name))
    column, odd_cells, first_odd_cell = convert(batches, name, ColumnKind.NUMERIC)
    if odd_cells and first_odd_cell not in sample.cells and holds_codes(name, [*sample.cells, first_odd_cell]):
        return _as_text(batches, sample, _CODES.format(name=name))
    numbers = len(column.data) - np.count_nonzero(np.isnan(column.data))
    filled_cells = numbers + odd_cells
    if filled_cells == 0:
        return Finding(ColumnKind.NUMERIC, EMPTY, column=column)
    note = ""
    if numbers / filled_cells >= _NUMERIC_SHARE:
        if odd_cells:
            note = f"'{name}' is numeric; cells that are no number and count as missing: {odd_cells:,}"
        objection = objection_to_numbers(name, column.data, files=len({batch.file for batch in batches}))
        return Finding(ColumnKind.NUMERIC, objection, note, column)
    if numbers / filled_cells > _NOTEWORTHY_NUMERIC_SHARE:
        note = f"'{name}' is nominal, because {odd_cells:,} of its {filled_cells:,} cells are no number"
    return _as_text(batches, sample, note)


def _is_mostly_words(sample: Sample) -> bool:
    """Tell whether the sample makes it needless to try the whole column as numbers."""
    if sample.is_plain_numbers or len(sample.cells) < _FEWEST_CELLS_TO_JUDGE_BY:
        return False
    return sample.share(lambda cell: parse_number(cell) is None) >= _TEXT_SHARE


def _as_text(batches: Sequence[Batch], sample: Sample, note: str = "") -> Finding:
    if _is_identifier(batches, sample):
        return Finding(ColumnKind.NOMINAL, IDENTIFIER)
    column = convert(batches, sample.name, ColumnKind.NOMINAL).column
    if named_like_address(sample.name) and not is_boolean(column):  # DNS has a flag named RA
        return Finding(ColumnKind.NOMINAL, "it is named like a host or an address, but holds no IP address")
    objection = "" if column.names else EMPTY
    return Finding(ColumnKind.NOMINAL, objection, note, column)


def _is_identifier(batches: Sequence[Batch], sample: Sample) -> bool:
    # The sample spares most columns the full count, which is slow.
    if len(set(sample.cells)) <= _UNIQUE_SHARE * len(sample.cells):
        return False
    cells = joined_text(batches, sample.name)
    distinct: int = pc.count_distinct(cells).as_py()
    # A few filled cells may all differ by chance.
    filled = max(len(cells) - cells.null_count, min(len(cells), FEWEST_VALUES))
    return bool(len(cells) > 1 and distinct > _UNIQUE_SHARE * filled)
