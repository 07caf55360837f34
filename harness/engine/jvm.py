"""Everything that Weka does, through the wrapper's own API, so that either bridge serves.

Import this in a worker only: a process gets one JVM, and cannot restart or fork it.
"""

import logging
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from weka.classifiers import Classifier
from weka.core import jvm
from weka.core.classes import Random, serialization_read_all
from weka.core.converters import Loader
from weka.core.dataset import Instances

from harness.engine.arff import write_arff
from harness.engine.java import Learner
from harness.engine.patterns import distinct_patterns
from harness.engine.tree import Node, parse_tree, tree_bodies
from harness.errors import InputError
from harness.flows.table import Array, Column

Columns = Mapping[str, Column]
_CELLS_AT_ONCE = 2**23
_EXACT_THRESHOLD = re.compile(r"^.{1,20} \(\(\(Double\) i\[\d+\]\)\.doubleValue\(\) <= (\S+)\) \{$", re.MULTILINE)


def start() -> None:
    if not jvm.started:
        jvm.start(logging_level=logging.ERROR)


def _instances(columns: Columns, rows: Array) -> Any:
    """The rows as Weka reads them from ARFF. The file lies in the worker's private folder."""
    path = Path("rows.arff")
    try:
        write_arff(path, columns, rows)
        return Loader("weka.core.converters.ArffLoader").load_file(str(path), class_index="last")
    finally:
        path.unlink(missing_ok=True)


def _fold(whole: Any, folds: int, fold: int) -> tuple[Any, Any]:
    """The training and test rows of one fold, by the steps of Weka's cross-validation with seed 1."""
    data, random = Instances.copy_instances(whole), Random(1)
    data.randomize(random)
    data.stratify(folds)
    for earlier in range(fold):
        data.train_cv(folds, earlier, random)  # each fold's shuffle draws from the same generator
    return data.train_cv(folds, fold, random), data.test_cv(folds, fold)


def fold_rows(label: Column, folds: int, fold: int) -> tuple[Array, Array]:
    """The numbers of one fold's training rows, in Weka's order, and of its test rows."""
    start()
    rows = np.arange(len(label.data))
    classes = Column(label.data, tuple(map(str, range(len(label.names)))))
    parts = _fold(_instances({"row": Column(rows), "class": classes}, rows), folds, fold)
    train, test = (np.array(re.findall(r"(?m)^(\d+),", str(part)), np.int64) for part in parts)
    return train, test


class Fold(NamedTuple):
    """A fold of a table that the next training may want another fold of, so that it is loaded once."""

    table: object  # equal only where the columns are
    folds: int
    number: int


_kept: dict[object, Any] = {}


def _training_set(columns: Columns, rows: Array, fold: Fold | None) -> Any:
    if not fold or fold.table not in _kept:
        _kept.clear()
    if not fold:
        return _instances(columns, rows)
    if not _kept:
        _kept[fold.table] = _instances(columns, np.arange(len(next(iter(columns.values())).data)))
    return _fold(_kept[fold.table], fold.folds, fold.number)[0]


class Model:
    """A trained classifier. It takes rows under the very header that it was trained on, which Weka does not check."""

    def __init__(self, classifier: Any, header: Any, columns: Columns, seconds: float = 0.0) -> None:
        self._classifier, self._header, self.seconds = classifier, header, seconds
        self._declared = {name: column.values for name, column in columns.items()}
        self.tree: Node | None = None
        self.text = str(classifier) if ".trees." in classifier.classname else ""
        if classifier.classname == Learner.classname:
            self.tree = parse_tree(tree_bodies(self.text)[0], columns, list(columns.values())[-1].names)
            self.measures = self.tree.measures()
            counted = re.findall(r"(?m)^(?:Number of Leaves|Size of the tree) +:\s+(\d+)$", self.text[-200:])
            if list(map(int, counted)) != [self.measures["leaves"], self.measures["nodes"]]:
                raise RuntimeError(f"Weka counts {counted} leaves and nodes, but the parser {self.measures}")
        else:
            sizes = re.findall(r"(?m)^Size of the tree : (\d+)$", self.text, re.IGNORECASE)
            self.measures = {"nodes": int(sizes[0])} if len(sizes) == 1 else {}

    @staticmethod
    def train(learner: Learner, columns: Columns, rows: Array, fold: Fold | None = None) -> "Model":
        """`fold`, if given, is the fold whose training rows `rows` are."""
        start()
        try:
            classifier = Classifier(learner.classname, options=list(learner.options))
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"--classifier '{learner.name}': Weka refuses it ({cause}). Check the options.") from None
        data = _training_set(columns, rows, fold)
        started = time.perf_counter()
        classifier.build_classifier(data)
        return Model(classifier, Instances.template_instances(data, 0), columns, time.perf_counter() - started)

    @staticmethod
    def load(path: Path, columns: Columns) -> "Model":
        """Raises ValueError unless the file is a J48 model for exactly these columns."""
        start()
        try:
            stored, stored_header = serialization_read_all(str(path))
            classifier, header = Classifier(jobject=stored), Instances(stored_header)
        except Exception:
            raise ValueError("it is no J48 model, or holds more than one needs") from None
        if classifier.classname != Learner.classname or header.equal_headers(_instances(columns, np.arange(0))):
            raise ValueError("it is not the J48 model that the manifest describes")
        return Model(classifier, header, columns)

    def save(self, path: Path) -> None:
        self._classifier.serialize(str(path), self._header)

    def exact_thresholds(self) -> list[float]:
        """Those of the numeric splits, in the order printed. Only the tree as Java source has all their digits."""
        return [float(number) for number in _EXACT_THRESHOLD.findall(self._classifier.to_source("Tree"))]

    def predict(self, columns: Columns, rows: Array) -> tuple[Array, Array]:
        """Weka's class for each row, or -1 where it gives none, and its probability."""
        if {name: column.values for name, column in columns.items()} != self._declared:
            raise RuntimeError("the test rows have another header than the training rows")
        examples, pattern = distinct_patterns(self.tree, columns, rows) if self.tree else (rows, slice(None))
        step = _CELLS_AT_ONCE // (len(columns) + len(list(columns.values())[-1].names))
        classes, confidence = [], []
        for start in range(0, len(examples), step):
            data = _instances(columns, examples[start : start + step])
            probabilities = np.nan_to_num(self._classifier.distributions_for_instances(data))
            confidence.append(probabilities.max(axis=1))
            classes.append(np.where(confidence[-1] > 0, probabilities.argmax(axis=1), -1))
        return np.concatenate(classes)[pattern], np.concatenate(confidence)[pattern]
