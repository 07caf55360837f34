"""The paper's test of difference, and our tests of equivalence and of chance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harness.flows.table import Array

_FEWEST_SPLITS = 3
_SIGNIFICANCE_LEVEL = 0.05
_CHANCE_LEVEL = 0.01


class Wilcoxon(NamedTuple):
    """The outcome of a Wilcoxon signed-rank test, as the paper's Table 9 gives it."""

    z: float
    w: float
    result: float  # 1 if significant at the 0.05 level, else 0


def wilcoxon(differences: Sequence[float]) -> Wilcoxon:
    """Test whether paired differences lean away from zero, as the paper does.

    The test is two-sided, drops the differences that are zero, and uses the normal approximation without a
    correction for continuity.
    """
    from scipy import stats  # slow to import, and a run served from the cache has no use for it

    rounded = np.round(differences, 8)  # so that equal differences tie
    if np.isnan(rounded).any():
        return Wilcoxon(z=math.nan, w=math.nan, result=math.nan)
    if (rounded == 0).all():
        return Wilcoxon(z=0, w=0, result=0)
    test = stats.wilcoxon(rounded, zero_method="wilcox", correction=False, method="asymptotic")
    return Wilcoxon(z=float(test.zstatistic), w=float(test.statistic), result=float(test.pvalue < _SIGNIFICANCE_LEVEL))


def are_associated(confusion: Array) -> bool:
    """Tell whether the answers in a confusion matrix depend on the true class, by a chi-squared test at 1 %."""
    from scipy import stats  # slow to import

    filled = confusion[confusion.any(axis=1)][:, confusion.any(axis=0)]
    return bool(stats.chi2_contingency(filled).pvalue < _CHANCE_LEVEL)


class Interval(NamedTuple):
    """A mean difference with its 95 % confidence interval. The bounds are NaN if there were too few splits."""

    mean: float
    low: float = math.nan
    high: float = math.nan

    def reading(self, tolerance: float) -> str:
        """Say in words where the interval lies, if differences of up to `tolerance` do not matter."""
        if math.isnan(self.low):
            return "too few splits to tell"
        if self.low >= -tolerance and self.high <= tolerance:
            return "equivalent"
        if self.low >= -tolerance:
            return "no worse"
        if self.high < -tolerance:
            return "worse"
        return "undecided"


def interval(differences: Sequence[float], folds: bool) -> Interval:
    """Estimate the mean difference, with a 95 % interval that is widened for the overlap between training sets.

    Parameters
    ----------
    differences
        One difference for each fold or split.
    folds
        Whether they come from the folds of a cross-validation, and not from rolling splits.

    Notes
    -----
    Nadeau and Bengio's correction adds the ratio of test to training rows to 1/n. That is 1/(n - 1) for n folds,
    and 1 for rolling splits, which test on as many periods in all as they train on.
    """
    from scipy import stats  # slow to import

    n = len(differences)
    mean = float(np.mean(differences))
    if n < _FEWEST_SPLITS:
        return Interval(mean)
    test_to_training = 1 / (n - 1) if folds else 1
    variance = (1 / n + test_to_training) * np.var(differences, ddof=1)
    margin = float(stats.t.ppf(0.975, df=n - 1) * math.sqrt(variance))
    return Interval(mean, mean - margin, mean + margin)
