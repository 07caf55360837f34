"""What each scheme costs in detection and what it hides, for one dataset under one classifier."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from harness.analysis.numbers import ORIGINAL
from harness.flows.table import Array
from harness.results import metrics
from harness.results.splits import CrossValidation, Split, parse_split
from harness.results.stored import Provenance, StoredRun

MEASURES = ("accuracy", "macro_recall")  # of detection, by which schemes are judged
# How a scheme's splits become one number for each measure. Exposure is that of the worst split.
_OVER_SPLITS: dict[str, Any] = {
    "accuracy": "mean",
    "macro_recall": "mean",
    "majority_accuracy": "mean",
    "majority_macro_recall": "mean",
    "nodes": "mean",
    "nonempty_nodes": "mean",
    "depth": "mean",
    "named_addresses": "mean",
    "smallest_group": "min",
    "lone_hosts": "max",
    "exempt_hosts": "max",
    "releasable": "min",
    "disclosed": "mean",
    "portable": "min",
}


@dataclass(frozen=True)
class Tradeoff:
    """The cells of one dataset under one classifier, in which the schemes can be set against each other."""

    run: StoredRun
    name: str  # unique in the run; it goes into the names of files
    title: str
    dataset: str
    classifier: str
    provenance: Provenance
    cells: pd.DataFrame  # its rows of `run.results`

    @cached_property
    def splits(self) -> list[Split]:
        """Its splits, each once, in the order of the results."""
        names = self.cells[["train", "test"]].drop_duplicates()
        return [parse_split(train, test) for train, test in names.to_numpy()]

    @property
    def schemes(self) -> list[str]:
        """Its schemes, finished or not, in the order of the results."""
        return list(self.cells.scheme.unique())

    @property
    def by_folds(self) -> bool:
        """Whether the schemes are compared on the folds of a cross-validation, for lack of rolling splits."""
        return all(isinstance(split, CrossValidation) for split in self.splits)

    @cached_property
    def compared(self) -> pd.DataFrame:
        """The cells that schemes are compared on: the rolling splits if any, and only schemes that finished them."""
        cells = self.cells
        if not self.by_folds:
            rolling = [split.train for split in self.splits if not isinstance(split, CrossValidation)]
            cells = cells[cells.train.isin(rolling)]
        unfinished = cells.scheme[cells.status != "done"]
        return cells[~cells.scheme.isin(unfinished)]

    @cached_property
    def by_scheme(self) -> dict[str, dict[str, float]]:
        """The measures of each scheme that finished: the mean over the splits, but the worst exposure."""
        table = self.compared.groupby("scheme", sort=False).agg(_OVER_SPLITS).astype(float)
        measures: Any = table.to_dict("index")
        return dict(measures)

    @property
    def has_trees(self) -> bool:
        """Whether the classifier builds a single tree, so that its nodes can be counted."""
        return not math.isnan(self._of_any_scheme("nodes"))

    @property
    def _fullest_split(self) -> Split:
        return next((split for split in self.splits if isinstance(split, CrossValidation)), self.splits[-1])

    @property
    def fullest_training(self) -> str:
        """The largest training set, in words."""
        split = self._fullest_split
        if isinstance(split, CrossValidation):
            return "trained on all rows"
        return f"trained on part{'s' if split.last_trained > 1 else ''} {split.train} of {split.periods}"

    def cell(self, scheme: str, split: Split) -> str:
        """Return the name of a scheme's cell on one split, or nothing if it has none."""
        names = self.cells.cell[(self.cells.scheme == scheme) & (self.cells.train == split.train)]
        return str(next(iter(names), ""))

    def fullest_cell(self, scheme: str) -> str:
        """Return the name of a scheme's cell with the largest training set, or nothing if it has none."""
        return self.cell(scheme, self._fullest_split)

    def majority(self, measure: str) -> float:
        """Return the `accuracy` or `macro_recall` of a detector that always gives the commonest class."""
        return self._of_any_scheme(f"majority_{measure}")

    def confusions(self, scheme: str) -> list[metrics.Entries]:
        """Return a scheme's confusion matrix for each fold or split, as it is stored."""
        names = self.compared.cell[self.compared.scheme == scheme]
        return [entries for name in names for entries in self.run.cells[name].confusions]

    def pooled(self, scheme: str) -> Array:
        """Return a scheme's confusion matrices added up."""
        return self.matrix(self.confusions(scheme))

    def matrix(self, parts: Sequence[metrics.Entries]) -> Array:
        """Add some stored confusion matrices of this dataset up."""
        return metrics.total_matrix(parts, len(self.provenance.summary.classes))

    def differences(self) -> dict[str, list[float]]:
        """Return, for each other scheme, its accuracy minus that of `original` in each fold or split."""
        if ORIGINAL not in self.by_scheme:
            return {}
        original = self._accuracies(ORIGINAL)
        others = [scheme for scheme in self.by_scheme if scheme != ORIGINAL]
        return {scheme: (self._accuracies(scheme) - original).tolist() for scheme in others}

    def hides(self, scheme: str) -> bool:
        """Tell whether a scheme meets the guarantee in every split."""
        smallest_group = self.by_scheme[scheme]["smallest_group"]
        # There is no group at all where the address columns are dropped, have one value, or hold only exempt hosts.
        large_enough = math.isnan(smallest_group) or smallest_group >= self.run.min_hosts
        return large_enough and bool(self.by_scheme[scheme]["releasable"])

    def loss(self, scheme: str, measure: str) -> float:
        """Return how much lower a measure is under a scheme than under `original`."""
        return self.by_scheme[ORIGINAL][measure] - self.by_scheme[scheme][measure]

    def _accuracies(self, scheme: str) -> Array:
        return np.array([metrics.accuracy(self.matrix([part])) for part in self.confusions(scheme)])

    def _of_any_scheme(self, measure: str) -> float:
        """Return a measure of the first scheme, for a question that every scheme answers alike."""
        first = next(iter(self.by_scheme.values()))
        return first[measure]


def all_tradeoffs(run: StoredRun) -> list[Tradeoff]:
    """Divide a run into one trade-off for each dataset and classifier."""
    classifiers = list(run.results.classifier.unique())
    tradeoffs = []
    for _, cells in run.results.groupby(["dataset", "classifier"], sort=False):
        dataset, classifier = cells.dataset.iloc[0], cells.classifier.iloc[0]
        provenance = run.inputs[dataset]
        # A classifier's options do not fit into a file's name, so those after the first get a number.
        position = classifiers.index(classifier) + 1
        name = dataset if position == 1 else f"{dataset}-{position}"
        title = provenance.title if classifiers == ["J48"] else f"{provenance.title}, {classifier}"
        tradeoffs.append(Tradeoff(run, name, title, dataset, classifier, provenance, cells))
    return tradeoffs


def with_results(tradeoffs: list[Tradeoff]) -> list[Tradeoff]:
    """Keep the trade-offs in which at least one scheme finished."""
    return [tradeoff for tradeoff in tradeoffs if tradeoff.by_scheme]
