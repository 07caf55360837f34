"""Numbers that say which row this is, and not what happened: row numbers, times and identifiers."""

from datetime import UTC, datetime

import numpy as np

from harness.flows.names import named_like_identifier, named_like_quantity, named_like_time
from harness.flows.table import Array
from harness.flows.time_formats import compact_format

TIME = "it is a date or a time"
IDENTIFIER = "it is an identifier: hardly any rows share a value"

FEWEST_VALUES = 20  # to judge by
_SAMPLE_CELLS = 1000
_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1990, 2040))
_LONGEST_CAPTURE = 10 * 365 * 86400
_NEARLY_ALL = 0.9
_RESTART = 0.1  # of the whole range: a fall this deep is a new start, and a shallower one is disorder
_LEAST_DISTINCT_SHARE = 0.2  # one flow may have several rows


def objection_to_numbers(name: str, numbers: Array, files: int) -> str:
    """Return why a numeric column, which was read from so many files, is left out; or nothing if it stays."""
    sample = numbers[:: len(numbers) // _SAMPLE_CELLS + 1].astype(np.float64)
    sample = sample[~np.isnan(sample)]
    if len(sample) == 0 or (named_like_quantity(name) and not named_like_time(name)):
        return ""
    if _are_times(sample[sample != 0]):
        return f"{TIME}, written as a number"
    if _only_rises(sample, files) or _only_rises(-sample, files):
        return "it follows the order of the rows, as a row number or a time does"
    distinct = len(np.unique(sample))
    if named_like_identifier(name) and distinct >= max(FEWEST_VALUES, _LEAST_DISTINCT_SHARE * len(sample)):
        return IDENTIFIER
    return ""


def _are_times(numbers: Array) -> bool:
    if len(np.unique(numbers)) < 2:
        return False
    if all(compact_format(f"{number:.0f}") for number in numbers):
        return True
    least, greatest = np.quantile(numbers, [0.02, 0.98])
    for ticks_per_second in (1, 1e3, 1e6, 1e9):
        first, last = least / ticks_per_second, greatest / ticks_per_second
        if first > _EARLIEST and last < _LATEST and last - first < _LONGEST_CAPTURE:
            return True
    return False


def _only_rises(numbers: Array, files: int) -> bool:
    """Tell whether the numbers grow from row to row. Each file may start anew."""
    steps = np.diff(numbers)
    rises = np.count_nonzero(steps > 0)
    restarts = np.count_nonzero(steps < -_RESTART * np.ptp(numbers))
    return bool(rises >= max(FEWEST_VALUES, _NEARLY_ALL * np.count_nonzero(steps)) and restarts < files)
