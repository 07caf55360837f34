"""Everything that Weka does, through the wrapper's own API, so that either bridge to Java serves.

Import this in a worker only: a process gets one JVM, and cannot restart or fork it.
"""

import logging
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from weka.classifiers import Classifier
from weka.core import jvm
from weka.core.classes import Random, serialization_read_all
from weka.core.converters import Loader
from weka.core.dataset import Instances

from harness.engine import midpoints
from harness.engine.arff import write_arff
from harness.engine.learner import J48, Learner
from harness.engine.midpoints import TrainingValues
from harness.engine.patterns import distinct_patterns
from harness.engine.tree import Node, parse_tree, tree_bodies, with_thresholds
from harness.errors import InputError, WorkerError
from harness.flows.table import MISSING_CODE, Array, Column

Columns = Mapping[str, Column]  # the class comes last
_CELLS_AT_ONCE = 2**22
_TRIAL_ROWS = 40
_THRESHOLD_IN_SOURCE = re.compile(r"(?m)^.{1,20} \(\(\(Double\) i\[\d+\]\)\.doubleValue\(\) <= (\S+)\) \{$")
_J48_SIZES = re.compile(r"Number of Leaves +:\s+(\d+)\s+Size of the tree +:\s+(\d+)\s*$")
_TREE_SIZE = re.compile(r"(?im)^Size of the tree : (\d+)$")


class ModelRefusedError(Exception):
    """A model file is not the J48 model that it should be."""


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__


@contextmanager
def _calling_weka() -> Iterator[None]:
    """Turn an exception from Java into a message. Any other exception is a bug of ours, and keeps its traceback."""
    try:
        yield
    except Exception as error:
        from_java = hasattr(error, "stacktrace") or hasattr(error, "throwable")  # of JPype, or of javabridge
        if not from_java:
            raise
        raise WorkerError(f"Weka failed: {_first_line(error)}. Check that the classifier suits this data.") from None


def start() -> None:
    """Start this process's JVM, unless it runs already."""
    if not jvm.started:
        try:
            jvm.start(logging_level=logging.ERROR)
        except Exception as error:
            raise WorkerError(f"Java did not start: {_first_line(error)}. Check that it is Java 11 or later.") from None


def _instances(columns: Columns, rows: Array) -> Any:
    """Return the rows as Weka reads them from ARFF. The file lies in the worker's private folder."""
    path = Path("rows.arff")
    try:
        write_arff(path, columns, rows)
        return Loader("weka.core.converters.ArffLoader").load_file(str(path), class_index="last")
    finally:
        path.unlink(missing_ok=True)


def _label(columns: Columns) -> Column:
    return list(columns.values())[-1]


def _stratified(whole: Any, folds: int, seed: int) -> tuple[Any, Any]:
    """Return a copy of a table as Weka's cross-validation orders it, and the generator that shuffles the folds."""
    data, random = Instances.copy_instances(whole), Random(seed)
    data.randomize(random)
    data.stratify(folds)
    return data, random


def _training_fold(whole: Any, folds: int, seed: int, fold: int) -> Any:
    data, random = _stratified(whole, folds, seed)
    for earlier in range(fold):
        data.train_cv(folds, earlier, random)  # each fold's shuffle draws from the same generator
    return data.train_cv(folds, fold, random)


def _numbered_rows(label: Column) -> Any:
    """Return a table of only each row's number and its class, for Weka to cut."""
    start()
    rows = np.arange(len(label.data))
    classes = Column(label.data, tuple(str(code) for code in range(len(label.names))))
    return _instances({"row": Column(rows), "class": classes}, rows)


def _row_numbers(part: Any) -> Array:
    return np.array(re.findall(r"(?m)^(\d+),", str(part)), np.int32)


def held_out_rows_of_folds(label: Column, folds: int, seed: int) -> list[Array]:
    """Return the numbers of each fold's test rows."""
    data, _ = _stratified(_numbered_rows(label), folds, seed)
    return [_row_numbers(data.test_cv(folds, fold)) for fold in range(folds)]


def training_rows_of_fold(label: Column, folds: int, seed: int, fold: int) -> Array:
    """Return the numbers of one fold's training rows, in Weka's order."""
    return _row_numbers(_training_fold(_numbered_rows(label), folds, seed, fold))


class Fold(NamedTuple):
    """One fold of a table that the worker's next training may want another fold of."""

    table: object  # identifies the table: it is equal only where the columns are
    folds: int
    seed: int
    number: int


_last_table: dict[object, Any] = {}  # at most one, as Weka holds it


def _training_set(columns: Columns, rows: Array, fold: Fold | None) -> Any:
    if fold is None:
        _last_table.clear()
        return _instances(columns, rows)
    if fold.table not in _last_table:
        _last_table.clear()  # first, so that two tables are never in memory together
        _last_table[fold.table] = _instances(columns, np.arange(len(_label(columns).data)))
    return _training_fold(_last_table[fold.table], fold.folds, fold.seed, fold.number)


def _classifier(learner: Learner, more_options: list[str]) -> Any:
    try:
        return Classifier(learner.classname, options=[*learner.options_with_full_paths, *more_options])
    except Exception as error:  # the wrapper raises plain exceptions here
        raise _refused(learner, _first_line(error)) from None


def _refused(learner: Learner, reason: str) -> InputError:
    return InputError(f"--classifier '{learner.name}': Weka refuses it ({reason}). Check the options.")


def _blame_the_options(learner: Learner, failure: WorkerError) -> None:
    """Raise a usage error if a learner fails in the same way on the plainest of tables."""
    codes = np.arange(_TRIAL_ROWS) % 2
    plain = _instances({"x": Column(codes * 1.0), "class": Column(codes, ("a", "b"))}, np.arange(_TRIAL_ROWS))
    try:
        _classifier(learner, []).build_classifier(plain)
    except Exception as error:
        if _first_line(error) in str(failure):
            raise _refused(learner, _first_line(error)) from None


def _as_weka_prints(numbers: list[float]) -> list[str]:
    """Round numbers as J48 prints its thresholds. Weka prints the cells of a table with the same function."""
    table = {"number": Column(np.array(numbers))}
    return str(_instances(table, np.arange(len(numbers)))).partition("@data\n")[2].split()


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
        data = _training_set(columns, rows, fold)
        started = time.perf_counter()
        try:
            with _calling_weka():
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
        difference = header.equal_headers(_instances(columns, np.arange(0)))  # None where there is none
        if classifier.classname != J48 or difference:
            raise ModelRefusedError("it is not the J48 model that the manifest describes")
        return Model(classifier, header, columns)

    def save(self, path: Path) -> None:
        """Write the model and its header, as stock Weka opens them."""
        assert self._training_values is None
        with _calling_weka():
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
        step = _CELLS_AT_ONCE // (len(columns) + len(_label(columns).names))
        # Weka's own evaluation hides the true class from the classifier too.
        *_, label = columns
        unknown = np.broadcast_to(np.int8(MISSING_CODE), len(columns[label].data))
        columns = {**columns, label: replace(columns[label], data=unknown)}
        classes, confidence = [], []
        for first in range(0, len(rows), step):
            data = _instances(columns, rows[first : first + step])
            with _calling_weka():
                probabilities = np.nan_to_num(self._classifier.distributions_for_instances(data))
            highest = probabilities.max(axis=1)
            classes.append(np.where(highest > 0, probabilities.argmax(axis=1), -1))
            confidence.append(highest)
        return np.concatenate(classes), np.concatenate(confidence)
