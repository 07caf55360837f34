"""Test rows that take the same way through a tree get the same answer, so Weka need score only one of them.

Rows have the same *pattern* when they agree at every test that they can reach. Nothing here predicts a class.
"""

from collections.abc import Collection, Mapping

import numpy as np

from harness.engine.tree import Node
from harness.flows.table import Array, Column, factorize, rows_by_code

# Thresholds are printed to six decimals, and older Wekas compare within 1e-6 too.
_DOUBT = 2e-6
_RELATIVE_DOUBT = 1e-15  # a large threshold is printed with about 16 digits
_MISSING = -1
_MOST_BRANCHES_FOLLOWED = 4


def distinct_patterns(root: Node, columns: Mapping[str, Column], rows: Array) -> tuple[Array, Array]:
    """Return one of `rows` for each pattern, and the number of each row's pattern.

    A missing value, or one too near a threshold to be sure, may lead down every branch.
    """
    patterns = _Patterns(len(rows))
    waiting = [(root, np.arange(len(rows)))] if root.children and len(rows) else []
    while waiting:
        split, arriving = waiting.pop()
        column = columns[split.attribute]
        branch = _branches(split, column, column.data[rows[arriving]])
        patterns.refine(arriving, branch)

        inner = {number: child for number, child in enumerate(split.children) if child.children}
        if not inner:
            continue
        undecided = arriving[branch < 0]
        if len(undecided) and len(inner) > _MOST_BRANCHES_FOLLOWED:
            # Following each branch would cost rows times branches, so these rows must agree on all tests below.
            for name, thresholds in _tests_below(split).items():
                cells = columns[name].data[rows[undecided]]
                patterns.refine(undecided, _intervals(cells, thresholds) if thresholds else cells.astype(np.int64))
            undecided = undecided[:0]
        decided = rows_by_code(branch, arriving)
        for number, child in inner.items():
            reaching = np.concatenate([decided.get(number, undecided[:0]), undecided])
            if len(reaching):
                waiting.append((child, reaching))

    pattern_of_row, distinct = factorize(patterns.of_row)
    examples = np.empty(len(distinct), np.int64)
    examples[pattern_of_row] = rows
    return examples, pattern_of_row


class _Patterns:
    """A number for each row, which is equal for rows that no test has told apart so far."""

    def __init__(self, rows: int) -> None:
        self.of_row = np.zeros(rows, np.int64)
        self._next_free = 1

    def refine(self, rows: Array, outcome: Array) -> None:
        """Keep these rows in one pattern only if they also have the same outcome."""
        lowest, highest = int(outcome.min()), int(outcome.max())
        if lowest < highest:
            refined, distinct = factorize(self.of_row[rows] * (highest - lowest + 1) + (outcome - lowest))
            self.of_row[rows] = refined.astype(np.int64) + self._next_free
            self._next_free += len(distinct)


def _tests_below(split: Node) -> dict[str, set[float]]:
    """Return the columns that a subtree tests, each with its thresholds, of which a nominal one has none."""
    thresholds = split.thresholds()
    return {node.attribute: thresholds[node.attribute] for node, _ in split.splits()}


def _branches(split: Node, column: Column, cells: Array) -> Array:
    """Return the branch that each cell takes, or a negative number if it may take any."""
    first = split.children[0]
    if column.values is None:
        return _intervals(cells, [float(first.value)])
    if split.children[-1].operator == "!=":  # `J48 -B` tests one value against all others
        return np.where(cells < 0, _MISSING, cells != column.values.index(first.value))
    return cells.astype(np.int64)  # there is one branch for each declared value, in order


def _intervals(cells: Array, thresholds: Collection[float]) -> Array:
    """Count the thresholds below each cell. A missing cell gets -1, and each value in doubt a lower number."""
    numbers, bounds = cells.astype(np.float64), np.array(sorted(thresholds))
    doubt = _DOUBT + np.abs(bounds) * _RELATIVE_DOUBT
    below = np.searchsorted(bounds + doubt, numbers)
    in_doubt = np.searchsorted(bounds - doubt, numbers, side="right") > below
    if in_doubt.any():
        below[in_doubt] = _MISSING - 1 - factorize(numbers[in_doubt])[0]
    below[np.isnan(numbers)] = _MISSING
    return below
