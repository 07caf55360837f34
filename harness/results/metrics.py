"""Measures of detection, all derived from a confusion matrix.

Its rows are the actual classes and its columns the predicted ones. One more column counts the rows without an answer.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from harness.flows.table import Array
from harness.flows.text import class_key

Entries = list[list[int]]  # a matrix as it is stored: the actual class, the predicted class and the rows of each count


def confusion_entries(matrix: Array) -> Entries:
    """List the entries of a matrix that are not zero. With many classes, nearly all are."""
    actual, predicted = matrix.nonzero()
    return list(np.column_stack([actual, predicted, matrix[actual, predicted]]).tolist())


def total_matrix(parts: Iterable[Entries], classes: int) -> Array:
    """Add the entries of some folds or splits up into one matrix."""
    matrix = np.zeros((classes, classes + 1), np.int64)
    for entries in parts:
        actual, predicted, rows = np.array(entries).T
        matrix[actual, predicted] += rows
    return matrix


def _ratio(part: Array, whole: Array) -> Array:
    """Divide, with NaN where `whole` is zero."""
    return np.asarray(np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0))


def recall(confusion: Array) -> Array:
    """Return, for each class, the share of its rows that were found."""
    return _ratio(confusion.diagonal(), confusion.sum(axis=1))


def precision(confusion: Array) -> Array:
    """Return, for each class, the share of the rows given to it that belong to it."""
    return _ratio(confusion.diagonal(), confusion[:, :-1].sum(axis=0))


def by_class(confusion: Array, classes: Sequence[str]) -> dict[str, float]:
    """Return each class's recall and precision in percent, under the names that `results.csv` uses."""
    return {
        f"{measure}:{class_key(label)}": float(100 * share)
        for measure, shares in (("recall", recall(confusion)), ("precision", precision(confusion)))
        for label, share in zip(classes, shares, strict=True)
    }


def accuracy(confusion: Array) -> float:
    """Return the percentage of rows that got their own class."""
    return float(100 * confusion.trace() / confusion.sum())


def detection(confusion: Array) -> dict[str, float]:
    """Return the counts, the percentages and Weka's four rates, under the names that `results.csv` uses."""
    tested_classes = int((confusion.sum(axis=1) > 0).sum())
    return {
        "tested": int(confusion.sum()),
        "correct": int(confusion.trace()),
        "accuracy": accuracy(confusion),
        "macro_recall": float(100 * np.nanmean(recall(confusion))),
        "majority_macro_recall": 100 / tested_classes,
        **_weighted_rates(confusion[:, :-1]),
    }


def _weighted_rates(answered: Array) -> dict[str, float]:
    """Work out each rate for each class against the rest, and average it by the classes' rows, as Weka does."""
    positives, true_positives = answered.sum(axis=1), answered.diagonal()
    negatives = positives.sum() - positives
    false_positives = answered.sum(axis=0) - true_positives

    def weighted(part: Array, whole: Array) -> float:
        return float((_ratio(part, whole) * positives)[positives > 0].sum() / max(positives.sum(), 1))

    return {
        "tpr": weighted(true_positives, positives),
        "fpr": weighted(false_positives, negatives),
        "tnr": weighted(negatives - false_positives, negatives),
        "fnr": weighted(positives - true_positives, positives),
    }
