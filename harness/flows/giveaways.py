"""Columns that give the class away. Second labels and identifiers are left out, and the others are named."""

import re
from dataclasses import replace

import numpy as np

from harness.flows.choices import ColumnChoices
from harness.flows.counters import FEWEST_VALUES, IDENTIFIER
from harness.flows.names import named_like_label, named_like_protocol_field, named_like_quantity
from harness.flows.table import Array, Column, ColumnKind, FlowTable
from harness.flows.text import is_boolean

_SECOND_LABEL = "it is a second label, which would give the class away"

_SAMPLE_ROWS = 20_000
_SAMPLE_ROWS_OF_A_CLASS = 50
_MOST_BINS = 256
_ROWS_PER_VALUE = 5  # with fewer, a value agrees with the class by chance
_GREATEST_CODE = 50  # of a class that is written as a number
_SHARED_INFORMATION = 0.5  # enough for a column that is also named like a label
_ERRORS_REMOVED = 0.9  # of those that guessing the commonest class makes
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=:-]{8,}")  # such as Zeek's uid, a UUID or a hash
_TOKEN_SHARE = 0.8


def without_giveaways(flows: FlowTable, choices: ColumnChoices) -> FlowTable:
    """Leave out second labels and identifiers, and note which other columns decide the class nearly alone."""
    rows = _sample_rows(flows.label)
    classes = flows.label.data[rows]
    reasons, deciding = {}, []
    for name, kind in flows.summary.kinds.items():
        if kind is ColumnKind.ADDRESS:
            continue
        column = flows.columns[name]
        sample = column.take(rows)
        is_filled = ~np.isnan(sample.data) if sample.values is None else sample.data >= 0
        if len(np.unique(sample.data[is_filled])) < 2:  # a tree cannot test such a column
            continue
        values = _values(sample)
        if _is_token(column) and not choices.keeps(name):
            reasons[name] = IDENTIFIER
        elif _is_second_label(name, sample, _cross_table(values, classes)) and not choices.keeps(name):
            reasons[name] = _SECOND_LABEL
        elif _decides_alone(values, classes, is_filled):
            deciding.append(name)
    flows = flows.without(reasons)
    return replace(flows, summary=replace(flows.summary, deciding=deciding))


def _sample_rows(label: Column) -> Array:
    """Return rows from all over the table, and among them some of even the rarest class."""
    if len(label.data) <= _SAMPLE_ROWS:
        return np.arange(len(label.data))
    share_of_class = np.maximum(_SAMPLE_ROWS / len(label.data), _SAMPLE_ROWS_OF_A_CLASS / label.counts())
    return np.flatnonzero(np.random.RandomState(0).random_sample(len(label.data)) < share_of_class[label.data])


def _values(column: Column) -> Array:
    """Return each row's value or, of numbers with many values, the bin that it falls into."""
    bins = min(_MOST_BINS, max(2, len(column.data) // (2 * _ROWS_PER_VALUE)))
    numbers = column.data
    if column.values is not None or len(np.unique(numbers)) <= bins:
        return numbers
    edges = np.nanquantile(numbers, np.linspace(0, 1, bins + 1)[1:-1])
    # Looking from both sides gives a very common number a bin of its own.
    return np.where(np.isnan(numbers), -1, np.searchsorted(edges, numbers) + np.searchsorted(edges, numbers, "right"))


def _cross_table(values: Array, classes: Array) -> Array:
    """Count the rows by value (down) and by class (across). A missing cell is a value too."""
    _, down = np.unique(values, return_inverse=True)
    _, across = np.unique(classes, return_inverse=True)
    counts = np.zeros((down.max() + 1, across.max() + 1), np.int32)
    np.add.at(counts, (down, across), 1)
    return counts


def _is_token(column: Column) -> bool:
    names = column.names
    if len(names) < FEWEST_VALUES or len(names) * _ROWS_PER_VALUE < np.count_nonzero(column.data >= 0):
        return False
    sample = names[:: len(names) // 200 + 1]
    return sum(_TOKEN.fullmatch(name) is not None for name in sample) >= _TOKEN_SHARE * len(sample)


def _is_second_label(name: str, column: Column, counts: Array) -> bool:
    if min(counts.shape) < 2:
        return False
    if named_like_label(name):
        return _shared_information(counts) >= _SHARED_INFORMATION
    # A port, a protocol or a flag may follow the class exactly, and still be what a detector should learn.
    if named_like_quantity(name) or named_like_protocol_field(name) or not _could_name_classes(column):
        return False
    rows_by_value = np.sort(counts.sum(axis=1))
    if rows_by_value[-2] < _ROWS_PER_VALUE or rows_by_value.mean() < _ROWS_PER_VALUE:
        return False
    # Either each value has one class, or each class has one value.
    return bool(np.count_nonzero(counts) == max(counts.shape))


def _could_name_classes(column: Column) -> bool:
    if column.values is not None:
        return not is_boolean(column)
    numbers = column.data[~np.isnan(column.data)]
    return bool(np.all((numbers == np.round(numbers)) & (np.abs(numbers) <= _GREATEST_CODE)))


def _shared_information(counts: Array) -> float:
    """Return the mutual information of value and class, as a share of the most that it could be."""
    of_values, of_classes = _entropy(counts.sum(axis=1)), _entropy(counts.sum(axis=0))
    return (of_values + of_classes - _entropy(counts)) / min(of_values, of_classes)


def _entropy(counts: Array) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-np.sum(shares * np.log(shares)))


def _decides_alone(values: Array, classes: Array, is_filled: Array) -> bool:
    """Tell whether nearly every row has the commonest class of the other rows with its value."""
    counts = _cross_table(values[is_filled], classes[is_filled])
    if counts.shape[1] < 2:
        return False
    ranked = np.sort(counts, axis=1)
    commonest, second = ranked[:, -1], ranked[:, -2]
    is_guessed_wrong = classes != np.bincount(classes).argmax()
    errors = counts.sum() - commonest[commonest - 1 > second].sum() + is_guessed_wrong[~is_filled].sum()
    return bool(errors <= (1 - _ERRORS_REMOVED) * is_guessed_wrong.sum())
