"""The files of a release that come from Weka."""

import pickle
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from harness.engine.arff import write_arff
from harness.engine.tree import Node
from harness.experiment.prepare import Prepared
from harness.flows.table import Array, Column, FlowTable, rows_by_code
from harness.privacy.devices import count_rules_of_one_host, ends_of_flows
from harness.releases.manifest import HEADER, MODEL, RULES, TREE
from harness.releases.rules import fold_rules

if TYPE_CHECKING:
    from harness.engine.model import Model

_ROWS_TO_CHECK = 100_000  # the gate scores this many training rows again, from the files


class Trained(NamedTuple):
    """What the manifest, the gate and the owner need to know of a tree that may be released."""

    measures: dict[str, int]
    thresholds: dict[str, set[float]]  # by column
    rules: int  # the leaves that training rows reach
    rules_of_one_host: int
    answers: Array  # the tree's class for each of the first training rows

    @staticmethod
    def load(folder: Path) -> "Trained":
        """Return what `keep_model` left beside the folder of a model."""
        trained: Trained = pickle.loads(_beside(folder).read_bytes())
        return trained


def _beside(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.pickle")


def keep_model(folder: Path, model: "Model", flows: FlowTable, prepared: Prepared, rows: Array) -> None:
    """Write the files that come from Weka into `folder`, for a model of these `rows`. This runs in a worker."""
    assert model.tree
    thresholds = model.exact_thresholds()
    folder.mkdir(exist_ok=True)
    model.save(folder / MODEL)
    write_arff(folder / HEADER, prepared.columns, rows[:0])
    (folder / TREE).write_text(model.text, "utf-8")
    (folder / RULES).write_text(fold_rules(model.tree, thresholds, prepared.shown, prepared.ranged), "utf-8")

    rules = list(_rows_of_leaves(model.tree, thresholds, prepared.columns, rows))
    of_one_host = count_rules_of_one_host(rules, ends_of_flows(flows, prepared.scheme.guarantee.min_hosts))
    answers, _ = model.predict(prepared.columns, rows[:_ROWS_TO_CHECK])
    trained = Trained(model.measures, model.tree.thresholds(), len(rules), of_one_host, answers)
    _beside(folder).write_bytes(pickle.dumps(trained))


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
        elif node.children[-1].operator == "!=":
            cells = np.where(cells < 0, -1, cells != columns[node.attribute].names.index(node.children[0].value))
        waiting += [(node.children[branch], part) for branch, part in rows_by_code(cells, here).items() if branch >= 0]
