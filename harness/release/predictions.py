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
from harness.flows.unpacking import require_file
from harness.outputs import check_output, publish
from harness.release.detector import Answers, Detector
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

    def add(self, answers: Answers) -> None:
        """Count one more piece."""
        piece = answers.piece
        self.rows += len(piece)
        self.labelled += int(piece.labelled.sum())
        self.correct += int(((answers.classes == piece.label.data) & (answers.classes >= 0)).sum())
        self.odd_cells += piece.odd_cells


def write_predictions(release: Path, logs: Sequence[Path], out: Path, with_arff: bool, resources: Resources) -> Totals:
    """Write `predictions.csv` into `out`; with `with_arff`, also the rows as the model takes them."""
    detector = Detector(release)
    names = [PREDICTIONS, _MODEL_ROWS] if with_arff else [PREDICTIONS]
    check_output(out, "predict", names)
    for path in logs:
        require_file(path)
    totals = Totals()
    with Cache(resources.cache).scratch() as scratch:
        with pyarrow.csv.CSVWriter(scratch / PREDICTIONS, _SCHEMA) as writer:
            for answers in detector.classify(logs, resources, scratch):
                writer.write(_as_table(answers))
                if with_arff:
                    rows = np.arange(len(answers.piece))
                    write_arff(scratch / _MODEL_ROWS, answers.piece.columns, rows, append=totals.rows > 0)
                totals.add(answers)
        publish(out, "predict", {name: scratch / name for name in names})
    return totals


def _as_table(answers: Answers) -> Any:
    piece = answers.piece
    # The last name is empty, and serves the rows for which Weka gives no class.
    names = pa.array([*map(inert, piece.label.names), ""])
    columns = {
        "file": pa.repeat(inert(Path(piece.file).name), len(piece)),
        "row": np.arange(len(piece)) + piece.first_row,
        "class": names.take(answers.classes % len(names)),
        "confidence": answers.confidence.round(6),
    }
    return pa.table(columns, schema=_SCHEMA)
