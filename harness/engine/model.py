"""Training, saving, opening and asking Weka's classifiers."""

import re
import time
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from weka.classifiers import Classifier
from weka.core.classes import serialization_read_all
from weka.core.dataset import Instances

from harness.engine import midpoints
from harness.engine.instances import Columns, label_of, to_instances
from harness.engine.jvm import calling_weka, first_line, start
from harness.engine.learner import J48, Learner
from harness.engine.midpoints import TrainingValues
from harness.engine.patterns import distinct_patterns
from harness.engine.training_set import Fold, training_set
from harness.engine.tree import Node, parse_tree, tree_bodies, with_thresholds
from harness.errors import InputError, WorkerError
from harness.flows.table import MISSING_CODE, Array, Column

_CELLS_AT_ONCE = 2**22
_TRIAL_ROWS = 40
_THRESHOLD_IN_SOURCE = re.compile(r"(?m)^.{1,20} \(\(\(Double\) i\[\d+\]\)\.doubleValue\(\) <= (\S+)\) \{$")
_J48_SIZES = re.compile(r"Number of Leaves +:\s+(\d+)\s+Size of the tree +:\s+(\d+)\s*$")
_TREE_SIZE = re.compile(r"(?im)^Size of the tree : (\d+)$")


class ModelRefusedError(Exception):
    """A model file is not the J48 model that it should be."""


def _classifier(learner: Learner, more_options: list[str]) -> Any:
    try:
        return Classifier(learner.classname, options=[*learner.options_with_full_paths, *more_options])
    except Exception as error:  # the wrapper raises plain exceptions here
        raise _refused(learner, first_line(error)) from None


def _refused(learner: Learner, reason: str) -> InputError:
    return InputError(f"--classifier '{learner.name}': Weka refuses it ({reason}). Check the options.")


def _blame_the_options(learner: Learner, failure: WorkerError) -> None:
    """Raise a usage error if a learner fails in the same way on the plainest of tables."""
    codes = np.arange(_TRIAL_ROWS) % 2
    plain = to_instances({"x": Column(codes * 1.0), "class": Column(codes, ("a", "b"))}, np.arange(_TRIAL_ROWS))
    try:
        _classifier(learner, []).build_classifier(plain)
    except Exception as error:
        if first_line(error) in str(failure):
            raise _refused(learner, first_line(error)) from None


def _as_weka_prints(numbers: list[float]) -> list[str]:
    """Round numbers as J48 prints its thresholds. Weka prints the cells of a table with the same function."""
    table = {"number": Column(np.array(numbers))}
    return str(to_instances(table, np.arange(len(numbers)))).partition("@data\n")[2].split()


class Model:
    """A trained classifier, and in `seconds` Weka's own training time."""

    def __init__(
        self,
        classifier: Any,
        header: Any,
        columns: Columns,
        seconds: float = 0.0,
        training_values: TrainingValues | None = None,
    ) -> None:
        """`training_values` are given for a J48 that kept its midpoints."""
        self._classifier = classifier
        self._header = header
        self._declared = {name: column.values for name, column in columns.items()}
        self._training_values = training_values
        self.seconds = seconds

    @cached_property
    def text(self) -> str:
        """The model as Weka prints it, if it is made of trees."""
        return str(self._classifier) if ".trees." in self._classifier.classname else ""

    @cached_property
    def tree(self) -> Node | None:
        """The parsed tree, if it is J48's."""
        if self._classifier.classname != J48:
            return None
        *_, classes = self._declared.values()
        return parse_tree(tree_bodies(self.text)[0], self._declared, classes or ())

    @cached_property
    def measures(self) -> dict[str, int]:
        """What is known of its size, under the names that `results.csv` uses."""
        if self.tree is None:
            sizes = _TREE_SIZE.findall(self.text)
            return {"nodes": int(sizes[0])} if len(sizes) == 1 else {}
        measures, printed = self.tree.measures(), _J48_SIZES.search(self.text[-200:])
        if not printed or (int(printed[1]), int(printed[2])) != (measures["leaves"], measures["nodes"]):
            raise RuntimeError(f"Weka prints the sizes {printed and printed.groups()}, but we parse {measures}")
        return measures

    @staticmethod
    def train(
        learner: Learner, columns: Columns, rows: Array, fold: Fold | None = None, quick: bool = False
    ) -> "Model":
        """Train on `rows`.

        `fold`, if given, is the fold whose training rows they are. With `quick`, J48 may keep its midpoints, as
        `midpoints.py` explains. Such a model cannot be saved, and needs `with_default_thresholds` to be shown.
        """
        start()
        keeps_midpoints = quick and midpoints.can_keep_midpoints(learner, columns)
        classifier = _classifier(learner, [midpoints.OPTION] if keeps_midpoints else [])
        data = training_set(columns, rows, fold, for_quick_j48=keeps_midpoints)
        started = time.perf_counter()
        try:
            with calling_weka():
                classifier.build_classifier(data)
        except WorkerError as error:
            _blame_the_options(learner, error)
            raise
        seconds = time.perf_counter() - started
        values = TrainingValues(columns, rows) if keeps_midpoints else None
        return Model(classifier, Instances.template_instances(data, 0), columns, seconds, values)

    def with_default_thresholds(self) -> tuple[str, Node]:
        """Return the text and the tree that J48 prints by default. Call it last: it changes this model's tree."""
        assert self.tree
        values, splits = self._training_values, self.tree.numeric_splits()
        if values is None or not splits:
            return self.text, self.tree
        if all(values.are_whole(name) for name in {split.attribute for split in splits}):
            exact = {split: float(split.children[0].value) for split in splits}
        else:
            exact = self.exact_thresholds()
        printed = _as_weka_prints([values.threshold(split.attribute, exact[split]) for split in splits])
        return with_thresholds(self.text, self.tree, dict(zip(splits, printed, strict=True))), self.tree

    @staticmethod
    def load(path: Path, columns: Columns) -> "Model":
        """Open a model file. Raises `ModelRefusedError` unless it is a J48 model for exactly these columns."""
        start()
        try:
            stored_classifier, stored_header = serialization_read_all(str(path))
            classifier, header = Classifier(jobject=stored_classifier), Instances(stored_header)
        except Exception:  # the file may hold anything
            raise ModelRefusedError("it is no J48 model, or holds more than one needs") from None
        difference = header.equal_headers(to_instances(columns, np.arange(0)))  # None where there is none
        if classifier.classname != J48 or difference:
            raise ModelRefusedError("it is not the J48 model that the manifest describes")
        return Model(classifier, header, columns)

    def save(self, path: Path) -> None:
        """Write the model and its header, as stock Weka opens them."""
        assert self._training_values is None
        with calling_weka():
            self._classifier.serialize(str(path), self._header)

    def exact_thresholds(self) -> dict[Node, float]:
        """Return the threshold of each of J48's numeric splits, with all its digits."""
        assert self.tree
        # The printed tree rounds them. The tree as Java source does not, and has them in the same order.
        thresholds = _THRESHOLD_IN_SOURCE.findall(self._classifier.to_source("Tree"))
        return dict(zip(self.tree.numeric_splits(), map(float, thresholds), strict=True))

    def predict(self, columns: Columns, rows: Array, by_pattern: bool = True) -> tuple[Array, Array]:
        """Return Weka's class for each row, or -1 where it gives none, and the probability of that class.

        Without `by_pattern`, Weka scores every row, and its tree need not be printed and parsed.
        """
        # Weka does not compare the headers, and would score rows under another one without a word.
        if {name: column.values for name, column in columns.items()} != self._declared:
            raise RuntimeError("the test rows have another header than the training rows")
        if self._training_values:
            columns, rows = self._training_values.raised(columns, rows), np.arange(len(rows))
        if not by_pattern or self.tree is None:
            return self._score(columns, rows)
        examples, pattern_of_row = distinct_patterns(self.tree, columns, rows)
        classes, confidence = self._score(columns, examples)
        return classes[pattern_of_row], confidence[pattern_of_row]

    def _score(self, columns: Columns, rows: Array) -> tuple[Array, Array]:
        step = _CELLS_AT_ONCE // (len(columns) + len(label_of(columns).names))
        # Weka's own evaluation hides the true class from the classifier too.
        *_, label = columns
        unknown = np.broadcast_to(np.int8(MISSING_CODE), len(columns[label].data))
        columns = {**columns, label: replace(columns[label], data=unknown)}
        classes, confidence = [], []
        for first in range(0, len(rows), step):
            data = to_instances(columns, rows[first : first + step])
            with calling_weka():
                probabilities = np.nan_to_num(self._classifier.distributions_for_instances(data))
            highest = probabilities.max(axis=1)
            classes.append(np.where(highest > 0, probabilities.argmax(axis=1), -1))
            confidence.append(highest)
        return np.concatenate(classes), np.concatenate(confidence)
