"""The two ways of dividing rows into training and test rows, and how results name them."""

from dataclasses import dataclass

import numpy as np

from harness.flows.table import Array, FlowTable

ALL_ROWS = "all"  # the name of cross-validation's training set


@dataclass(frozen=True)
class CrossValidation:
    """Weka's stratified cross-validation on all rows."""

    folds: int
    seed: int = 1  # Weka's default

    @property
    def train(self) -> str:
        """The name of the training set."""
        return ALL_ROWS

    @property
    def test(self) -> str:
        """The name of the test set, such as `10-fold`."""
        return f"{self.folds}-fold"

    def rows(self, flows: FlowTable) -> tuple[Array, Array]:
        """Return the training rows and the test rows, which are both all rows."""
        rows = np.arange(flows.summary.rows)
        return rows, rows


@dataclass(frozen=True)
class RollingSplit:
    """The periods from 1 to `last_trained` against all later ones. A period is a week, a day, an hour or a file."""

    last_trained: int
    periods: int

    @property
    def train(self) -> str:
        """The name of the training set, such as `1~3`."""
        return _span(1, self.last_trained)

    @property
    def test(self) -> str:
        """The name of the test set, such as `4~7`."""
        return _span(self.last_trained + 1, self.periods)

    def rows(self, flows: FlowTable) -> tuple[Array, Array]:
        """Return the training rows and the test rows."""
        is_trained = flows.period <= self.last_trained
        return np.flatnonzero(is_trained), np.flatnonzero(~is_trained)


Split = CrossValidation | RollingSplit


def _span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}~{last}"


def all_splits(periods: int, cross_validation: CrossValidation | None) -> list[Split]:
    """List the cross-validation, if there is one, and then the paper's rolling splits over the periods."""
    splits: list[Split] = [cross_validation] if cross_validation else []
    splits += [RollingSplit(last_trained, periods) for last_trained in range(1, periods)]
    return splits


def parse_split(train: str, test: str) -> Split:
    """Return the split that results name by its training and test sets. Raises ValueError if they name none."""
    if train == ALL_ROWS:
        return CrossValidation(int(test.removesuffix("-fold")))
    return RollingSplit(int(train.split("~")[-1]), int(test.split("~")[-1]))
