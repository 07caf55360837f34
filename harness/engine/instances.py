"""Tables as Weka holds them, and the folds that Weka cuts from them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from weka.core.classes import Random
from weka.core.converters import Loader
from weka.core.dataset import Instances

from harness.engine.arff import write_arff
from harness.engine.jvm import start
from harness.flows.table import Array, Column

Columns = Mapping[str, Column]  # the class comes last


def to_instances(columns: Columns, rows: Array) -> Any:
    """Return the rows as Weka reads them from ARFF. The file lies in the worker's private folder."""
    path = Path("rows.arff")
    try:
        write_arff(path, columns, rows)
        return Loader("weka.core.converters.ArffLoader").load_file(str(path), class_index="last")
    finally:
        path.unlink(missing_ok=True)


def label_of(columns: Columns) -> Column:
    """Return the column of the class."""
    return list(columns.values())[-1]


def _stratified(whole: Any, folds: int, seed: int) -> tuple[Any, Any]:
    """Return a copy of a table as Weka's cross-validation orders it, and the generator that shuffles the folds."""
    data, random = Instances.copy_instances(whole), Random(seed)
    data.randomize(random)
    data.stratify(folds)
    return data, random


def training_fold(whole: Any, folds: int, seed: int, fold: int) -> Any:
    """Return the training rows of one fold of a table, as Weka's cross-validation cuts and shuffles them."""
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
    return _row_numbers(training_fold(_numbered_rows(label), folds, seed, fold))
