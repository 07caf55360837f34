"""The units of a study."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness.engine.java import Learner
from harness.flows.table import Array, Flows
from harness.schemes.base import Scheme


def span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}~{last}"


class Split(NamedTuple):
    """Periods 1 to `cut` against the rest; or, where there are `folds`, cross-validation on all rows."""

    cut: int = 0
    periods: int = 0
    folds: int = 0

    @property
    def train(self) -> str:
        return "all" if self.folds else span(1, self.cut)

    @property
    def test(self) -> str:
        return f"{self.folds}-fold" if self.folds else span(self.cut + 1, self.periods)

    def rows(self, flows: Flows) -> tuple[Array, Array]:
        """The training rows and the test rows. Under cross-validation both are all rows."""
        if self.folds:
            return (np.arange(flows.about.rows),) * 2
        return np.flatnonzero(flows.period <= self.cut), np.flatnonzero(flows.period > self.cut)


def splits(periods: int, folds: int) -> list[Split]:
    """Cross-validation if there are `folds`, then the paper's rolling splits if there are several periods."""
    return [Split(folds=folds)] * bool(folds) + [Split(cut, periods) for cut in range(1, periods)]


@dataclass(frozen=True)
class Dataset:
    name: str
    paths: Sequence[Path]
    read: Callable[[], Flows]
    recipe: object  # all that decides how the files are read; its `repr` goes into the cache key
    folds: int = 0


@dataclass(frozen=True)
class Cell:
    dataset: str
    split: Split
    scheme: Scheme
    learner: Learner

    @property
    def name(self) -> str:
        """Unique, and safe in a file name."""
        learner = self.learner.classname.rpartition(".")[2]
        if self.learner.options:
            learner += "-" + hashlib.sha256(self.learner.name.encode()).hexdigest()[:6]
        return f"{self.data_name}-{learner}" if self.learner != Learner() else self.data_name

    @property
    def data_name(self) -> str:
        return re.sub(r"[:~]", "-", f"{self.dataset}_{self.split.train}_{self.scheme.name}")

    def __str__(self) -> str:
        learner = "" if self.learner == Learner() else f", {self.learner.name}"
        return f"{self.dataset}, {self.split.train} vs {self.split.test}, {self.scheme.name}{learner}"


class TreeView(NamedTuple):
    """A tree with its addresses either shown or hidden."""

    text: bytes  # as Weka prints it, gzipped
    excerpt: str
    outline: list[tuple[int, str]]  # lines, each with the index of its parent line or -1


@dataclass
class Outcome:
    """What a cell yields, or one training's part of that."""

    confusions: list[Array] = field(default_factory=list)  # one for each fold; the last column counts no answer
    majority_correct: int = 0
    measures: dict[str, int | None] = field(default_factory=dict)
    trees: dict[bool, TreeView] = field(default_factory=dict)  # by whether addresses are shown
    seconds: float = 0.0  # Weka's own training time
    java: str = ""
    failure: str = ""

    def __add__(self, other: "Outcome") -> "Outcome":
        return Outcome(
            self.confusions + other.confusions,
            self.majority_correct + other.majority_correct,
            self.measures | other.measures,
            self.trees | other.trees,
            self.seconds + other.seconds,
            self.java or other.java,
        )
