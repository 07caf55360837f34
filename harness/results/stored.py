"""A finished run as it is stored: `results.csv`, `run.json` and the trees. Reports are drawn from these alone."""

import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from harness.errors import InputError
from harness.flows.table import TableSummary
from harness.results.metrics import Entries, total_matrix
from harness.results.migrations import FORMAT, migrate
from harness.results.splits import Split, parse_split

RESULTS = "results.csv"
DETAILS = "run.json"
VERIFIED = "verified"  # what a cell's `stock_check` says where stock Weka gave the same

_CELL_COLUMNS = ["dataset", "train", "test", "scheme", "classifier", "status"]
_COUNT_COLUMNS = [
    *("tested", "correct", "nodes", "leaves", "empty_leaves", "nonempty_nodes", "depth"),
    *("train_addresses", "test_addresses", "source_addresses", "destination_addresses"),
    *("smallest_group", "lone_hosts", "exempt_hosts", "named_addresses", "disclosed"),
]
_RATE_COLUMNS = ["accuracy", "majority_accuracy", "macro_recall", "majority_macro_recall", "tpr", "fpr", "tnr", "fnr"]
_OF_A_FINISHED_CELL = [
    *("tested", "correct", "accuracy", "macro_recall", "majority_accuracy", "majority_macro_recall"),
    *("releasable", "portable", "disclosed"),
]
# Every table of results has these columns, in this order. Those of each class follow, and `verified`, or a
# study's `recommendation` and `why`.
_COLUMN_TYPES: dict[str, Any] = {
    **dict.fromkeys(_CELL_COLUMNS, "str"),
    **dict.fromkeys(_COUNT_COLUMNS, "Int64"),
    **dict.fromkeys(_RATE_COLUMNS, "float"),
    "releasable": "boolean",
    "portable": "boolean",
    "cause": "str",
    "cell": "str",
}


@dataclass(frozen=True)
class Provenance:
    """Where the rows of one input came from, and how they were read."""

    title: str
    role: str  # paper, stand-in, generated or own
    summary: TableSummary
    checksums: dict[str, str]  # by file
    how_to_convert: str  # the command that writes a cell's ARFF files; `{scheme}` and `{train}` stand for the cell's
    settings: dict[str, list[str]] = field(default_factory=dict)  # by assumption, its value and its meaning
    incomparable: str = ""  # why results on these files cannot be set against the paper's
    command: str = ""  # that made a study, without any path of its machine


@dataclass(frozen=True)
class CellDetails:
    """What is stored of a cell beside its row in `results.csv`."""

    confusions: list[Entries]  # for each fold
    stock_commands: list[str]
    training_seconds: float
    excerpt: str = ""  # a few lines of the tree
    outline: Sequence[tuple[int, str]] = ()  # the tree's busiest lines, each with the index of its parent or -1
    stock_check: str = ""  # with --verify: `verified`, or else why not


@dataclass(frozen=True)
class Variation:
    """A dataset's cheapest split, run with one setting changed."""

    dataset: str
    setting: str
    value: str
    cells: list[dict[str, Any]]  # a few of the columns of `results.csv`, for each cell that finished
    cause: str = ""  # why some did not

    @property
    def name(self) -> str:
        """The change, such as `ports=nominal`."""
        return f"{self.setting}={self.value}"


def tree_file(cell: str) -> str:
    """Name the file of a cell's tree."""
    return f"trees/{cell}.txt.gz"


@dataclass(frozen=True)
class StoredRun:
    """Everything that one `study` or `reproduce` found."""

    command: str  # study or reproduce
    results: pd.DataFrame  # one row for each cell
    inputs: dict[str, Provenance]  # by the name in the `dataset` column
    cells: dict[str, CellDetails]  # by the name in the `cell` column
    versions: dict[str, str]
    tolerance: float
    min_hosts: int
    min_addresses: int
    placeholders: bool  # whether every address value and rare value is hidden
    not_run: dict[str, str]  # why, for each of the paper's datasets that is no input
    sweep: Sequence[Variation] = ()

    def splits(self) -> dict[str, Split]:
        """Return the split of each cell, by the cell's name."""
        named = self.results[["cell", "train", "test"]].to_numpy()
        return {cell: parse_split(train, test) for cell, train, test in named}

    def files(self) -> dict[str, bytes]:
        """Return the content of `results.csv` and `run.json`."""
        details = {name: value for name, value in vars(self).items() if name not in ("results", "inputs", "cells")}
        details["sources"] = {name: _provenance_to_json(provenance) for name, provenance in self.inputs.items()}
        details["sweep"] = [vars(variation) for variation in self.sweep]
        details["cells"] = {name: vars(cell) for name, cell in self.cells.items()}
        return {
            RESULTS: self.results.to_csv(index=False, lineterminator="\n").encode(),
            DETAILS: json.dumps({"format": FORMAT, **details}).encode(),
        }

    @staticmethod
    def parse(files: Mapping[str, bytes]) -> "StoredRun":
        """Read what `files` wrote, in this or any earlier format."""
        details = json.loads(files[DETAILS])
        results = pd.read_csv(io.BytesIO(files[RESULTS]), dtype=_COLUMN_TYPES)
        migrate(details, results)
        absent = [name for name in _COLUMN_TYPES if name not in results]
        if absent:
            raise ValueError(f"{RESULTS} has no column '{absent[0]}'")
        details["inputs"] = {name: source | {"summary": source["about"]} for name, source in details["sources"].items()}
        return msgspec.convert(details | {"results": results}, StoredRun)  # which checks every type


def results_table(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Make the table of `results.csv` from one mapping for each cell."""
    table = pd.DataFrame(list(rows))
    others = [name for name in table if name not in _COLUMN_TYPES]
    return table.reindex(columns=[*_COLUMN_TYPES, *others]).astype(_COLUMN_TYPES).copy()  # which joins its many parts


def _provenance_to_json(provenance: Provenance) -> dict[str, Any]:
    stored = asdict(provenance)
    stored["about"] = stored.pop("summary")
    return stored


def _check_that_it_fits(run: StoredRun) -> None:
    """Raise ValueError where an edit has left the results incomplete, or at odds with the details."""
    if run.splits().keys() != run.cells.keys() or len(run.results) != len(run.cells):
        raise ValueError(f"{RESULTS} and {DETAILS} list different cells")
    for line, row in enumerate(run.results.to_dict("records"), 2):
        needed = [*_CELL_COLUMNS, *(_OF_A_FINISHED_CELL if row["status"] == "done" else ["cause"])]
        if empty := [name for name in needed if pd.isna(row[name])]:
            raise ValueError(f"{RESULTS}, line {line}, has no '{empty[0]}'")
        if row["dataset"] not in run.inputs:
            raise ValueError(f"{RESULTS}, line {line}, names a dataset that {DETAILS} lacks")
        matrix = total_matrix(run.cells[row["cell"]].confusions, len(run.inputs[row["dataset"]].summary.classes))
        if row["status"] == "done" and (matrix.sum(), matrix.trace()) != (row["tested"], row["correct"]):
            raise ValueError(f"{RESULTS}, line {line}, has other counts than {DETAILS}")


def read_stored(folder: Path) -> dict[str, bytes]:
    """Read the files of a finished run, and check that they fit together."""
    try:
        files = {name: (folder / name).read_bytes() for name in (DETAILS, RESULTS)}
        run = StoredRun.parse(files)
        _check_that_it_fits(run)
    except FileNotFoundError as error:
        raise InputError(f"{error.filename} does not exist. Give the --out folder of reproduce or study.") from None
    except (ValueError, TypeError, KeyError, AttributeError, IndexError) as error:
        raise InputError(f"The results in {folder} are damaged ({error}). Run the study again.") from None
    for cell in run.cells:
        if "/" not in cell and (folder / tree_file(cell)).is_file():  # an edited name must not lead out of the folder
            files[tree_file(cell)] = (folder / tree_file(cell)).read_bytes()
    return files
