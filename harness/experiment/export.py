"""A cell's complete ARFF files, and the arguments that repeat the cell on them in stock Weka."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness.engine.arff import write_arff
from harness.execution.pools import single_worker
from harness.execution.resources import check_disk
from harness.experiment.cells import Cell, Input
from harness.experiment.estimates import arff_bytes, heap_needed
from harness.experiment.folds import rows_of_fold
from harness.experiment.prepare import prepare
from harness.experiment.runner import Runner
from harness.files import atomically
from harness.flows.table import Array, FlowTable
from harness.results.splits import CrossValidation

ARFF_FOLDER = Path("arff")  # where the commands in a report expect a cell's files
FoldRows = Callable[[CrossValidation, int], tuple[Array, Array]]


class ArffFiles(NamedTuple):
    """The files of one run of stock Weka. Without a test file, Weka cross-validates."""

    train: Path
    test: Path | None


def arff_files(cell: Cell, folder: Path) -> list[ArffFiles]:
    """Name the files of a cell. One file serves cross-validation, unless the scheme is fitted to each fold."""
    if not isinstance(cell.split, CrossValidation):
        stems = [cell.data_name]
    elif cell.scheme.fitted:
        stems = [f"{cell.data_name}_fold{fold + 1}" for fold in range(cell.split.folds)]
    else:
        return [ArffFiles(folder / f"{cell.data_name}.arff", None)]
    return [ArffFiles(folder / f"{stem}_train.arff", folder / f"{stem}_test.arff") for stem in stems]


def stock_arguments(cell: Cell, folder: Path) -> Iterator[list[str]]:
    """Yield Weka's arguments for each run that it takes to repeat a cell on its files in `folder`."""
    for train, test in arff_files(cell, folder):
        if test is None and isinstance(cell.split, CrossValidation):
            evaluation = ["-x", str(cell.split.folds)]
            if cell.split != CrossValidation(cell.split.folds):
                evaluation += ["-s", str(cell.split.seed)]
        else:
            evaluation = ["-T", str(test)]
        if not cell.learner.is_j48:  # or else Weka would feed a learner such as SGD one row at a time
            evaluation.append("-force-batch-training")
        # Weka's own options go first, because a `--` among the learner's would end them.
        yield [cell.learner.classname, "-t", str(train), *evaluation, *cell.learner.options]


def export(runner: Runner, source: Input, cell: Cell, folder: Path) -> None:
    """Write the ARFF files of a cell into `folder`, from the main process."""
    table = runner.table(source)
    flows, runs = FlowTable.load(table), len(arff_files(cell, folder))
    folder.mkdir(parents=True, exist_ok=True)
    check_disk(folder, runs * arff_bytes(flows, flows.summary.rows))
    with ExitStack() as stack:
        worker = None

        def ask_weka(split: CrossValidation, fold: int) -> tuple[Array, Array]:
            nonlocal worker  # started only when it is needed, so that most exports need no Java
            if worker is None:
                heap = heap_needed(flows, flows.summary.rows)
                worker = stack.enter_context(single_worker(runner.resources, runner.scratch, heap))
            return worker.call(rows_of_fold, table, split, fold)

        write_cell(flows, cell, folder, ask_weka)


def write_cell(flows: FlowTable, cell: Cell, folder: Path, fold_rows: FoldRows) -> None:
    """Write the files that `arff_files` names. `fold_rows` gives a fold's rows, which only Weka knows."""
    for fold, files in enumerate(arff_files(cell, folder)):
        if isinstance(cell.split, CrossValidation) and files.test:
            train, test = fold_rows(cell.split, fold)
        else:
            train, test = cell.split.rows(flows)
        prepared = prepare(flows, cell.scheme, np.sort(train), cell.declaration)
        for path, rows in ((files.train, train), (files.test, test)):
            if path:
                with atomically(path) as temporary:
                    temporary.touch(0o600)  # it may name hosts
                    write_arff(temporary, prepared.columns, rows, relation=cell.data_name)
