"""The paper's test of difference, and our test of equivalence."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_FEWEST_SPLITS = 3


class Wilcoxon(NamedTuple):
    z: float
    w: float
    result: float  # 1 if significant at the 0.05 level, else 0


def wilcoxon(differences: Sequence[float]) -> Wilcoxon:
    """Two-sided, zero differences dropped, normal approximation without continuity correction."""
    from scipy import stats  # slow to import, and a run served from the cache has no use for it

    rounded = np.round(differences, 8)  # so that equal differences tie
    if np.isnan(rounded).any():
        return Wilcoxon(math.nan, math.nan, math.nan)
    if not rounded.any():
        return Wilcoxon(0, 0, 0)
    test = stats.wilcoxon(rounded, zero_method="wilcox", correction=False, method="asymptotic")
    return Wilcoxon(float(test.zstatistic), float(test.statistic), float(test.pvalue < 0.05))


class Interval(NamedTuple):
    mean: float
    low: float = math.nan
    high: float = math.nan

    def reading(self, tolerance: float) -> str:
        if math.isnan(self.low):
            return "too few splits to tell"
        if self.low >= -tolerance:
            return "equivalent" if self.high <= tolerance else "no worse"
        return "worse" if self.high < -tolerance else "undecided"


def interval(differences: Sequence[float], folds: bool) -> Interval:
    """A 95 % interval for the mean difference, widened for the overlap between training sets.

    Nadeau and Bengio's correction adds the ratio of test to training rows to 1/n. That is 1/(n - 1) for n folds,
    and 1 for rolling splits, which test on as many periods in all as they train on.
    """
    from scipy import stats

    n, mean = len(differences), float(np.mean(differences))
    if n < _FEWEST_SPLITS:
        return Interval(mean)
    variance = (1 / n + (1 / (n - 1) if folds else 1)) * np.var(differences, ddof=1)
    margin = float(stats.t.ppf(0.975, n - 1) * math.sqrt(variance))
    return Interval(mean, mean - margin, mean + margin)
