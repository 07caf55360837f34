"""Repeating cells in stock command-line Weka, on complete ARFF files and without any of our shortcuts."""

import gzip
import re
import tempfile
from collections.abc import Sequence
from concurrent.futures import as_completed
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness.engine.arff import write_arff
from harness.engine.stock import StockResult, parse_stock, run_stock
from harness.engine.tree import respell_thresholds
from harness.errors import WorkerError
from harness.execution.cache import cache_key
from harness.execution.pools import open_pool
from harness.execution.resources import check_disk
from harness.experiment.cells import Cell, Experiment, Outcome
from harness.experiment.estimates import arff_bytes, heap_needed
from harness.experiment.export import stock_arguments, write_cell
from harness.experiment.folds import rows_of_fold
from harness.experiment.prepare import Prepared, prepare
from harness.experiment.runner import Runner, cell_key
from harness.flows.table import Array, FlowTable
from harness.results.metrics import total_matrix
from harness.results.stored import VERIFIED
from harness.terminal import Say, progress


class Repeated(NamedTuple):
    """What stock Weka gave for one cell."""

    counts: dict[str, int]
    confusion: Array
    tree: bytes  # gzipped, and with its address values shown as our own trees are stored


def verify(runner: Runner, experiments: Sequence[Experiment], say: Say) -> None:
    """Repeat every finished cell, and put `verified` or else the difference into its outcome."""
    pending, cached = [], 0
    for experiment in experiments:
        for cell in experiment.cells:
            outcome = experiment.outcomes[cell.name]
            repeated = runner.cache.get(_key(experiment, cell))
            if outcome.failure:
                outcome.stock_check = "not verified, since the cell failed"
            elif repeated:
                outcome.stock_check = compare(outcome, repeated)
                cached += 1
            else:
                pending.append((experiment, cell))
    say(f"Cells to repeat in stock Weka: {len(pending)}, and {cached} more taken from the cache.")
    if pending:
        _repeat_all(runner, pending, say)


def _key(experiment: Experiment, cell: Cell) -> str:
    return cache_key("stock Weka", cell_key(experiment, cell))


def _repeat_all(runner: Runner, pending: list[tuple[Experiment, Cell]], say: Say) -> None:
    tables = {experiment.input.name: runner.table(experiment.input) for experiment, _ in pending}
    loaded = [FlowTable.load(table) for table in tables.values()]
    heap = max(heap_needed(flows, flows.summary.rows) for flows in loaded)
    with (
        open_pool(runner.resources, runner.scratch, heap, most_jobs=len(pending)) as pool,
        progress("Verifying", len(pending), say) as advance,
    ):
        check_disk(runner.scratch, pool.jobs * max(arff_bytes(flows, flows.summary.rows) for flows in loaded))
        futures = {
            pool.submit(repeat, tables[cell.input_name], cell): (experiment, cell) for experiment, cell in pending
        }
        for future in as_completed(futures):
            experiment, cell = futures[future]
            outcome = experiment.outcomes[cell.name]
            try:
                repeated = future.result()
            except WorkerError as error:
                outcome.stock_check = f"not verified: {error}"
            else:
                runner.cache.put(_key(experiment, cell), repeated)
                outcome.stock_check = compare(outcome, repeated)
            say(f"  {cell}: {outcome.stock_check}")
            advance(1)


def repeat(table: Path, cell: Cell) -> Repeated:
    """Write a cell's files, and run on them the very commands that the report shows. This runs in a worker."""
    flows = FlowTable.load(table)
    train, _ = cell.split.rows(flows)
    prepared = prepare(flows, cell.scheme, train, cell.declaration)
    with tempfile.TemporaryDirectory(dir=".") as name:
        folder = Path(name)
        write_cell(flows, cell, folder, lambda split, fold: rows_of_fold(table, split, fold))
        runs = [parse_stock(run_stock(arguments)) for arguments in stock_arguments(cell, folder)]
        # Where each fold has its own files, none of them gives the tree of all rows.
        shown = runs[0] if len(runs) == 1 else _train_only(cell, prepared, train, folder / "all.arff")
    counts = shown.counts | {name: sum(run.counts[name] for run in runs) for name in ("tested", "correct")}
    tree = gzip.compress(_with_addresses_shown(shown.tree, prepared).encode(), compresslevel=1)
    return Repeated(counts, np.sum([run.confusion for run in runs], axis=0), tree)


def _train_only(cell: Cell, prepared: Prepared, rows: Array, path: Path) -> StockResult:
    write_arff(path, prepared.columns, rows)
    return parse_stock(run_stock([cell.learner.classname, "-t", str(path), "-no-cv", *cell.learner.options]))


def _with_addresses_shown(tree: str, prepared: Prepared) -> str:
    """Make the one change that we make to a tree before we store it: its address values are shown as addresses."""
    tree = respell_thresholds(tree, prepared.ranged, prepared.shown)
    for name, address in prepared.addresses.items():
        shown = {value: address.scheme.shown(value) for value in address.column.names}
        if any(value != spelled for value, spelled in shown.items()):
            branch = re.compile(rf"(?m)^((?:\|   )*{re.escape(name)} !?= )(.+?)(?=: |$)")
            tree = branch.sub(lambda found: found[1] + shown.get(found[2], found[2]), tree)  # noqa: B023
    return tree


def compare(outcome: Outcome, stock: Repeated) -> str:
    """Return `verified`, or a sentence on each thing in which stock Weka differs from our outcome."""
    confusion = total_matrix(outcome.confusions, len(stock.confusion))
    ours = {"tested": int(confusion.sum()), "correct": int(confusion.trace()), **outcome.measures}
    differences = [
        f"{name} is {stock.counts.get(name)} there and {ours[name]} here"
        for name in ("tested", "correct", "nodes", "leaves")
        if stock.counts.get(name) != ours.get(name)
    ]
    if not np.array_equal(stock.confusion, confusion[:, :-1]):
        differences.append("the confusion matrices are not the same")
    our_tree = gzip.decompress(outcome.tree.text) if outcome.tree else b""
    lines = zip_longest(gzip.decompress(stock.tree).split(b"\n"), our_tree.split(b"\n"))
    first = next((number for number, (theirs, mine) in enumerate(lines, 1) if theirs != mine), None)
    if first:
        differences.append(f"the trees part at line {first}")
    return f"differs from stock Weka: {'; '.join(differences)}" if differences else VERIFIED
