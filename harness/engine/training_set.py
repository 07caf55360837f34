"""Handing the training rows to Weka, in the quickest way that leaves the model the same."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from weka.core.dataset import Instances

from harness.engine.instances import Columns, label_of, to_instances, training_fold
from harness.engine.jvm import collect_garbage
from harness.engine.repeats import distinct_rows, tends_to_repeat
from harness.flows.table import Array, Column

_CELLS_THAT_STAY_IN_CACHE = 1_000_000


class Fold(NamedTuple):
    """One fold of a table that the worker's next training may want another fold of."""

    table: object  # identifies the table: it is equal only where the columns are
    folds: int
    seed: int
    number: int


_last_table: dict[object, Any] = {}  # at most one, as Weka holds it


def training_set(columns: Columns, rows: Array, fold: Fold | None, for_quick_j48: bool) -> Any:
    """Return the `rows` to train on. If they are those of a `fold`, Weka cuts them from the whole table.

    `for_quick_j48` promises a J48 that keeps its midpoints. Such a one sets no rows aside by their order.
    """
    is_large = len(rows) * len(columns) > _CELLS_THAT_STAY_IN_CACHE
    load = to_instances
    if for_quick_j48 and is_large:
        if not tends_to_repeat(columns):
            load = _laid_out
        elif fold is None:
            load = _with_repeats_copied

    if fold is None:
        _last_table.clear()
        return load(columns, rows)
    if fold.table not in _last_table:
        _last_table.clear()  # first, so that two tables are never in memory together
        _last_table[fold.table] = load(columns, np.arange(len(label_of(columns).data)))
    return training_fold(_last_table[fold.table], fold.folds, fold.seed, fold.number)


def _laid_out(columns: Columns, rows: Array) -> Any:
    """Return the same rows in the same order as `to_instances`, but with similar rows side by side in memory.

    J48 spends most of its time waiting for memory. So the rows are loaded in about the order in which it visits them,
    each with its true position, by which Weka then sorts its list of them. The position stays behind each row's last
    cell. J48 goes by the header and never looks there, but other learners would, and Weka cannot print such a row.
    """
    position = np.zeros(len(label_of(columns).data), np.int32)
    position[rows] = np.arange(len(rows))
    loaded = to_instances({**columns, "true position": Column(position)}, _as_j48_sorts(columns, rows))
    collect_garbage()  # or else the next collection would move the newest rows, in the list's new order
    loaded.sort(len(columns))
    table = to_instances(columns, rows[:0])
    table.jwrapper.addAll(loaded.jobject)
    return table


def _as_j48_sorts(columns: Columns, rows: Array) -> Array:
    """Return the rows in about the order that is left by sorting them by each numeric column in turn."""
    numbers = {name: column.data[rows] for name, column in columns.items() if column.values is None}
    order: Array = pc.sort_indices(pa.table(numbers), [(name, "ascending") for name in reversed(numbers)]).to_numpy()
    return rows[order]


def _with_repeats_copied(columns: Columns, rows: Array) -> Any:
    """Return the same rows as `to_instances`, in any order. Weka copies repeated rows instead of reading them.

    J48 only sorts and counts its rows, so their order cannot change the tree. But it shares out a row with a missing
    value in fractions, whose sum depends on the order, so such a table is read as it is.
    """
    examples, counts = distinct_rows(columns, rows)
    if any(column.take(examples).count_filled() < len(examples) for column in columns.values()):
        return to_instances(columns, rows)

    # A call to Java for each row would be slow. So all counts are built up together, one binary digit at a time: the
    # table is doubled, and the rows whose count has a 1 in that digit are added once more.
    digits = reversed(range(int(counts.max()).bit_length()))
    additions = [examples[(counts >> digit) % 2 == 1] for digit in digits]
    loaded = to_instances(columns, np.concatenate(additions))
    table, first = Instances.template_instances(loaded, len(rows)), 0
    for addition in additions:
        table.jwrapper.addAll(Instances.copy_instances(table).jobject)
        table.jwrapper.addAll(loaded.jwrapper.subList(first, first + len(addition)))
        first += len(addition)
    return table
