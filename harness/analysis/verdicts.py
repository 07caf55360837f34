"""Our numbers against the published ones."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from harness.analysis import numbers
from harness.analysis.numbers import COUNTS, Key, Published, compute, inputs, our_primaries
from harness.results.stored import StoredRun

_FLOAT_ERROR = 1e-12  # so that a gap of exactly the margin is within it


class Verdict(StrEnum):
    """How one of our numbers compares with the paper's. The members go from best to worst."""

    EXACT = "exact"  # equal in every printed digit
    CLOSE = "close"
    DIFFERS = "differs"
    NOT_COMPARABLE = "not comparable"  # computed, but on other data than the paper's
    NOT_RUN = "not run"


class Comparison(NamedTuple):
    """A published number beside ours."""

    number: Published
    ours: float  # NaN if it was not run
    verdict: Verdict
    reason: str = ""  # why it was not run, or is not comparable


Comparisons = Mapping[Key, Comparison]


def compare(run: StoredRun) -> dict[Key, Comparison]:
    """Compare every published number with that of a run."""
    ours = our_primaries(run.results)
    incomparable = {name: provenance.incomparable for name, provenance in run.inputs.items()}
    return {key: compare_number(number, ours, run.not_run, incomparable) for key, number in numbers.published().items()}


def compare_number(
    number: Published, ours: Mapping[Key, float], not_run: Mapping[str, str], incomparable: Mapping[str, str]
) -> Comparison:
    """Compare one published number with ours.

    A derived number takes the worst verdict of its inputs, so the paper's own slips never count against a run.

    Parameters
    ----------
    number
        The published number, primary or derived.
    ours
        Our primary numbers.
    not_run
        By dataset, why it was not run.
    incomparable
        By dataset, why its results cannot be set against the paper's. The text is empty or absent if they can.
    """
    of_inputs = [_compare_primary(key, ours, not_run, incomparable) for key in inputs(number.key)]
    best_to_worst = list(Verdict)
    worst = max(of_inputs, key=lambda comparison: best_to_worst.index(comparison.verdict))
    return Comparison(number, compute(number.key, ours), worst.verdict, worst.reason)


def judge(number: Published, ours: float) -> Verdict:
    """Give the verdict on a primary number that was run on comparable data."""
    if f"{ours:.{number.decimals}f}" == number.printed:
        return Verdict.EXACT
    if abs(ours - number.value) <= _margin(number):
        return Verdict.CLOSE
    return Verdict.DIFFERS


def all_exact(comparisons: Comparisons, selected: list[str]) -> bool:
    """Tell whether something was compared and every number of the selected datasets is exact, as `--strict` asks."""
    verdicts = set()
    for key, comparison in comparisons.items():
        if all(part.dataset in selected for part in inputs(key)):
            verdicts.add(comparison.verdict)
    return verdicts == {Verdict.EXACT}


def _compare_primary(
    key: Key, ours: Mapping[Key, float], not_run: Mapping[str, str], incomparable: Mapping[str, str]
) -> Comparison:
    number = numbers.published()[key]
    value = compute(key, ours)
    if key not in ours:
        reason = not_run.get(key.dataset, "The cell failed, or its scheme was not chosen.")
        return Comparison(number, value, Verdict.NOT_RUN, reason)
    if incomparable.get(key.dataset):
        return Comparison(number, value, Verdict.NOT_COMPARABLE, incomparable[key.dataset])
    return Comparison(number, value, judge(number, value))


def _margin(number: Published) -> float:
    """Return how far from a primary number ours may lie, and still be close."""
    measure = number.key.measure
    if measure in COUNTS:
        return number.value / 100
    whole = 100 if measure == "accuracy" else 1  # accuracy is a percentage, and the rates are shares
    error = number.value if measure in ("fpr", "fnr") else whole - number.value
    # At most 0.05 points. Near 100 % that could double the error, so it is also at most a twentieth of the error.
    return min(0.0005 * whole, 0.05 * error) + _FLOAT_ERROR
