"""Sparing J48 a scan of all training rows at each numeric split, with the same result.

J48 finds a midpoint m between two values, and then scans for the greatest training value t at or below it, which
becomes the threshold. With `-doNotMakeSplitPointActualValue` it keeps m. No training value lies above t and at or below
m, so every training row takes the same branch, and the tree has the same shape and counts. A test value x is at or
below t just if the least training value at or above x is at or below m, so raising x to that gives the same answers.
"""

from collections.abc import Mapping

import numpy as np

from harness.engine.learner import Learner
from harness.flows.table import Array, Column

OPTION = "-doNotMakeSplitPointActualValue"
# -B prints its thresholds in another way, and -R sets training rows aside.
_OTHER_WAYS = {OPTION, "-B", "-R"}
_LARGEST_VALUE = 1e300  # the sum of two such values is still finite
_LARGEST_EXACTLY_PRINTED = 2**49


class TrainingValues:
    """The distinct values of each numeric column in the training rows, in ascending order."""

    def __init__(self, columns: Mapping[str, Column], rows: Array) -> None:
        self._columns, self._rows = columns, rows
        self._sorted: dict[str, Array] = {}

    def _of(self, name: str) -> Array:
        if name not in self._sorted:
            values = np.unique(self._columns[name].data[self._rows]).astype(np.float64)
            self._sorted[name] = values[~np.isnan(values)]
        return self._sorted[name]

    def are_whole(self, name: str) -> bool:
        """Tell whether a column has whole numbers only, whose midpoints Weka prints without rounding."""
        values = self._of(name)
        return bool(((values == np.floor(values)) & (np.abs(values) <= _LARGEST_EXACTLY_PRINTED)).all())

    def threshold(self, name: str, midpoint: float) -> float:
        """Return the greatest training value at or below a midpoint."""
        values = self._of(name)
        return float(values[np.searchsorted(values, midpoint, side="right") - 1])

    def raised(self, columns: Mapping[str, Column], rows: Array) -> dict[str, Column]:
        """Return some rows with each number raised to the least training value at or above it, if there is one."""
        raised = {name: column.take(rows) for name, column in columns.items()}
        for name, column in raised.items():
            if column.values is None:
                values, numbers = self._of(name), column.data.astype(np.float64)
                following = np.searchsorted(values, numbers)  # a missing number sorts after all
                has_one = following < len(values)
                numbers[has_one] = values[following[has_one]]
                raised[name] = Column(numbers)
        return raised


def can_keep_midpoints(learner: Learner, columns: Mapping[str, Column]) -> bool:
    """Tell whether the argument above holds for this learner and table, and gives the very same text."""
    if not learner.is_j48 or not _OTHER_WAYS.isdisjoint(learner.options):
        return False
    for column in columns.values():
        if column.values is None:
            has_negative_zero = (column.data[np.signbit(column.data)] == 0).any()  # Weka would print it as -0
            if has_negative_zero or float(np.fmax.reduce(np.abs(column.data), initial=0)) > _LARGEST_VALUE:
                return False
    return True
