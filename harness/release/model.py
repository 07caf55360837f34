"""Training the model of a release, and writing the files that come from Weka."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness.engine.arff import write_arff
from harness.engine.learner import Learner
from harness.engine.tree import Node
from harness.experiment.cells import Declaration
from harness.experiment.prepare import Prepared, prepare
from harness.flows.table import Array, Column, FlowTable
from harness.privacy.devices import count_rules_of_one_host, ends_of_flows
from harness.release.manifest import HEADER, MODEL, RULES, TREE
from harness.release.rules import fold_rules
from harness.schemes.base import Scheme

_ROWS_TO_CHECK = 100_000  # the gate scores this many training rows again, from the files


class Trained(NamedTuple):
    """What the owner and the gate need to know of the released tree."""

    rules: int  # the leaves that training rows reach
    rules_of_one_host: int
    answers: Array  # the tree's class for each of the first training rows


def prepare_all(flows: FlowTable, scheme: Scheme) -> Prepared:
    """Prepare all rows as training rows."""
    return prepare(flows, scheme, np.arange(flows.summary.rows), Declaration())


def train_model(table: Path, scheme: Scheme, folder: Path) -> Trained:
    """Train on all rows, and write the files that come from Weka into `folder`. This runs in a worker."""
    from harness.engine.jvm import Model

    flows = FlowTable.load(table)
    prepared, rows = prepare_all(flows, scheme), np.arange(flows.summary.rows)
    model = Model.train(Learner(), prepared.columns, rows)
    assert model.tree
    thresholds = model.exact_thresholds()

    model.save(folder / MODEL)
    write_arff(folder / HEADER, prepared.columns, rows[:0])
    (folder / TREE).write_text(model.text, "utf-8")
    (folder / RULES).write_text(fold_rules(model.tree, thresholds, prepared.shown), "utf-8")

    rules = list(_rows_of_leaves(model.tree, thresholds, prepared.columns, rows))
    of_one_host = count_rules_of_one_host(rules, ends_of_flows(flows, scheme.guarantee.min_hosts))
    return Trained(len(rules), of_one_host, model.predict(prepared.columns, rows[:_ROWS_TO_CHECK])[0])


def _rows_of_leaves(
    root: Node, thresholds: Mapping[Node, float], columns: dict[str, Column], rows: Array
) -> Iterator[Array]:
    """Yield the training rows of each leaf that has any. A row that lacks a tested value belongs to no single leaf."""
    waiting = [(root, rows)]
    while waiting:
        node, here = waiting.pop()
        if not node.children:
            yield here
            continue
        cells = columns[node.attribute].data[here]
        if node in thresholds:
            cells = np.where(np.isnan(cells), -1, cells.astype(np.float64) > thresholds[node])
        order = np.argsort(cells, kind="stable")
        branches, starts = np.unique(cells[order], return_index=True)
        for branch, reaching in zip(branches.tolist(), np.split(here[order], starts[1:]), strict=True):
            if branch >= 0:
                waiting.append((node.children[branch], reaching))
