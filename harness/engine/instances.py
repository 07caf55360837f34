"""Tables as Weka holds them, and the folds that Weka cuts from them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from weka.core.classes import Random
from weka.core.converters import Loader
from weka.core.dataset import Instances

from harness.engine.arff import write_arff
from harness.engine.jvm import collect_garbage, start
from harness.flows.table import Array, Column

Columns = Mapping[str, Column]  # the class comes last
_CELLS_THAT_STAY_IN_CACHE = 1_000_000


def to_instances(columns: Columns, rows: Array) -> Any:
    """Return the rows as Weka reads them from ARFF. The file lies in the worker's private folder."""
    path = Path("rows.arff")
    try:
        write_arff(path, columns, rows)
        return Loader("weka.core.converters.ArffLoader").load_file(str(path), class_index="last")
    finally:
        path.unlink(missing_ok=True)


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


def label_of(columns: Columns) -> Column:
    """Return the column of the class."""
    return list(columns.values())[-1]


def _stratified(whole: Any, folds: int, seed: int) -> tuple[Any, Any]:
    """Return a copy of a table as Weka's cross-validation orders it, and the generator that shuffles the folds."""
    data, random = Instances.copy_instances(whole), Random(seed)
    data.randomize(random)
    data.stratify(folds)
    return data, random


def _training_fold(whole: Any, folds: int, seed: int, fold: int) -> Any:
    data, random = _stratified(whole, folds, seed)
    for earlier in range(fold):
        data.train_cv(folds, earlier, random)  # each fold's shuffle draws from the same generator
    return data.train_cv(folds, fold, random)


def _numbered_rows(label: Column) -> Any:
    """Return a table of only each row's number and its class, for Weka to cut."""
    start()
    rows = np.arange(len(label.data))
    classes = Column(label.data, tuple(str(code) for code in range(len(label.names))))
    return to_instances({"row": Column(rows), "class": classes}, rows)


def _row_numbers(part: Any) -> Array:
    return np.array(re.findall(r"(?m)^(\d+),", str(part)), np.int32)


def held_out_rows_of_folds(label: Column, folds: int, seed: int) -> list[Array]:
    """Return the numbers of each fold's test rows."""
    data, _ = _stratified(_numbered_rows(label), folds, seed)
    return [_row_numbers(data.test_cv(folds, fold)) for fold in range(folds)]


def training_rows_of_fold(label: Column, folds: int, seed: int, fold: int) -> Array:
    """Return the numbers of one fold's training rows, in Weka's order."""
    return _row_numbers(_training_fold(_numbered_rows(label), folds, seed, fold))


class Fold(NamedTuple):
    """One fold of a table that the worker's next training may want another fold of."""

    table: object  # identifies the table: it is equal only where the columns are
    folds: int
    seed: int
    number: int


_last_table: dict[object, Any] = {}  # at most one, as Weka holds it


def training_set(columns: Columns, rows: Array, fold: Fold | None, for_quick_j48: bool) -> Any:
    """Return the `rows` to train on. If they are those of a `fold`, Weka cuts them from the whole table."""
    is_large = len(rows) * len(columns) > _CELLS_THAT_STAY_IN_CACHE
    is_sorted_often = sum(column.values is None for column in columns.values()) > 1
    load = _laid_out if for_quick_j48 and is_large and is_sorted_often else to_instances
    if fold is None:
        _last_table.clear()
        return load(columns, rows)
    if fold.table not in _last_table:
        _last_table.clear()  # first, so that two tables are never in memory together
        _last_table[fold.table] = load(columns, np.arange(len(label_of(columns).data)))
    return _training_fold(_last_table[fold.table], fold.folds, fold.seed, fold.number)
