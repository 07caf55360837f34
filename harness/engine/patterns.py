"""Test rows that take the same way through a tree get the same answer, so Weka need score only one of them."""

from collections.abc import Mapping

import numpy as np

from harness.engine.tree import Node
from harness.flows.table import Array, Column, factorize

# Thresholds are printed to six decimals, and older Wekas compare within 1e-6 too.
_DOUBT = 2e-6


def distinct_patterns(root: Node, columns: Mapping[str, Column], rows: Array) -> tuple[Array, Array]:
    """One of `rows` for each pattern, and each row's pattern.

    Rows share a pattern when they agree at every test that they can reach. This predicts nothing: a missing value,
    or one too near a threshold to be sure, is followed down every branch.
    """
    pattern, used = np.zeros(len(rows), np.int64), 1
    stack = [(root, np.arange(len(rows)))] if root.children else []
    while stack:
        split, here = stack.pop()
        column = columns[split.attribute]
        branch = _branches(split, column, column.data[rows[here]])
        lowest = int(branch.min())
        if lowest < branch.max():
            refined, distinct = factorize(pattern[here] * (int(branch.max()) - lowest + 1) + (branch - lowest))
            pattern[here] = refined.astype(np.int64) + used
            used += len(distinct)
        unsure = branch < 0
        for number, child in enumerate(split.children):
            if child.children and len(reaching := here[unsure | (branch == number)]):
                stack.append((child, reaching))
    codes, distinct = factorize(pattern)
    examples = np.empty(len(distinct), np.int64)
    examples[codes] = rows
    return examples, codes


def _branches(split: Node, column: Column, data: Array) -> Array:
    """The branch that each value takes; -1 if it is missing, and a lower number for each value in doubt."""
    if column.values is None:
        numbers, threshold = data.astype(np.float64), float(split.children[0].value)
        branch = np.where(np.isnan(numbers), -1, numbers > threshold)
        doubtful = np.abs(numbers - threshold) <= _DOUBT + abs(threshold) * 1e-15
        branch[doubtful] = -2 - factorize(numbers[doubtful])[0]
        return branch
    if split.children[-1].operator == "!=":
        return np.where(data < 0, -1, data != column.values.index(split.children[0].value))
    return data.astype(np.int64)  # one branch for each declared value, in order
