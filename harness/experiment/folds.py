"""The rows of Weka's folds. A worker asks Weka once, and leaves the answer beside the table for all others."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from harness.files import atomically
from harness.flows.table import Array, FlowTable
from harness.results.splits import CrossValidation


def held_out_rows(table: Path, split: CrossValidation, fold: int) -> Array:
    """Return the test rows of a fold."""
    from harness.engine.instances import held_out_rows_of_folds

    path = table / f"folds-{split.folds}-seed-{split.seed}.npz"
    return _kept(path, fold, lambda: held_out_rows_of_folds(FlowTable.load(table).label, split.folds, split.seed))


def rows_of_fold(table: Path, split: CrossValidation, fold: int) -> tuple[Array, Array]:
    """Return the training rows of a fold, in Weka's order, and its test rows."""
    from harness.engine.instances import training_rows_of_fold

    path = table / f"fold-{fold}-of-{split.folds}-seed-{split.seed}.npz"
    train = _kept(path, 0, lambda: [training_rows_of_fold(FlowTable.load(table).label, split.folds, split.seed, fold)])
    return train, held_out_rows(table, split, fold)


def _kept(path: Path, number: int, compute: Callable[[], list[Array]]) -> Array:
    """Return one of the arrays in a file, which is written first if need be."""
    if not path.exists():
        with atomically(path) as temporary, temporary.open("wb") as file:
            np.savez(file, *compute())
    with np.load(path) as stored:
        rows: Array = stored[f"arr_{number}"]
    return rows
