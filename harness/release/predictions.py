"""Writing a release's answers for raw flows into an output folder."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from harness.engine.arff import write_arff
from harness.execution.cache import Cache
from harness.execution.resources import Resources
from harness.flows.folders import log_files
from harness.flows.unpacking import require_file
from harness.outputs import check_output, publish
from harness.release.detector import Answers, Detector
from harness.release.site import Site
from harness.report.render import inert

PREDICTIONS = "predictions.csv"
_MODEL_ROWS = "rows.arff"
_SCHEMA = pa.schema({"file": pa.string(), "row": pa.int64(), "class": pa.string(), "confidence": pa.float64()})


@dataclass
class Totals:
    """What was counted while predicting."""

    rows: int = 0
    labelled: int = 0
    correct: int = 0
    odd_cells: Counter[str] = field(default_factory=Counter)  # by numeric column, the cells that were no number
    empty: list[str] = field(default_factory=list)  # the model's columns in which no row had a cell

    def add(self, answers: Answers) -> None:
        """Count one more piece."""
        piece = answers.piece
        self.rows += len(piece)
        self.labelled += int(piece.labelled.sum())
        self.correct += int(((answers.classes == piece.label.data) & (answers.classes >= 0)).sum())
        self.odd_cells += piece.odd_cells
        self.empty = [name for name in self.empty if name not in piece.filled]


class _FileNames:
    """Names each file without its folder, unless another file would get the same name."""

    def __init__(self, files: Sequence[Path]) -> None:
        counts = Counter(path.name for path in set(files))
        self._owners: dict[str, str | None] = {name: None for name, count in counts.items() if count > 1}

    def of(self, file: str) -> str:
        """Return the name for a file, which may lie in an archive."""
        name = Path(file).name
        return name if self._owners.setdefault(name, file) == file else file


def write_predictions(
    release: Path, logs: Sequence[Path], site: Site, out: Path, with_arff: bool, resources: Resources
) -> Totals:
    """Write `predictions.csv` into `out`; with `with_arff`, also the rows as the model takes them."""
    detector = Detector(release)
    names = [PREDICTIONS, _MODEL_ROWS] if with_arff else [PREDICTIONS]
    check_output(out, "predict", names)
    files = [require_file(path) for path in log_files(logs)]
    file_names = _FileNames(files)
    totals = Totals(empty=[column.name for column in detector.manifest.features])
    with Cache(resources.cache).scratch() as scratch:
        with pyarrow.csv.CSVWriter(scratch / PREDICTIONS, _SCHEMA) as writer:
            for answers in detector.classify(files, site, resources, scratch):
                writer.write(_as_table(answers, file_names.of(answers.piece.file)))
                if with_arff:
                    rows = np.arange(len(answers.piece))
                    write_arff(scratch / _MODEL_ROWS, answers.piece.columns, rows, append=totals.rows > 0)
                totals.add(answers)
        publish(out, "predict", {name: scratch / name for name in names})
    return totals


def _as_table(answers: Answers, file: str) -> Any:
    piece = answers.piece
    # The last name is empty, and serves the rows for which Weka gives no class.
    names = pa.array([*map(inert, piece.label.names), ""])
    columns = {
        "file": pa.repeat(inert(file), len(piece)),
        "row": np.arange(len(piece)) + piece.first_row,
        "class": names.take(answers.classes % len(names)),
        "confidence": answers.confidence.round(6),
    }
    return pa.table(columns, schema=_SCHEMA)
