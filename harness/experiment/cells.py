"""The units of an experiment: its input, its cells, and what a cell yields."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from harness.engine.learner import Learner
from harness.flows.table import FlowTable, TableSummary
from harness.privacy.placeholders import Secrets
from harness.results.metrics import Entries
from harness.results.splits import CrossValidation, Split
from harness.schemes.base import Scheme

# Called in the worker with a model that is wanted for itself: the `Model`, its `FlowTable`, the `Prepared` columns and
# the training rows.
Keeper = Callable[..., None]


def file_stem(*parts: str) -> str:
    """Join names into one that is safe as a file's, such as `darpa98_1-3_truncate-16`."""
    return re.sub(r"[^\w.-]", "-", "_".join(parts))


@dataclass(frozen=True)
class Declaration:
    """Which nominal values Weka is told of, and in what order. Both can change a tree."""

    from_all_rows: bool = False  # or else only from the training rows
    sort: bool = False  # or else in the order of the files


@dataclass(frozen=True)
class Input:
    """Files and the way to read them. They are read only if the cache lacks something."""

    name: str  # of a dataset, or `traffic` for the user's own logs
    paths: Sequence[Path]
    read: Callable[[], FlowTable]
    how_read: object  # all that decides what `read` makes of the files; its `repr` goes into the cache key
    cross_validation: CrossValidation | None  # rolling splits come with several periods, and need no setting
    declaration: Declaration = field(default_factory=Declaration)
    is_public: bool = False  # a published dataset, whose trees need no placeholders

    def declaration_for(self, split: Split) -> Declaration:
        """Return how values are declared in one split. Cross-validation has one file, and so declares all."""
        return replace(self.declaration, from_all_rows=True) if isinstance(split, CrossValidation) else self.declaration


@dataclass(frozen=True)
class Cell:
    """One learner, under one scheme, on one split of one input. It is one row of the results."""

    input_name: str
    split: Split
    scheme: Scheme
    learner: Learner
    declaration: Declaration

    @property
    def data_name(self) -> str:
        """A file name for the cell's rows, which are the same for every learner."""
        return file_stem(self.input_name, self.split.train, self.scheme.name)

    @property
    def name(self) -> str:
        """A file name that no other cell has."""
        if self.learner == Learner():
            return self.data_name
        name = f"{self.data_name}-{self.learner.short_name}"
        if self.learner.options:
            name += "-" + hashlib.sha256(self.learner.name.encode()).hexdigest()[:6]
        return name

    def __str__(self) -> str:
        learner = "" if self.learner == Learner() else f", {self.learner.name}"
        return f"{self.input_name}, {self.split.train} vs {self.split.test}, {self.scheme.name}{learner}"


class TreeView(NamedTuple):
    """A tree in three lengths, with either its real names or placeholders."""

    text: bytes  # as Weka prints it, gzipped
    excerpt: str  # a few lines
    outline: list[tuple[int, str]]  # the busiest lines, each with the index of its parent line or -1


@dataclass
class Outcome:
    """What a cell yields. Each of its trainings yields a part, and the parts add up."""

    confusions: list[Entries] = field(default_factory=list)  # for each fold, or one for a rolling split
    majority_correct: int = 0  # the test rows of the commonest training class
    measures: dict[str, int | None] = field(default_factory=dict)  # of the tree and of the address values
    tree: TreeView | None = None
    tree_with_placeholders: TreeView | None = None
    seconds: float = 0.0  # Weka's own training time
    java: str = ""  # its version
    failure: str = ""  # the cause and the remedy, if the cell failed
    stock_check: str = ""  # with --verify: `verified`, or else why not

    def __add__(self, other: "Outcome") -> "Outcome":
        return Outcome(
            confusions=self.confusions + other.confusions,
            majority_correct=self.majority_correct + other.majority_correct,
            measures=self.measures | other.measures,
            tree=self.tree or other.tree,
            tree_with_placeholders=self.tree_with_placeholders or other.tree_with_placeholders,
            seconds=self.seconds + other.seconds,
            java=self.java or other.java,
        )


@dataclass
class Experiment:
    """All the cells of one input and, once they have run, their outcomes."""

    input: Input
    checksums: list[str]  # of the input's files
    summary: TableSummary
    secrets: Secrets
    cells: list[Cell]
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by the cell's name
    keepers: dict[str, Keeper] = field(default_factory=dict)  # the same

    @property
    def failed(self) -> bool:
        """Whether any cell failed."""
        return any(outcome.failure for outcome in self.outcomes.values())
