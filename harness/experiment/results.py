"""A finished run as it is stored: `results.csv`, `run.json` and the trees. Reports are drawn from these alone."""

import io
import json
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import harness
from harness.engine.java import weka_version
from harness.errors import InputError
from harness.experiment import metrics
from harness.experiment.cells import Cell, Outcome
from harness.experiment.export import stock_arguments
from harness.experiment.runner import Study
from harness.flows.cells import class_key
from harness.flows.table import Array, Description
from harness.privacy.search import mask

FORMAT = 2
_TEXT = ["dataset", "train", "test", "scheme", "classifier", "status", "cause", "cell"]
_COUNTS = """tested correct nodes leaves empty_leaves nonempty_nodes depth train_addresses test_addresses
    source_addresses destination_addresses smallest_group lone_hosts exempt_hosts named_addresses""".split()  # noqa: SIM905
_RATES = ["accuracy", "majority_accuracy", "macro_recall", "majority_macro_recall", "tpr", "fpr", "tnr", "fnr"]
_COLUMNS = [*_TEXT[:6], *_COUNTS, *_RATES, "releasable", *_TEXT[6:]]


@dataclass(frozen=True)
class Source:
    """Where a dataset's rows came from, and how they were read."""

    title: str
    role: str  # paper, stand-in, generated or own
    about: Description
    checksums: dict[str, str]
    how_to_convert: str  # writes a cell's ARFF files; `{scheme}` and `{train}` stand for the cell's
    settings: dict[str, list[str]] = field(default_factory=dict)  # the value and its meaning
    incomparable: str = ""


@dataclass(frozen=True)
class CellDetails:
    confusions: list[list[list[int]]]  # for each fold: actual class, predicted class, rows
    stock_commands: list[str]
    training_seconds: float
    excerpt: str = ""
    outline: Sequence[tuple[int, str]] = ()

    def matrices(self, classes: int) -> Array:
        stack = np.zeros((len(self.confusions), classes, classes + 1), np.int64)
        for fold, entries in enumerate(self.confusions):
            actual, predicted, rows = np.array(entries).T
            stack[fold, actual, predicted] = rows
        return stack


@dataclass(frozen=True)
class Run:
    command: str  # reproduce or study
    results: pd.DataFrame
    sources: dict[str, Source]
    cells: dict[str, CellDetails]
    versions: dict[str, str]
    tolerance: float
    min_hosts: int
    min_addresses: int
    placeholders: bool  # whether every address value and rare value is hidden
    not_run: dict[str, str]  # why, for each of the paper's datasets that has no source

    @staticmethod
    def parse(files: Mapping[str, bytes]) -> "Run":
        stored = json.loads(files["run.json"])
        if (found := stored.pop("format")) not in (1, FORMAT):
            raise InputError(f"The results have format {found}, and this iptrunc reads {FORMAT}. Upgrade iptrunc.")
        stored["sources"] = {
            name: Source(**source | {"about": Description(**source["about"])})
            for name, source in stored["sources"].items()
        }
        stored["cells"] = {name: CellDetails(**details) for name, details in stored["cells"].items()}
        results = read_results(files["results.csv"])
        if found == 1:
            # Format 1 had no bound on the size of a prefix, and showed those with two hosts or more.
            stored |= {"min_addresses": 1, "placeholders": False}
            results["releasable"] = ~results.scheme.isin(["original", "cryptopan"])
        if absent := [name for name in _COLUMNS if name not in results]:
            raise ValueError(f"results.csv has no column '{absent[0]}'")
        return Run(results=results, **stored)


def read_results(content: bytes) -> pd.DataFrame:
    types: Any = dict.fromkeys(_TEXT, "str") | dict.fromkeys(_COUNTS, "Int64") | dict.fromkeys(_RATES, "float")
    results: pd.DataFrame = pd.read_csv(io.BytesIO(content), dtype=types | {"releasable": "boolean"})
    return results


def read_stored(folder: Path) -> dict[str, bytes]:
    """The files of a finished run, checked."""
    try:
        files = {name: (folder / name).read_bytes() for name in ("run.json", "results.csv")}
        run = Run.parse(files)
        if set(run.results.cell) != set(run.cells):
            raise ValueError("results.csv and run.json list different cells")
        trees = [f"trees/{name}.txt.gz" for name, cell in run.cells.items() if cell.outline and "/" not in name]
        return files | {name: (folder / name).read_bytes() for name in trees if (folder / name).exists()}
    except FileNotFoundError as error:
        raise InputError(f"{error.filename} does not exist. Give the --out folder of reproduce or study.") from None
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(f"The results in {folder} are damaged ({error}). Run the study again.") from None


def result_row(cell: Cell, outcome: Outcome, classes: Sequence[str]) -> dict[str, Any]:
    row: dict[str, Any] = {"dataset": cell.dataset, "train": cell.split.train, "test": cell.split.test}
    row |= {"scheme": cell.scheme.name, "classifier": cell.learner.name, "cell": cell.name}
    if outcome.failure:
        return row | {"status": "failed", "cause": mask(outcome.failure)}
    confusion = np.sum(outcome.confusions, axis=0)
    row |= {"status": "done", **outcome.measures, **metrics.detection(confusion)}
    row["majority_accuracy"] = 100 * outcome.majority_correct / row["tested"]
    if "empty_leaves" in row:
        row["nonempty_nodes"] = row["nodes"] - row["empty_leaves"]
    for name, measure in (("recall", metrics.recall), ("precision", metrics.precision)):
        row |= {f"{name}:{class_key(label)}": 100 * v for label, v in zip(classes, measure(confusion), strict=True)}
    return row


def store(
    studies: Sequence[Study], sources: Mapping[str, Source], show_addresses: bool, **described: object
) -> dict[str, bytes]:
    """The files of a run. `described` gives the fields of `Run` that the studies do not."""
    rows, details, trees = [], {}, {}
    for study in studies:
        for cell in study.cells:
            outcome = study.outcomes[cell.name]
            rows.append(result_row(cell, outcome, list(sources[cell.dataset].about.classes)))
            tree = outcome.trees.get(show_addresses)
            details[cell.name] = CellDetails(
                [np.column_stack([*m.nonzero(), m[m > 0]]).tolist() for m in outcome.confusions],
                [shlex.join(["java", "-cp", "weka.jar", *words]) for words in stock_arguments(cell, Path("arff"))],
                round(outcome.seconds, 2),
                tree.excerpt if tree else "",
                tree.outline if tree else (),
            )
            if tree:
                trees[f"trees/{cell.name}.txt.gz"] = tree.text
    table = pd.DataFrame(rows, columns=list({name: None for row in [_COLUMNS, *rows] for name in row}))
    java = sorted({outcome.java for study in studies for outcome in study.outcomes.values()} - {""})
    run = {
        "format": FORMAT,
        **described,
        "placeholders": not show_addresses,
        "versions": {"iptrunc": harness.__version__, "Weka": weka_version(), "Java": ", ".join(java) or "not used"},
        "sources": {name: asdict(source) for name, source in sources.items()},
        "cells": {name: vars(cell) for name, cell in details.items()},
    }
    results = table.astype(dict.fromkeys(_COUNTS, "Int64")).to_csv(index=False, lineterminator="\n")
    return {"results.csv": results.encode(), "run.json": json.dumps(run).encode(), **trees}
