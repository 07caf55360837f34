"""Our numbers against the published ones, and the paper against itself."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from harness.analysis.numbers import (
    COUNTS,
    PRIMARY,
    Key,
    Published,
    compute,
    inputs,
    our_primaries,
    published,
    published_primaries,
    spell,
)
from harness.results.stored import StoredRun

VERDICTS = ("exact", "close", "differs", "not comparable", "not run")  # from best to worst


class Comparison(NamedTuple):
    number: Published
    ours: float
    verdict: str
    reason: str = ""


def judge(number: Published, ours: float) -> str:
    """The verdict on a primary number."""
    if f"{ours:.{number.decimals}f}" == number.printed:
        return "exact"
    gap, measure = abs(ours - number.value), number.key.measure
    if measure in COUNTS:
        return "close" if gap <= number.value / 100 else "differs"
    whole = 100 if measure == "accuracy" else 1
    error = number.value if measure in ("fpr", "fnr") else whole - number.value
    return "close" if gap <= min(0.0005 * whole, 0.05 * error) + 1e-12 else "differs"


def compare_number(
    number: Published, ours: Mapping[Key, float], not_run: Mapping[str, str], incomparable: Mapping[str, str]
) -> Comparison:
    """A derived number takes the worst verdict of its inputs, so the paper's own slips never count against a run."""

    def verdict(key: Key) -> tuple[str, str]:
        if key not in ours:
            return "not run", not_run.get(key.dataset, "The cell failed, or its scheme was not chosen.")
        if reason := incomparable.get(key.dataset):
            return "not comparable", reason
        return judge(published()[key], ours[key]), ""

    worst = max(map(verdict, inputs(number.key)), key=lambda found: VERDICTS.index(found[0]))
    return Comparison(number, compute(number.key, ours), *worst)


def compare(run: StoredRun) -> dict[Key, Comparison]:
    ours = our_primaries(run.results)
    incomparable = {name: source.incomparable for name, source in run.inputs.items()}
    return {key: compare_number(number, ours, run.not_run, incomparable) for key, number in published().items()}


def all_exact(comparisons: Mapping[Key, Comparison], selected: list[str]) -> bool:
    """What `--strict` asks: something was compared, and every number of the selected datasets is exact."""
    chosen = [c.verdict for key, c in comparisons.items() if all(part.dataset in selected for part in inputs(key))]
    return set(chosen) == {"exact"}


class Disagreement(NamedTuple):
    number: Published
    recomputed: str
    kind: str  # rounding or misprint


def audit_paper() -> tuple[int, list[Disagreement]]:
    """How many derived numbers were recomputed from the paper's primary ones, and those that came out otherwise."""
    primaries, found = published_primaries(), []
    derived = [number for key, number in published().items() if key.measure not in PRIMARY]
    for number in derived:
        value = compute(number.key, primaries)
        if not math.isclose(round(value, number.decimals), number.value, abs_tol=1e-9):
            # Two accuracies, each rounded, can put their difference off by one in the last digit.
            within_rounding = number.decimals and abs(value - number.value) < 1.5 * 10**-number.decimals
            found.append(Disagreement(number, spell(number.key, value), "rounding" if within_rounding else "misprint"))
    return len(derived), found
