"""`predict`: a release's class for each row of raw flows."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from harness.engine.arff import write_arff
from harness.experiment.cache import Cache
from harness.experiment.resources import Resources
from harness.files import check_output, publish
from harness.flows.sources import require_file
from harness.release.predict import Detector
from harness.report.render import inert
from harness.terminal import say

_SCHEMA = pa.schema({"file": pa.string(), "row": pa.int64(), "class": pa.string(), "confidence": pa.float64()})


def predict(release: Path, files: Sequence[Path], out: Path, with_arff: bool, resources: Resources) -> None:
    detector = Detector(release)
    names = ["predictions.csv", "rows.arff"][: 1 + with_arff]
    check_output(out, "predict", names)
    files, label = [require_file(path) for path in files], detector.manifest.columns[-1]
    classes = pa.array([*map(inert, label.values or ()), ""])
    totals: Counter[str] = Counter()
    with Cache(resources.cache).scratch() as scratch:
        with pyarrow.csv.CSVWriter(scratch / names[0], _SCHEMA) as writer:
            for piece, predicted, confidence in detector.classify(files, resources, scratch):
                rows = np.arange(len(predicted))
                columns = pa.repeat(inert(Path(piece.file).name), len(rows)), rows + piece.first_row
                writer.write(
                    pa.table([*columns, classes.take(predicted % len(classes)), confidence.round(6)], schema=_SCHEMA)
                )
                if with_arff:
                    write_arff(scratch / names[1], piece.columns, rows, append=bool(totals["rows"]))
                right = (predicted == piece.columns[label.name].data) & (predicted >= 0)
                totals.update(rows=len(rows), labelled=int(piece.labelled.sum()), correct=int(right.sum()))
        publish(out, "predict", {name: scratch / name for name in names})
    for name, count in (+detector.odd_cells).items():
        say(f"'{name}' is numeric; cells that are no number and count as missing: {count:,}")
    say(f"Wrote the class of {totals['rows']:,} rows to {out / names[0]}")
    if labelled := totals["labelled"]:
        say(f"Accuracy: {100 * totals['correct'] / labelled:.4f} % ({totals['correct']} of {labelled} labelled rows)")
