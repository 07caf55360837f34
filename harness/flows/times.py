"""Dates and times: recognising them, reading them, and cutting rows into hours, days or weeks."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.errors import InputError
from harness.flows.batch import Batch, place_of_row
from harness.flows.choices import PERIOD_SECONDS
from harness.flows.numbers import parse_number
from harness.flows.table import MISSING_CODE, Array, Column
from harness.flows.text import is_missing, to_names

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = "|".join(
    [
        r"\d{4}[-/.]\d\d?[-/.]\d\d?",  # 2024-01-31
        r"\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}",  # 31.01.2024 or 1/31/24
        rf"\d\d?\.?[ /-]{_MONTH}[ /-]\d{{2,4}}",  # 31 Jan 2024
        rf"{_MONTH} +\d\d?(?:,? \d{{4}})?",  # Jan 31, 2024
    ]
)
_CLOCK = (
    r"\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?"  # 23:59 or 23:59:00.5
    r"(?: ?[ap]m)?"
    r"(?: ?(?:z|[a-z]{3,4}|[+-]\d\d(?::?\d\d)?))?"  # the zone: Z, CEST or +01:00
    r"(?: \d{4})?"  # `date` prints the year last
)
_WEEKDAY = r"[a-z]{3,9},? "
_BEFORE_CLOCK = r"[ T:_-]|, |  "
_COMPACT = r"\d{8}T\d{6}\S*"  # 20240131T235900Z
_DATE_OR_TIME = re.compile(
    rf"(?:{_WEEKDAY})?(?:{_DATE})(?:(?:{_BEFORE_CLOCK}){_CLOCK})?|{_CLOCK}|{_COMPACT}", re.IGNORECASE
)
_YEAR = re.compile(r"\d{4}")
_DAY_AND_MONTH = r"^(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]"  # in either order
_MONTHS = 12
# From these sizes on, a number counts milliseconds, microseconds and nanoseconds: it would lie past the year 5000.
_FINER_UNITS_FROM = [1e11, 1e14, 1e17]
_LONGEST_QUOTED_CELL = 40


def is_date_or_time(cell: str) -> bool:
    """Tell whether a cell is written as a date, a time of day, or both."""
    return _DATE_OR_TIME.fullmatch(cell) is not None


def to_seconds(batches: Sequence[Batch], name: str) -> Column:
    """Return a column of times as seconds since 1970, in UTC."""
    return Column(_agreed(_readings(batches, name), batches[0].file, name))


def periods(batches: Sequence[Batch], name: str, unit: str, wanted: Array) -> Array:
    """Return the period of each wanted row. The periods that have rows are numbered from 1.

    Parameters
    ----------
    batches, name
        The rows, and the column with their times.
    unit
        An hour, a day or a week. Weeks are counted from the midnight before the earliest row.
    wanted
        For each row, whether it is used.
    """
    day = PERIOD_SECONDS["day"]
    numberings = []
    for seconds in _readings(batches, name, wanted):
        undated = np.isnan(seconds) & wanted
        if undated.any():
            place = place_of_row(batches, int(undated.argmax()))
            raise InputError(f"{place} has no time in '{name}'. Mend or remove it.")
        first_midnight = seconds[wanted].min() // day * day
        units_passed = (seconds[wanted] - first_midnight) // PERIOD_SECONDS[unit]
        _, ranks = np.unique(units_passed, return_inverse=True)
        numberings.append(ranks + 1)
    return _agreed(numberings, batches[0].file, name)


def _agreed(readings: Sequence[Array], file: str, name: str) -> Array:
    """Return the one reading, or refuse the column if its two readings differ."""
    if not np.array_equal(readings[0], readings[-1], equal_nan=True):
        raise InputError(
            f"{file}, column '{name}': the dates can be read day first or month first. Write them as 2024-01-31."
        )
    return readings[0]


def _readings(batches: Sequence[Batch], name: str, wanted: Array | None = None) -> list[Array]:
    """Return each row's seconds since 1970: in one array, or in two if day and month can be read either way."""
    column = to_names(batches, name).map(lambda text: None if is_missing(text) else text)
    if wanted is not None:
        column = Column(np.where(wanted, column.data, MISSING_CODE), column.values).tidy()

    # Each attempt has the seconds of every distinct cell, with NaN where it failed.
    if not column.names or parse_number(column.names[0]) is not None:
        attempts = [_read_numbers(column.names, batches[0].decimal)]
    else:
        attempts = _read_dates(column.names)

    complete = [seconds for seconds in attempts if not np.isnan(seconds).any()]
    if not complete:
        raise _not_a_time(batches, name, column, attempts)
    return [np.append(seconds, np.nan)[column.data] for seconds in complete]  # MISSING_CODE picks the NaN


def _read_numbers(cells: Sequence[str], decimal: str) -> Array:
    numbers = np.array([parse_number(cell, decimal) for cell in cells], float)
    units_per_second = 1000.0 ** np.searchsorted(_FINER_UNITS_FROM, numbers)
    seconds: Array = numbers / units_per_second
    return seconds


def _read_dates(cells: Sequence[str]) -> list[Array]:
    """Read all cells in the format of the first, once for each order of day and month that they allow."""
    import pandas as pd  # slow to import, and most runs have no use for it here

    texts = pd.Series(cells)
    attempts = []
    for day_first in _day_first_options(texts):
        with warnings.catch_warnings(action="ignore"):  # pandas warns of each guess
            layout = _guess_format(cells[0], day_first)
            moments = pd.to_datetime(texts, format=layout, dayfirst=day_first, utc=True, errors="coerce")
        since_1970 = moments - pd.Timestamp(0, unit="s", tz="UTC")
        attempts.append(since_1970.dt.total_seconds().to_numpy(float))
    return attempts


def _day_first_options(texts: Any) -> list[bool]:
    if _YEAR.match(texts[0]):
        return [False]
    # A number above 12 can only be a day.
    greatest = texts.str.extract(_DAY_AND_MONTH).astype(float).max()
    if greatest["second"] > _MONTHS:
        return [False]
    if greatest["first"] > _MONTHS:
        return [True]
    return [False, True]


def _guess_format(cell: str, day_first: bool) -> str:
    """Return the `format` with which pandas is to read cells like this one."""
    from pandas.tseries.api import guess_datetime_format

    guess = guess_datetime_format(cell, dayfirst=day_first)
    if not guess:
        return "mixed"
    if _YEAR.match(cell):
        return "ISO8601"  # unlike the guess, this lets the precision differ from cell to cell
    return guess


def _not_a_time(batches: Sequence[Batch], name: str, column: Column, attempts: Sequence[Array]) -> InputError:
    """Return a message about the cell at which the attempt that got furthest failed."""
    code = max(int(np.isnan(seconds).argmax()) for seconds in attempts)
    place = place_of_row(batches, int((column.data == code).argmax()))
    cell = column.names[code][:_LONGEST_QUOTED_CELL]
    return InputError(
        f"{place}, column '{name}': '{cell}' is not a time like the others. Write times as 2024-01-31 23:59:00."
    )
