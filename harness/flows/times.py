"""Dates and times: recognising them, reading them, and cutting rows into hours, days or weeks."""

import re
import warnings
from collections.abc import Sequence

import numpy as np

from harness.errors import InputError
from harness.flows.choices import PERIOD_SECONDS
from harness.flows.table import Array, Column
from harness.flows.values import MISSING, Batch, parse_number, to_names

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){{1,2}}|"
    rf"\d\d?\.?[ /-]{_MONTH}[ /-]\d{{2,4}}|{_MONTH} +\d\d?(?:,? \d{{4}})?"
)
_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[ap]m)?(?: ?(?:z|[a-z]{3,4}|[+-]\d\d(?::?\d\d)?))?(?: \d{4})?"
DATE_OR_TIME = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:{_DATE})(?:(?:[ T:_-]|, |  ){_CLOCK})?|{_CLOCK}|\d{{8}}T\d{{6}}\S*", re.IGNORECASE
)


def readings(batches: Sequence[Batch], name: str, wanted: Array | None = None) -> list[Array]:
    """Seconds since 1970 for each row, in UTC: one array, or two if day and month can be read either way."""
    import pandas as pd  # slow to import, and most runs have no use for it here
    from pandas.tseries.api import guess_datetime_format

    column = to_names(batches, name).map(lambda text: None if text.lower() in MISSING else text)
    if wanted is not None:
        column = Column(np.where(wanted, column.data, -1), column.values).tidy()
    if not column.names or parse_number(column.names[0]) is not None:
        numbers = np.array([parse_number(text, batches[0].decimal) for text in column.names], float)
        # Milliseconds, microseconds or nanoseconds: as seconds, they would lie past the year 5000.
        options = [numbers / 1000.0 ** np.searchsorted([1e11, 1e14, 1e17], numbers)]
    else:
        options, texts = [], pd.Series(column.names)
        year_first = re.match(r"\d{4}", column.names[0])
        # A number above 12 can only be a day.
        leading = texts.str.extract(r"^(\d\d?)[-/.](\d\d?)[-/.]").astype(float).max()
        orders = [False] if year_first or leading[1] > 12 else [True] if leading[0] > 12 else [False, True]
        for day_first in orders:
            with warnings.catch_warnings(action="ignore"):
                guess = guess_datetime_format(column.names[0], dayfirst=day_first)
                layout = "ISO8601" if year_first and guess else guess or "mixed"
                moments = pd.to_datetime(texts, format=layout, dayfirst=day_first, utc=True, errors="coerce")
            options.append((moments - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds().to_numpy(float))
    complete = [np.append(option, np.nan)[column.data] for option in options if not np.isnan(option).any()]
    if not complete:
        code = max(int(np.isnan(option).argmax()) for option in options)
        raise InputError(
            f"{locate(batches, int((column.data == code).argmax()))}, column '{name}': '{column.names[code][:40]}' "
            "is not a time like the others. Write times as 2024-01-31 23:59:00."
        )
    return complete


def locate(batches: Sequence[Batch], row: int) -> str:
    """Where a row of the joined batches is."""
    ends = np.cumsum([len(batch) for batch in batches])
    file = batches[int(np.searchsorted(ends, row, "right"))].file
    first = next(index for index, batch in enumerate(batches) if batch.file == file)
    return f"{file}, row {row - (ends[first] - len(batches[first])) + 1}"


def agreed(options: Sequence[Array], file: str, name: str) -> Array:
    if not np.array_equal(options[0], options[-1], equal_nan=True):
        raise InputError(
            f"{file}, column '{name}': the dates can be read day first or month first. Write them as 2024-01-31."
        )
    return options[0]


def periods(batches: Sequence[Batch], name: str, period: str, rows: Array) -> Array:
    """Numbers the periods that have rows from 1. Weeks are counted from the midnight before the first row."""
    options = []
    for seconds in readings(batches, name, rows):
        if (undated := np.isnan(seconds) & rows).any():
            raise InputError(f"{locate(batches, int(undated.argmax()))} has no time in '{name}'. Mend or remove it.")
        since_midnight = seconds[rows] - seconds[rows].min() // 86400 * 86400
        options.append(np.unique(since_midnight // PERIOD_SECONDS[period], return_inverse=True)[1] + 1)
    return agreed(options, batches[0].file, name)
