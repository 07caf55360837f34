"""A cell's complete ARFF files, for running it in stock Weka."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from harness.engine.arff import write_arff
from harness.experiment.cells import Cell
from harness.experiment.pools import local_setup
from harness.experiment.prepare import prepare
from harness.experiment.resources import arff_bytes, check_disk, heap_needed
from harness.experiment.runner import Runner
from harness.experiment.tasks import rows_of_fold
from harness.experiment.worker import Worker
from harness.files import atomically
from harness.flows.table import Flows


def file_pairs(cell: Cell) -> list[tuple[str, str | None]]:
    """The names of the training and test files. One file serves cross-validation, unless each fold is fitted."""
    if cell.split.folds and not cell.scheme.fitted:
        return [(f"{cell.data_name}.arff", None)]
    stems = [f"{cell.data_name}_fold{fold + 1}" for fold in range(cell.split.folds)] or [cell.data_name]
    return [(f"{stem}_train.arff", f"{stem}_test.arff") for stem in stems]


def stock_arguments(cell: Cell, folder: Path) -> Iterator[list[str]]:
    for train, test in file_pairs(cell):
        yield cell.learner.stock_arguments(str(folder / train), test and str(folder / test), cell.split.folds)


def export(runner: Runner, table: Path, cell: Cell, folder: Path) -> None:
    flows, pairs = Flows.load(table), file_pairs(cell)
    folder.mkdir(parents=True, exist_ok=True)
    check_disk(folder, len(pairs) * arff_bytes(flows, flows.about.rows))
    with ExitStack() as stack:
        worker = None
        if len(pairs) > 1:  # only Weka knows its folds
            setup = local_setup(runner.resources, runner.scratch, heap_needed(flows, flows.about.rows))
            worker = stack.enter_context(Worker(setup))
        for fold, names in enumerate(pairs):
            parts = worker.call(rows_of_fold, table, len(pairs), fold) if worker else cell.split.rows(flows)
            columns = prepare(flows, cell.scheme, np.sort(parts[0]), bool(cell.split.folds)).columns
            for name, rows in zip(names, parts, strict=True):
                if name:
                    with atomically(folder / name) as temporary:
                        temporary.touch(0o600)  # it may name hosts
                        write_arff(temporary, columns, rows, cell.data_name)
