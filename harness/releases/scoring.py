"""What is counted while predicting: how the answers compare with any labels, and what the model has never seen."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from harness.flows.table import ColumnKind
from harness.flows.text import class_key
from harness.releases.detector import Answers
from harness.releases.manifest import Manifest
from harness.schemes.scope import HOME


@dataclass
class Totals:
    """The counts over all pieces so far."""

    manifest: Manifest
    rows: int = 0
    outcomes: Counter[tuple[str, str]] = field(default_factory=Counter)  # labelled rows by true class and answer
    odd_cells: Counter[str] = field(default_factory=Counter)  # by numeric column, the cells that were no number
    filled: Counter[str] = field(default_factory=Counter)  # by column, the cells that have a value
    unseen: Counter[str] = field(default_factory=Counter)  # of those, the ones that the model does not know
    rows_at_home: int = 0  # under `scope`, summed over the address columns
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._spellings = {class_key(name): name for name in self.manifest.label.values or ()}

    def add(self, answers: Answers) -> None:
        """Count one more piece."""
        piece = answers.piece
        self.rows += len(piece)
        self.odd_cells += piece.odd_cells
        self.filled += piece.filled
        self.unseen += piece.unseen
        for column in self.manifest.features:
            if column.type is ColumnKind.ADDRESS and HOME in (values := column.values or []):
                self.rows_at_home += int(piece.columns[column.name].counts()[values.index(HOME)])
        given = [*(self.manifest.label.values or ()), ""]  # the last stands for no answer
        pairs = piece.labels.data[piece.labelled].astype(np.int64) * len(given) + answers.classes[piece.labelled] % len(
            given
        )
        for pair, rows in zip(*np.unique(pairs, return_counts=True), strict=True):
            label = piece.labels.names[pair // len(given)]
            self.outcomes[self._spellings.setdefault(class_key(label), label), given[pair % len(given)]] += int(rows)

    @property
    def labelled(self) -> Counter[str]:
        """The labelled rows of each true class."""
        rows: Counter[str] = Counter()
        for (actual, _), count in self.outcomes.items():
            rows[actual] += count
        return rows

    @property
    def correct(self) -> int:
        """The rows that got their own class."""
        return sum(count for (actual, given), count in self.outcomes.items() if actual == given)

    def recall(self, name: str) -> float | None:
        """Return the percentage of a class's rows that were found, or None if it has none."""
        rows = self.labelled[name]
        return 100 * self.outcomes[name, name] / rows if rows else None

    def precision(self, name: str) -> float | None:
        """Return the percentage of the labelled rows given to a class that belong to it, or None if there are none."""
        rows = sum(count for (_, given), count in self.outcomes.items() if given == name)
        return 100 * self.outcomes[name, name] / rows if rows else None
