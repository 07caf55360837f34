"""A column of times as seconds since 1970. A format is obeyed, and without one nothing is guessed."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.errors import InputError
from harness.flows.batch import Batch, joined_text, place_of_row
from harness.flows.numbers import to_numbers
from harness.flows.table import Array, Column
from harness.flows.text import MISSING_WORDS
from harness.flows.time_formats import compact_format, has_date, read_by_format
from harness.flows.time_spellings import is_clock, lacks_year, read_spellings

_NUMBER = r"^[+-]?\d+(?:[.,]\d*)?(?:[eE][+-]?\d+)?$"
# From these sizes on, a number counts milliseconds, microseconds and nanoseconds: it would lie past the year 5000.
_FINER_UNITS_FROM = [1e11, 1e14, 1e17]
LONGEST_COUNT_FROM_ZERO = 1e8  # seconds, which is three years
_YEAR_1980, _YEAR_2100 = 315_532_800, 4_102_444_800
_DIGITS_OF_A_CLOCK = r"^0\d"  # no count starts with a zero
_ZERO_FRACTION = r"\.0+$"
_AS_LONG_AS_SECONDS = "%Y%m%d%H"
_LONGEST_QUOTED_CELL = 40
_EXAMPLE = "such as --time-format '%d/%m/%Y %H:%M:%S'"


def to_seconds(batches: Sequence[Batch], name: str) -> Column:
    """Return a column of times as seconds since 1970, in UTC. A time of day alone counts from midnight."""
    return Column(agreed(readings(batches, name), batches[0].file, name))


def all_agree(candidates: Sequence[Array]) -> bool:
    """Tell whether all readings of a column give the same."""
    return all(np.array_equal(candidates[0], other, equal_nan=True) for other in candidates[1:])


def agreed(candidates: Sequence[Array], file: str, name: str) -> Array:
    """Return what all readings of a column give, or refuse it if they differ."""
    if not all_agree(candidates):
        raise InputError(
            f"{file}, column '{name}': the times are ambiguous. They can be read in two ways, such as day first or "
            f"month first. Give their format, {_EXAMPLE}, or %s for seconds since 1970."
        )
    return candidates[0]


def readings(batches: Sequence[Batch], name: str, wanted: Array | None = None, needs_date: bool = False) -> list[Array]:
    """Return the seconds of each row, once for every way in which all cells can be read.

    Parameters
    ----------
    batches, name
        The rows, and the column with their times.
    wanted
        For each row, whether it is used. The others get NaN, as missing cells do.
    needs_date
        Whether to refuse times of day without a date.
    """
    cells = pc.utf8_trim_whitespace(joined_text(batches, name).combine_chunks())
    is_missing = pc.or_kleene(cells.is_null(), pc.is_in(pc.utf8_lower(cells), pa.array([*MISSING_WORDS, "nat"])))
    is_used = ~is_missing.to_numpy(zero_copy_only=False)
    if wanted is not None:
        is_used &= wanted

    candidates = [np.full(len(cells), np.nan)]
    for layout, rows in _rows_by_format(batches, name, is_used):
        try:
            attempts = _attempts(cells.take(rows), layout, needs_date)
        except InputError as error:
            raise InputError(f"{place_of_row(batches, int(rows[0])).file}, column '{name}': {error}.") from None
        complete = [seconds for seconds in attempts if not np.isnan(seconds).any()]
        if not complete:
            row = int(rows[max(np.isnan(seconds).argmax() for seconds in attempts)])  # where the best attempt failed
            raise _not_a_time(f"{place_of_row(batches, row)}, column '{name}'", cells[row].as_py(), layout)
        candidates = [_filled(earlier, rows, seconds) for earlier in candidates for seconds in complete]
    return candidates


def _rows_by_format(batches: Sequence[Batch], name: str, is_used: Array) -> list[tuple[str, Array]]:
    """Return each format with the rows that have it. The format is empty where the cells must speak for themselves."""
    rows: dict[str, list[Array]] = {}
    start = 0
    for layout, group in groupby(batches, key=lambda batch: batch.times.get(name, batch.time_format)):
        end = start + sum(map(len, group))
        rows.setdefault(layout, []).append(start + np.flatnonzero(is_used[start:end]))
        start = end
    return [(layout, np.concatenate(parts)) for layout, parts in rows.items() if sum(map(len, parts)) > 0]


def _attempts(cells: Any, layout: str, needs_date: bool) -> list[Array]:
    """Read the cells in every way that comes into question. NaN marks where a way fails."""
    if layout.startswith("%s"):
        return [_since_1970(cells)]
    if needs_date and (not has_date(layout) if layout else is_clock(cells[0].as_py())):
        raise InputError(
            "the times have no date, which the periods need. If another column has it, write --by-time "
            "DATE+TIME:PERIOD. Otherwise export the flows with dates, and give --time-format if they are unusual"
        )
    if layout:
        return [read_by_format(cells, layout)]

    # Files of different formats may stand together, some with numbers and some with text.
    is_number = pc.match_substring_regex(cells, _NUMBER).to_numpy(zero_copy_only=False)
    attempts = [np.full(len(cells), np.nan)]
    for rows, read in ((np.flatnonzero(is_number), _read_numbers), (np.flatnonzero(~is_number), read_spellings)):
        if len(rows) > 0:
            attempts = [_filled(earlier, rows, seconds) for seconds in read(cells.take(rows)) for earlier in attempts]
    return attempts


def _read_numbers(cells: Any) -> list[Array]:
    """Read numbers as dates such as 20240131, as moments since 1970, or as seconds since a capture began."""
    seconds = _since_1970(cells)
    is_plausible = (seconds < LONGEST_COUNT_FROM_ZERO) | ((seconds > _YEAR_1980) & (seconds < _YEAR_2100))
    is_plausible &= ~pc.match_substring_regex(cells, _DIGITS_OF_A_CLOCK).to_numpy(zero_copy_only=False)
    counted = np.where(is_plausible, seconds, np.nan)

    layout = compact_format(re.sub(_ZERO_FRACTION, "", cells[0].as_py()))
    if layout is None:
        return [counted]
    dates = read_by_format(pc.replace_substring_regex(cells, _ZERO_FRACTION, ""), layout)
    return [dates, counted] if layout == _AS_LONG_AS_SECONDS else [dates]


def _since_1970(cells: Any) -> Array:
    column, _ = to_numbers(pc.replace_substring(cells, ",", "."), ".")
    numbers = column.data.astype(np.float64)
    seconds: Array = numbers / 1000.0 ** np.searchsorted(_FINER_UNITS_FROM, numbers)
    return seconds


def _filled(seconds: Array, rows: Array, values: Array) -> Array:
    copy = seconds.copy()
    copy[rows] = values
    return copy


def _not_a_time(place: str, cell: str, layout: str) -> InputError:
    shown = cell[:_LONGEST_QUOTED_CELL]
    if layout:
        return InputError(f"{place}: '{shown}' does not fit the format '{layout}'. Mend it, or check --time-format.")
    problem = "has no year" if lacks_year(cell) else "is not a time that can be read without a format"
    return InputError(f"{place}: '{shown}' {problem}. Mend it, or give the format, {_EXAMPLE}.")
