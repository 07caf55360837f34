"""One training and its scoring. This runs in a worker, which alone may import `engine.model`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from harness.engine.java import java_version
from harness.engine.learner import Learner
from harness.engine.repeats import distinct_rows, tends_to_repeat
from harness.experiment.cells import Declaration, Keeper, Outcome
from harness.experiment.folds import held_out_rows, rows_of_fold
from harness.experiment.naming import NumberedTree, numbered
from harness.experiment.prepare import Prepared, prepare
from harness.flows.table import Array, Column, FlowTable
from harness.privacy.placeholders import Secrets
from harness.results.metrics import confusion_entries
from harness.results.splits import CrossValidation, Split
from harness.schemes.base import Scheme

if TYPE_CHECKING:
    from harness.engine.model import Model

_ROWS_AT_ONCE = 3_000_000
_last_columns: dict[object, dict[str, Column]] = {}  # at most one table, which the next fold may want too


@dataclass(frozen=True)
class Training:
    """One model to build: that of a split's training rows, or that of one fold."""

    table: Path
    split: Split
    fold: int | None
    schemes: tuple[Scheme, ...]  # they group the hosts alike, so one model serves them all
    learner: Learner
    declaration: Declaration
    keeper: Keeper | None = None
    is_public: bool = False


def run_training(training: Training) -> list[Outcome]:
    """Train and score, and return this training's part of the outcome for each of its schemes."""
    flows = FlowTable.load(training.table)
    if isinstance(training.split, CrossValidation) and training.fold is not None:
        model, outcomes = _train_fold(training, flows, training.split, training.fold)
    else:
        model, outcomes = _train_split(training, flows)
    # The time is counted once, however many schemes share the model.
    outcomes[0] += Outcome(seconds=model.seconds)
    return [outcome + Outcome(java=java_version()) for outcome in outcomes]


def _train_fold(
    training: Training, flows: FlowTable, split: CrossValidation, fold: int
) -> tuple["Model", list[Outcome]]:
    """Build a fold's model, which is scored but not measured."""
    from harness.engine.model import Model
    from harness.engine.training_set import Fold

    scheme, shared = training.schemes[0], None
    if scheme.fitted:
        train, test = rows_of_fold(training.table, split, fold)
        columns = _as_trained(prepare(flows, scheme, np.sort(train), training.declaration), training.learner)
    else:
        # All folds have the same table, so it is prepared and loaded once, and Weka cuts the fold from it.
        test = held_out_rows(training.table, split, fold)
        train = np.delete(np.arange(flows.summary.rows), test)
        shared = Fold((training.table, repr(scheme), training.learner.is_j48), split.folds, split.seed, fold)
        if shared.table not in _last_columns:
            _last_columns.clear()
            prepared = prepare(flows, scheme, train, training.declaration)
            _last_columns[shared.table] = _as_trained(prepared, training.learner)
        columns = _last_columns[shared.table]
    model = Model.train(training.learner, columns, train, shared, quick=True)
    # A fold has few test rows, and scoring them all is quickest, unless unknown values send some down every branch.
    has_unknown_values = any((column.data[test] < 0).any() for column in columns.values() if column.values is not None)
    return model, [_score(model, columns, flows.label, train, test, has_unknown_values)] * len(training.schemes)


def _train_split(training: Training, flows: FlowTable) -> tuple["Model", list[Outcome]]:
    """Build the model that is measured and shown. Under cross-validation it has all rows, and is not scored."""
    from harness.engine.model import Model

    cross_validated = isinstance(training.split, CrossValidation)
    train, test = training.split.rows(flows)
    prepared = prepare(flows, training.schemes[0], train, training.declaration)
    columns = prepared.columns if training.keeper else _as_trained(prepared, training.learner)
    model = Model.train(training.learner, columns, train, quick=not training.keeper)
    scores = Outcome() if cross_validated else _score(model, columns, flows.label, train, test)

    if training.keeper and model.tree:
        training.keeper(model, flows, prepared, train)
        return model, [
            scores + Outcome(measures=prepared.measures(train, test, model.tree.thresholds()) | model.measures)
        ]

    tree = NumberedTree(*model.with_default_thresholds(), prepared) if model.tree else None
    outcomes = []
    for scheme in training.schemes:
        if scheme is not training.schemes[0]:
            prepared = prepare(flows, scheme, train, training.declaration)
        measured = Outcome(measures=prepared.measures(train, test, tree.thresholds if tree else None) | model.measures)
        if tree:
            measured.measures["named_addresses"] = tree.named_addresses
            measured.tree = tree.view(prepared, secrets=None)
            if not training.is_public:
                measured.tree_with_placeholders = tree.view(prepared, Secrets.of(flows))
        outcomes.append(scores + measured)
    return model, outcomes


def _as_trained(prepared: Prepared, learner: Learner) -> dict[str, Column]:
    """Give J48 numbered names, and other learners the real ones: RandomForest takes its seed from a row's text."""
    return numbered(prepared.columns) if learner.is_j48 else prepared.columns


def _score(
    model: "Model", columns: dict[str, Column], label: Column, train: Array, test: Array, by_pattern: bool = True
) -> Outcome:
    classes = len(label.names)
    confusion = np.zeros((classes, classes + 1), np.int64)
    for start in range(0, len(test), _ROWS_AT_ONCE):
        rows = test[start : start + _ROWS_AT_ONCE]
        repeats: Array | int = 1
        if by_pattern and model.tree and tends_to_repeat(columns):
            rows, repeats = distinct_rows(columns, rows)
        predicted, _ = model.predict(columns, rows, by_pattern)
        column = np.where(predicted < 0, classes, predicted)  # the last column counts the rows without an answer
        np.add.at(confusion, (label.data[rows], column), repeats)
    commonest = label.take(train).counts().argmax()
    return Outcome(confusions=[confusion_entries(confusion)], majority_correct=int(confusion[commonest].sum()))
