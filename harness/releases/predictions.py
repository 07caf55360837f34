"""A release's answers for raw flows, as a file or as a table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from harness.engine.arff import write_arff
from harness.errors import InputError
from harness.execution.cache import Cache
from harness.execution.resources import Resources
from harness.flows.folders import log_files
from harness.flows.table import unique_names
from harness.flows.unpacking import require_file
from harness.outputs import check_output, publish
from harness.releases.detector import Answers, Detector
from harness.releases.pieces import PieceReader
from harness.releases.scoring import Totals
from harness.releases.site import Site
from harness.report.spreadsheets import inert_table

PREDICTIONS = "predictions.csv"
_MODEL_ROWS = "rows.arff"


@dataclass(frozen=True)
class Destination:
    """Where the answers go."""

    folder: Path | None
    with_arff: bool = False  # the folder also gets the rows as the model takes them
    in_memory: bool = False

    def __post_init__(self) -> None:
        if self.with_arff and not self.folder:
            raise InputError("arff needs a folder to be written into. Give out.")

    @property
    def files(self) -> list[str]:
        """The names of the files to write."""
        return [PREDICTIONS, _MODEL_ROWS] if self.with_arff else [PREDICTIONS]


class _FileNames:
    """Names each file without its folder, unless another file would get the same name."""

    def __init__(self, files: Sequence[Path]) -> None:
        counts = Counter(path.name for path in set(files))
        self._owners: dict[str, str | None] = {name: None for name, count in counts.items() if count > 1}

    def of(self, file: str) -> str:
        """Return the name for a file, which may lie in an archive."""
        name = Path(file).name
        return name if self._owners.setdefault(name, file) == file else file


def predict_all(
    release: Path, logs: Sequence[Path], site: Site, destination: Destination, resources: Resources
) -> tuple[Totals, Any]:
    """Classify all rows. Return the counts, and the answers as an Arrow table if they are wanted in memory."""
    detector = Detector(release)
    reader = PieceReader(detector.manifest, site)
    if destination.folder:
        check_output(destination.folder, "predict", destination.files)
    files = [require_file(path) for path in log_files(logs)]
    file_names, totals, tables = _FileNames(files), Totals(detector.manifest), []
    with Cache(resources.cache).scratch() as scratch:
        for answers in detector.classify(reader.pieces(files), resources, scratch):
            table = _as_table(answers, file_names.of(answers.piece.file))
            if destination.in_memory:
                tables.append(table)
            if destination.folder:
                with (scratch / PREDICTIONS).open("ab") as file:
                    pyarrow.csv.write_csv(
                        inert_table(table), file, pyarrow.csv.WriteOptions(include_header=totals.rows == 0)
                    )
            if destination.with_arff:
                rows = np.arange(len(answers.piece))
                write_arff(scratch / _MODEL_ROWS, answers.piece.columns, rows, append=totals.rows > 0)
            totals.add(answers)
        if destination.folder:
            publish(destination.folder, "predict", {name: scratch / name for name in destination.files})
    totals.notes += reader.notes()
    return totals, pa.concat_tables(tables) if tables else None


def _as_table(answers: Answers, file: str) -> Any:
    piece = answers.piece
    # The last name is empty, and serves the rows for which Weka gives no class.
    names = pa.array([*piece.label.names, ""])
    columns = {
        "file": pa.DictionaryArray.from_arrays(np.zeros(len(piece), np.int32), [file]),
        "row": np.arange(len(piece)) + piece.first_row,
        "class": pa.DictionaryArray.from_arrays(answers.classes % len(names), names),
        "confidence": answers.confidence.round(6),
    }
    return pa.table([*columns.values(), *piece.copied.values()], unique_names([*columns, *piece.copied]))
