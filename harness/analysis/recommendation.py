"""Which scheme to use: of those that hide enough and detect as well as the best, the one that discloses least."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from harness.analysis.baseline import detects
from harness.analysis.tradeoff import MEASURES, Tradeoff

_FLOAT_ERROR = 1e-9  # so that a loss of exactly the tolerance is within it


class Standing(StrEnum):
    """How a scheme came out. The values are those of `results.csv`."""

    RECOMMENDED = "recommended"
    QUALIFYING = "qualifying"
    NEITHER = "neither"


@dataclass(frozen=True)
class Recommendation:
    """The rule, applied to one trade-off. With `portable_only`, schemes that name networks take no part."""

    tradeoff: Tradeoff
    portable_only: bool = False

    @cached_property
    def candidates(self) -> list[str]:
        """The schemes that finished and meet the guarantee."""
        return [
            scheme
            for scheme, measures in self.tradeoff.by_scheme.items()
            if self.tradeoff.hides(scheme) and (measures["portable"] or not self.portable_only)
        ]

    @cached_property
    def detecting(self) -> list[str]:
        """The candidates that clearly beat always giving the commonest class."""
        return [scheme for scheme in self.candidates if detects(self.tradeoff, scheme)]

    @cached_property
    def qualifying(self) -> list[str]:
        """Those of them within the tolerance of the best, or else the one that comes nearest, the winner first."""
        shortfalls = {scheme: max(self.behind(scheme, measure) for measure in MEASURES) for scheme in self.detecting}
        # Where one scheme is far the best in accuracy and another in macro recall, none is within the tolerance.
        allowed = max(self.tradeoff.run.tolerance, min(shortfalls.values(), default=0)) + _FLOAT_ERROR
        return sorted((scheme for scheme in self.detecting if shortfalls[scheme] <= allowed), key=self._rank)

    @property
    def winner(self) -> str | None:
        """The scheme to use, if there is one."""
        return self.qualifying[0] if self.qualifying else None

    @property
    def nearest(self) -> str | None:
        """The candidate, or else the scheme, with the highest macro recall. It is shown where there is no winner."""
        schemes = self.candidates or list(self.tradeoff.by_scheme)
        return best_of(self.tradeoff, schemes, "macro_recall") if schemes else None

    def best(self, measure: str) -> str:
        """Return the detecting candidate with the highest `accuracy` or `macro_recall`."""
        return best_of(self.tradeoff, self.detecting, measure)

    def behind(self, scheme: str, measure: str) -> float:
        """Return by how many points a scheme trails the best candidate in one measure."""
        return self.tradeoff.by_scheme[self.best(measure)][measure] - self.tradeoff.by_scheme[scheme][measure]

    def standing(self, scheme: str) -> Standing:
        """Return how a scheme came out."""
        if scheme == self.winner:
            return Standing.RECOMMENDED
        return Standing.QUALIFYING if scheme in self.qualifying else Standing.NEITHER

    def splits_within_tolerance(self, scheme: str) -> int:
        """Count the splits in which a scheme is within the tolerance of that split's best candidate."""
        cells = self.tradeoff.compared
        measures = cells[cells.scheme.isin(self.detecting)].set_index(["scheme", "train"])[list(MEASURES)]
        behind = measures.groupby("train").max() - measures.loc[scheme]
        return int((behind.max(axis=1) <= self.tradeoff.run.tolerance + _FLOAT_ERROR).sum())

    def _rank(self, scheme: str) -> tuple[float, ...]:
        """Return a key that sorts by what is disclosed, then by size, and among equals puts the plainest first."""
        measures = self.tradeoff.by_scheme[scheme]
        nodes = 0 if math.isnan(measures["nodes"]) else measures["nodes"]  # the classifier may build no tree
        return measures["disclosed"], nodes, -measures["portable"], scheme != "drop", -measures["macro_recall"]


def best_of(tradeoff: Tradeoff, schemes: Sequence[str], measure: str) -> str:
    """Return the one of some schemes that is highest in a measure."""
    return max(schemes, key=lambda scheme: tradeoff.by_scheme[scheme][measure])
