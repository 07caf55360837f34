"""Deciding what each column is, and which must be left out."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from harness.flows import times
from harness.flows.addresses import parse_address, parse_integer_address, parse_prefix
from harness.flows.conversion import convert
from harness.flows.endpoints import is_endpoint
from harness.flows.names import named_like_address, named_like_end_of_flow
from harness.flows.table import Column, ColumnKind
from harness.flows.values import MISSING, Batch, joined, one_case, parse_number, to_names

EMPTY = "it is empty"
_SECOND_LABEL = re.compile(r"label|class|attack|category|^type$", re.IGNORECASE)
_NUMBERS = re.compile(r"(?:\d++(?:\.\d++)?+(?: |$))*+")
_SAMPLE = 200
_NUMERIC_SHARE = 0.8
_ADDRESS_SHARE = 0.1
_UNIQUE_SHARE = 0.9


class Finding(NamedTuple):
    kind: ColumnKind
    objection: str = ""  # why the column is left out, unless the user keeps it
    note: str = ""
    column: Column | None = None  # where typing it was part of finding out
    integers: bool = False  # an address column that is written as numbers


def examine(batches: Sequence[Batch], name: str) -> Finding:
    finding = _by_content(batches, name)
    if finding.kind is not ColumnKind.ADDRESS and finding.objection != EMPTY:
        if _SECOND_LABEL.search(name):
            return finding._replace(objection="it is named like a second label, which would give the class away")
        if re.fullmatch(r"(?i)unnamed(?:\.\d+|: \d+)?", name):
            return finding._replace(objection="it has no name")
    return finding


def _sample(batches: Sequence[Batch], name: str) -> list[str]:
    """Cells from all over the column, without the missing ones."""
    cells = [batch.cells[name].drop_null() for batch in batches]
    step, start, picked = sum(map(len, cells)) // _SAMPLE + 1, 0, []
    for part in cells:
        picked += part.take(np.arange(-start % step, len(part), step)).cast("string").to_pylist()
        start += len(part)
    return [cell for cell in map(str.strip, picked) if cell.lower() not in MISSING]


def holds_endpoints(batches: Sequence[Batch], name: str) -> bool:
    """Tell whether a column is an address column in which some cells also have a port."""
    sample = _sample(batches, name)
    endpoints = sum(map(is_endpoint, sample))
    return endpoints > 0 and endpoints + sum(bool(parse_prefix(cell)) for cell in sample) >= _ADDRESS_SHARE * len(
        sample
    )


def find_addresses(batches: Sequence[Batch], name: str) -> Finding | None:
    """Return the finding that a column holds addresses, or None if it does not."""
    sample = _sample(batches, name)
    if named_like_address(name) or named_like_end_of_flow(name):
        # A bare role such as `client` says less than `client_ip`, so the values must say more.
        needed = _ADDRESS_SHARE if named_like_address(name) else 0.5
        if sum(map(_is_integer_address, sample)) > needed * len(sample):
            return Finding(ColumnKind.ADDRESS, integers=True)
    if _NUMBERS.fullmatch(" ".join(sample)):
        return None
    if sum(bool(parse_prefix(cell)) for cell in sample) >= _ADDRESS_SHARE * len(sample):
        return Finding(ColumnKind.ADDRESS)
    if named_like_address(name) and any(map(parse_address, to_names(batches, name).names)):
        return Finding(ColumnKind.ADDRESS)
    return None


def _by_content(batches: Sequence[Batch], name: str) -> Finding:
    if addresses := find_addresses(batches, name):
        return addresses
    sample = _sample(batches, name)
    all_numbers = bool(_NUMBERS.fullmatch(" ".join(sample)))
    others = Counter(() if all_numbers else sample)

    def share(test: Callable[[str], object]) -> float:
        """Of the sample, the part that passes a test which no plain number passes."""
        return sum(count for cell, count in others.items() if test(cell)) / max(len(sample), 1)

    if any(name in batch.times for batch in batches) or share(times.DATE_OR_TIME.fullmatch) > 0.5:
        return Finding(ColumnKind.TIME, "it is a date or a time")
    note = ""
    if name not in batches[0].declared and (len(sample) < 100 or share(lambda cell: parse_number(cell) is None) < 0.8):
        column, odd, _ = convert(batches, name, ColumnKind.NUMERIC)
        numbers = len(column.data) - np.count_nonzero(np.isnan(column.data))
        if numbers and numbers >= _NUMERIC_SHARE * (numbers + odd):
            note = f"'{name}' is numeric; cells that are no number and count as missing: {odd:,}" if odd else ""
            return Finding(ColumnKind.NUMERIC, "", note, column)
        if not numbers + odd:
            return Finding(ColumnKind.NUMERIC, EMPTY, "", column)
        if 4 * numbers > odd:
            note = f"'{name}' is nominal, because {odd:,} of its {numbers + odd:,} cells are no number"
    # The sample spares most columns the count, which is slow where it matters.
    if len(set(sample)) > _UNIQUE_SHARE * len(sample):
        cells = joined(batches, name)
        if pc.count_distinct(cells).as_py() > _UNIQUE_SHARE * len(cells) > _UNIQUE_SHARE:
            return Finding(ColumnKind.NOMINAL, "it is an identifier: nearly every row has its own value")
    column = to_names(batches, name)
    if named_like_address(name):
        return Finding(ColumnKind.NOMINAL, "it is named like a host or an address, but holds no IP address")
    return Finding(ColumnKind.NOMINAL, "" if column.names else EMPTY, note, one_case(name, column))


def _is_integer_address(cell: str) -> bool:
    address = parse_integer_address(cell)
    return bool(address and address.number >= 2**24)  # below that lies only the unused 0.0.0.0/8
