"""One training and its scoring. This runs in a worker."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness.engine.java import Learner, java_version
from harness.experiment.cells import Outcome, Split
from harness.experiment.naming import NumberedTree, numbered
from harness.experiment.prepare import prepare
from harness.files import atomically
from harness.flows.table import Array, Flows
from harness.privacy.placeholders import Secrets
from harness.schemes.base import Scheme

_ROWS_AT_ONCE = 3_000_000


@dataclass(frozen=True)
class Task:
    table: Path
    split: Split
    fold: int | None  # under cross-validation, None is the tree of all rows, which is measured but not scored
    schemes: tuple[Scheme, ...]  # they group the hosts alike, so one training serves them all
    learner: Learner


def rows_of_fold(table: Path, folds: int, fold: int) -> tuple[Array, Array]:
    """Weka's own folds, asked for once and shared by all schemes and workers."""
    from harness.engine.jvm import fold_rows

    path = table / f"fold-{fold}-of-{folds}.npz"
    if not path.exists():
        train, test = fold_rows(Flows.load(table).label, folds, fold)
        with atomically(path) as temporary, temporary.open("wb") as file:
            np.savez(file, train=train.astype(np.int32), test=test.astype(np.int32))
    with np.load(path) as stored:
        return stored["train"], stored["test"]


def run_task(task: Task) -> list[Outcome]:
    """An outcome for each of the task's schemes."""
    from harness.engine.jvm import Fold, Model

    flows, split = Flows.load(task.table), task.split
    train, test = split.rows(flows) if task.fold is None else rows_of_fold(task.table, split.folds, task.fold)
    in_file_order = train if task.fold is None else np.sort(train)
    prepared = prepare(flows, task.schemes[0], in_file_order, bool(split.folds))
    # Other learners get the real names: RandomForest, for one, takes its seed from the text of a row.
    columns = numbered(prepared.columns) if task.learner.is_j48 else prepared.columns
    fold = None
    if task.fold is not None and not task.schemes[0].fitted:
        fold = Fold((task.table, repr(task.schemes[0]), task.learner.is_j48), split.folds, task.fold)
    model = Model.train(task.learner, columns, train, fold)

    scored = Outcome(java=java_version())
    if task.fold is not None or not split.folds:
        classes = len(flows.label.names)
        confusion = np.zeros((classes, classes + 1), np.int64)
        for rows in np.array_split(test, -(-len(test) // _ROWS_AT_ONCE)):
            predicted = model.predict(columns, rows)[0] % (classes + 1)
            pairs = flows.label.data[rows].astype(np.int64) * (classes + 1) + predicted
            confusion += np.bincount(pairs, minlength=confusion.size).reshape(confusion.shape)
        scored.confusions = [confusion]
        scored.majority_correct = int(confusion[flows.label.take(train).counts().argmax()].sum())
    outcomes = [Outcome(seconds=0 if shared else model.seconds) + scored for shared in range(len(task.schemes))]
    if task.fold is not None:
        return outcomes

    addresses = {number for number, name in zip(columns, prepared.columns, strict=True) if name in prepared.addresses}
    tree = model.tree and NumberedTree(model.text, model.tree, addresses)
    for scheme, outcome in zip(task.schemes, outcomes, strict=True):
        if scheme is not task.schemes[0]:
            prepared = prepare(flows, scheme, train, bool(split.folds))
        outcome.measures = prepared.measures(train, test) | model.measures
        if tree:
            outcome.measures["named_addresses"] = tree.named_addresses
            outcome.trees = {True: tree.view(prepared, None), False: tree.view(prepared, Secrets.of(flows))}
    return outcomes
