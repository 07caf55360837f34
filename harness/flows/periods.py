"""Cutting rows into hours, days or weeks."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.errors import InputError
from harness.flows import limits
from harness.flows.batch import Batch, joined_text, place_of_row
from harness.flows.choices import PERIOD_SECONDS, PeriodChoice, find_column, name_key
from harness.flows.table import Array
from harness.flows.times import agreed, all_agree, readings

_FIRST_YEAR_OF_LOGS = datetime(1973, 1, 1, tzinfo=UTC).timestamp()  # before it lie only the stand-ins for no year
_END_OF_CALENDAR = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


class Periods(NamedTuple):
    """The period of each row, counted from 1 over those that have rows, and a line on the times of each."""

    of_row: Array
    spans: list[str]


def time_columns(batch: Batch, named: str) -> list[str]:
    """Return the column that the user names for the time, or the two of `DATE+TIME`."""
    is_one_column = name_key(named) in map(name_key, batch.cells)
    return [find_column(name, batch.cells, batch.file) for name in ([named] if is_one_column else named.split("+", 1))]


def dated_readings(batches: Sequence[Batch], columns: Sequence[str]) -> list[Array]:
    """Return every reading of the moments in one column, or in a column of dates and one of times."""
    return readings(_with_one_column(batches, columns), "+".join(columns), needs_date=True)


def cut_into_periods(batches: Sequence[Batch], choice: PeriodChoice, wanted: Array) -> Periods:
    """Return the periods of the `wanted` rows. Weeks are counted from the midnight before the earliest row."""
    columns = time_columns(batches[0], choice.time_column)
    name, batches = "+".join(columns), _with_one_column(batches, columns)
    candidates = readings(batches, name, wanted, needs_date=True)
    undated = np.isnan(candidates[0]) & wanted
    if undated.any():
        raise InputError(f"{place_of_row(batches, int(undated.argmax()))} has no time in '{name}'. Mend or remove it.")

    period = agreed([_numbered(seconds[wanted], choice.time_unit) for seconds in candidates], batches[0].file, name)
    count = int(period.max())
    if count > limits.PERIODS:
        raise InputError(
            f"{batches[0].file}: {count:,} periods are past the limit of {limits.PERIODS}. Use longer ones."
        )
    return Periods(period, _spans(batches, name, candidates, np.flatnonzero(wanted), period))


def _with_one_column(batches: Sequence[Batch], columns: Sequence[str]) -> Sequence[Batch]:
    if len(columns) == 1:
        return batches
    joined = []
    for batch in batches:
        parts = [pc.utf8_trim_whitespace(batch.cells[column].cast(pa.string())) for column in columns]
        joined.append(replace(batch, cells={"+".join(columns): pc.binary_join_element_wise(*parts, " ")}))
    return joined


def _numbered(seconds: Array, unit: str) -> Array:
    day = PERIOD_SECONDS["day"]
    first_midnight = seconds.min() // day * day
    _, ranks = np.unique((seconds - first_midnight) // PERIOD_SECONDS[unit], return_inverse=True)
    return ranks + 1


def _spans(batches: Sequence[Batch], name: str, candidates: Sequence[Array], rows: Array, period: Array) -> list[str]:
    seconds = candidates[0]
    is_sure = all_agree(candidates)

    def shown(row: int) -> str:
        if is_sure and _FIRST_YEAR_OF_LOGS < seconds[row] < _END_OF_CALENDAR:
            return f"{datetime.fromtimestamp(seconds[row], UTC):%Y-%m-%d %H:%M:%S} UTC"
        return f"'{str(joined_text(batches, name)[row]).strip()}'"  # as the file has it, so that nothing is made up

    in_order = rows[np.argsort(seconds[rows], kind="stable")]
    starts_and_end = np.cumsum(np.bincount(period))
    return [
        f"Period {number}: {shown(in_order[starts_and_end[number - 1]])} to {shown(in_order[end - 1])}"
        for number, end in enumerate(starts_and_end[1:], 1)
    ]
