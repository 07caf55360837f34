"""What each scheme costs and what it hides: the summary, the recommendation and the paper's three claims."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from harness.defaults import PAPER_SCHEMES
from harness.flows.table import Array
from harness.results import metrics
from harness.results.stored import Provenance, StoredRun

_AVERAGED = ["accuracy", "macro_recall", "majority_accuracy", "majority_macro_recall"]
_AVERAGED += ["nodes", "nonempty_nodes", "depth", "named_addresses"]
_PAPERS_WORST_LOSS = 2.0  # points; the paper calls a loss of "at most 2%" not significant


class Claim(NamedTuple):
    finding: str  # holds, partly or fails
    evidence: str


@dataclass(frozen=True)
class Tradeoff:
    """The cells of one dataset under one classifier."""

    run: StoredRun
    name: str
    title: str
    source: Provenance
    cells: pd.DataFrame

    @cached_property
    def compared(self) -> pd.DataFrame:
        """The cells that schemes are compared on: the rolling splits if any, and only schemes that finished them."""
        rolling = self.cells[self.cells.train != "all"]
        cells = rolling if len(rolling) else self.cells
        return cells[~cells.scheme.isin(cells.scheme[cells.status != "done"])]

    @property
    def by_folds(self) -> bool:
        return bool((self.cells.train == "all").all())

    @cached_property
    def summary(self) -> dict[str, dict[str, float]]:
        """By scheme: means over the splits, but the worst exposure."""
        how: Any = dict.fromkeys(_AVERAGED, "mean") | {
            "smallest_group": "min",
            "lone_hosts": "max",
            "exempt_hosts": "max",
            "releasable": "min",
        }
        table: Any = self.compared.groupby("scheme", sort=False).agg(how).astype(float).to_dict("index")
        return dict(table)

    def matrices(self, scheme: str) -> Array:
        """A confusion matrix for each fold or split."""
        names = self.compared.cell[self.compared.scheme == scheme]
        return np.concatenate([self.run.cells[name].matrices(len(self.source.summary.classes)) for name in names])

    def differences(self) -> dict[str, list[float]]:
        """By scheme: accuracy minus that of `original`, for each fold or split."""
        if "original" not in self.summary:
            return {}
        accuracy = {scheme: np.array(list(map(metrics.accuracy, self.matrices(scheme)))) for scheme in self.summary}
        return {
            scheme: (mine - accuracy["original"]).tolist() for scheme, mine in accuracy.items() if scheme != "original"
        }

    def hides(self, scheme: str) -> bool:
        """Tell whether a scheme meets the guarantee in every split."""
        smallest_group = self.summary[scheme]["smallest_group"]
        # There is no group at all where the address columns are dropped, have one value, or hold only exempt hosts.
        large_enough = math.isnan(smallest_group) or smallest_group >= self.run.min_hosts
        return large_enough and bool(self.summary[scheme]["releasable"])

    def losses(self, scheme: str) -> list[float]:
        return [self.summary["original"][name] - self.summary[scheme][name] for name in ("accuracy", "macro_recall")]

    @cached_property
    def recommended(self) -> str | None:
        def rank(scheme: str) -> tuple[float, float]:
            """The smallest tree; among equals, or where the learner has none, the largest groups."""
            nodes, group = self.summary[scheme]["nodes"], self.summary[scheme]["smallest_group"]
            return 0 if math.isnan(nodes) else nodes, -math.inf if math.isnan(group) else -group

        if "original" not in self.summary:
            return None
        fit = [s for s in self.summary if self.hides(s) and max(self.losses(s)) <= self.run.tolerance + 1e-9]
        return min(fit, key=rank, default=None)

    def recommendation(self) -> str:
        hosts, tolerance, best = self.run.min_hosts, f"{self.run.tolerance:g}", self.recommended
        if "original" not in self.summary:
            return "No recommendation: schemes are judged against original, which did not run or did not finish."
        if not best:
            sentence = (
                f"No scheme qualifies: none keeps {hosts} or more hosts and {self.run.min_addresses:,} or more "
                "addresses behind every value and loses at most "
                f"{tolerance} points of accuracy and of macro recall"
            )
            nearest = min(filter(self.hides, self.summary), key=lambda s: max(self.losses(s)), default=None)
            return sentence + (f"; the nearest is {nearest}, where {self._cost(nearest)}." if nearest else ".")
        group = self.summary[best]["smallest_group"]
        if best == "drop":
            hiding = "the detector needs no addresses at all"
        elif math.isnan(group):
            hiding = "apart from any exempt hosts, each address column is one value"
        else:
            hiding = f"every value stands for {group:,.0f} or more hosts"
        return f"Use {best}: {hiding}; {self._cost(best)}."

    def _cost(self, scheme: str) -> str:
        accuracy, recall = (f"{-loss:+z.2f}" for loss in self.losses(scheme))
        nodes, before = self.summary[scheme]["nodes"], self.summary["original"]["nodes"]
        size = "" if math.isnan(nodes) else f", with {nodes:,.0f} nodes instead of {before:,.0f}"
        return f"accuracy moves by {accuracy} points and macro recall by {recall}{size}"

    def claims(self) -> list[Claim]:
        """Smaller trees, accuracy kept and addresses hidden, each judged on every truncated cell."""
        original = self.compared[self.compared.scheme == "original"]
        cells = self.compared[self.compared.scheme.isin(PAPER_SCHEMES[1:])].merge(
            original, on="train", suffixes=("", "_0")
        )
        if cells.empty:
            return [Claim("not run", "it needs original and a truncation")] * 3
        size, change = 100 * (cells.nodes / cells.nodes_0 - 1), cells.accuracy - cells.accuracy_0

        def claim(holds: "pd.Series[bool]", evidence: str) -> Claim:
            finding = "holds" if holds.all() else "partly" if holds.any() else "fails"
            return Claim(finding, f"true in {holds.sum()} of {len(holds)} cells; {evidence}")

        return [
            claim(size < 0, f"nodes change by {size.min():+z.1f}% to {size.max():+z.1f}%"),
            claim(
                change >= -_PAPERS_WORST_LOSS, f"accuracy moves by {change.min():+z.2f} to {change.max():+z.2f} points"
            ),
            claim(cells.lone_hosts == 0, f"hosts alone behind a prefix: up to {cells.lone_hosts.max():,}"),
        ]


def all_tradeoffs(run: StoredRun) -> list[Tradeoff]:
    found, classifiers = [], list(run.results.classifier.unique())
    for (dataset, classifier), cells in run.results.groupby(["dataset", "classifier"], sort=False):
        source, position = run.inputs[str(dataset)], classifiers.index(classifier)
        title = source.title if classifiers == ["J48"] else f"{source.title}, {classifier}"
        found.append(Tradeoff(run, f"{dataset}-{position + 1}" if position else str(dataset), title, source, cells))
    return found
