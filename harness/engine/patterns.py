"""Test rows that take the same way through a tree get the same answer, so Weka need score only one of them.

Rows have the same *pattern* when they agree at every test that they can reach. Nothing here predicts a class.
"""

from collections.abc import Mapping

import numpy as np

from harness.engine.tree import Node
from harness.flows.table import Array, Column, factorize

# Thresholds are printed to six decimals, and older Wekas compare within 1e-6 too.
_DOUBT = 2e-6
_RELATIVE_DOUBT = 1e-15  # a large threshold is printed with about 16 digits
_MISSING = -1


def distinct_patterns(root: Node, columns: Mapping[str, Column], rows: Array) -> tuple[Array, Array]:
    """Return one of `rows` for each pattern, and the number of each row's pattern.

    A missing value, or one too near a threshold to be sure, is followed down every branch.
    """
    pattern = np.zeros(len(rows), np.int64)
    next_pattern = 1
    waiting = [(root, np.arange(len(rows)))] if root.children else []
    while waiting:
        split, arriving = waiting.pop()
        column = columns[split.attribute]
        branch = _branches(split, column, column.data[rows[arriving]])

        # Rows stay in one pattern only if they also take the same branch here.
        lowest, highest = int(branch.min()), int(branch.max())
        if lowest < highest:
            pattern_and_branch = pattern[arriving] * (highest - lowest + 1) + (branch - lowest)
            refined, distinct = factorize(pattern_and_branch)
            pattern[arriving] = refined.astype(np.int64) + next_pattern
            next_pattern += len(distinct)

        takes_every_branch = branch < 0
        for number, child in enumerate(split.children):
            if child.children:
                reaching = arriving[takes_every_branch | (branch == number)]
                if len(reaching):
                    waiting.append((child, reaching))

    pattern_of_row, distinct = factorize(pattern)
    examples = np.empty(len(distinct), np.int64)
    examples[pattern_of_row] = rows
    return examples, pattern_of_row


def _branches(split: Node, column: Column, cells: Array) -> Array:
    """Return the branch that each cell takes: -1 if it is missing, and a lower number for each value in doubt."""
    first = split.children[0]
    if column.values is None:
        numbers, threshold = cells.astype(np.float64), float(first.value)
        branch = np.where(np.isnan(numbers), _MISSING, numbers > threshold)
        in_doubt = np.abs(numbers - threshold) <= _DOUBT + abs(threshold) * _RELATIVE_DOUBT
        doubtful_values, _ = factorize(numbers[in_doubt])
        branch[in_doubt] = _MISSING - 1 - doubtful_values
        return branch
    if split.children[-1].operator == "!=":  # `J48 -B` tests one value against all others
        return np.where(cells < 0, _MISSING, cells != column.values.index(first.value))
    return cells.astype(np.int64)  # there is one branch for each declared value, in order
