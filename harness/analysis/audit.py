"""The paper against itself: its derived numbers, recomputed from its primary ones."""

import math
from enum import StrEnum
from typing import NamedTuple

from harness.analysis import numbers
from harness.analysis.numbers import PRIMARY, Published, compute, published_primaries, spell


class Slip(StrEnum):
    """Why a printed number is not the recomputed one."""

    ROUNDING = "rounding"
    MISPRINT = "misprint"


class Disagreement(NamedTuple):
    """A derived number that does not follow from the paper's primary ones."""

    number: Published
    recomputed: str
    kind: Slip


class Audit(NamedTuple):
    """How many derived numbers were recomputed, and those that came out otherwise."""

    checked: int
    disagreements: list[Disagreement]


def audit_paper() -> Audit:
    """Recompute each of the paper's derived numbers, and collect those that disagree with what it prints."""
    primaries = published_primaries()
    derived = [number for number in numbers.published().values() if number.key.measure not in PRIMARY]
    disagreements = []
    for number in derived:
        value = compute(number.key, primaries)
        if not math.isclose(round(value, number.decimals), number.value, abs_tol=1e-9):
            disagreements.append(Disagreement(number, spell(number.key.measure, value), _kind_of_slip(number, value)))
    return Audit(len(derived), disagreements)


def _kind_of_slip(number: Published, recomputed: float) -> Slip:
    # Two accuracies, each rounded, can put their difference off by one in the last digit. Counts are never rounded.
    last_digit = 10**-number.decimals
    if number.decimals > 0 and abs(recomputed - number.value) < 1.5 * last_digit:
        return Slip.ROUNDING
    return Slip.MISPRINT
