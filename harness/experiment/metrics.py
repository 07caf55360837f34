"""Measures of detection, all derived from a confusion matrix whose last column counts rows without an answer."""

import numpy as np

from harness.flows.table import Array


def _ratio(part: Array, whole: Array) -> Array:
    return np.asarray(np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0))


def recall(confusion: Array) -> Array:
    return _ratio(confusion.diagonal(), confusion.sum(axis=1))


def precision(confusion: Array) -> Array:
    return _ratio(confusion.diagonal(), confusion[:, :-1].sum(axis=0))


def accuracy(confusion: Array) -> float:
    return float(100 * confusion.trace() / confusion.sum())


def detection(confusion: Array) -> dict[str, float]:
    """Accuracy and macro recall in percent, and Weka's four rates: averages weighted by the rows of each class."""
    answered = confusion[:, :-1]
    rows, right = answered.sum(axis=1), answered.diagonal()
    false_alarms, others = answered.sum(axis=0) - right, rows.sum() - rows

    def weighted(part: Array, whole: Array) -> float:
        return float((_ratio(part, whole) * rows)[rows > 0].sum() / max(rows.sum(), 1))

    return {
        "tested": int(confusion.sum()),
        "correct": int(right.sum()),
        "accuracy": accuracy(confusion),
        "macro_recall": float(100 * np.nanmean(recall(confusion))),
        "majority_macro_recall": 100 / int((confusion.sum(axis=1) > 0).sum()),
        "tpr": weighted(right, rows),
        "fpr": weighted(false_alarms, others),
        "tnr": weighted(others - false_alarms, others),
        "fnr": weighted(rows - right, rows),
    }
