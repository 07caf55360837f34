"""`predict`: a release's class for each row of raw flows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from harness.engine.arff import write_arff
from harness.experiment.cache import Cache
from harness.experiment.pools import local_setup
from harness.experiment.resources import GIB, Resources
from harness.experiment.worker import Worker
from harness.files import check_output, publish
from harness.flows.sources import require_file
from harness.flows.table import Array
from harness.release.manifest import open_release
from harness.release.predict import Piece, Preparer, load_model, score
from harness.report.render import inert
from harness.terminal import say

_SCHEMA = pa.schema({"file": pa.string(), "row": pa.int64(), "class": pa.string(), "confidence": pa.float64()})


def predict(release: Path, files: Sequence[Path], out: Path, with_arff: bool, resources: Resources) -> None:
    manifest = open_release(release)
    names = ["predictions.csv", "rows.arff"][: 1 + with_arff]
    check_output(out, names)
    preparer, label = Preparer(manifest), manifest.columns[-1]
    pieces = preparer.pieces([require_file(path) for path in files])
    classes = pa.array([*map(inert, label.values or ()), ""])
    totals: Counter[str] = Counter()
    with (
        Cache(resources.cache).scratch() as scratch,
        ThreadPoolExecutor(1) as beside,
        Worker(local_setup(resources, scratch, GIB // 2, loads_models=True)) as worker,
    ):

        def answers() -> Iterator[tuple[Piece, tuple[Array, Array]]]:
            """Weka loads the model, and scores each piece, while the next piece is read."""
            loading = beside.submit(worker.call, load_model, release.absolute(), manifest.header)
            waiting = None
            for piece in chain(pieces, [None]):
                loading.result()
                asked = piece and (piece, beside.submit(worker.call, score, piece.columns, len(piece.labelled)))
                if waiting:
                    yield waiting[0], waiting[1].result()
                waiting = asked

        with pyarrow.csv.CSVWriter(scratch / names[0], _SCHEMA) as writer:
            for piece, (predicted, confidence) in answers():
                rows = np.arange(len(predicted))
                columns = pa.repeat(inert(Path(piece.file).name), len(rows)), rows + piece.first_row
                writer.write(
                    pa.table([*columns, classes.take(predicted % len(classes)), confidence.round(6)], schema=_SCHEMA)
                )
                if with_arff:
                    write_arff(scratch / names[1], piece.columns, rows, append=bool(totals["rows"]))
                right = (predicted == piece.columns[label.name].data) & (predicted >= 0)
                totals.update(rows=len(rows), labelled=int(piece.labelled.sum()), correct=int(right.sum()))
        publish(out, {name: scratch / name for name in names})
    for name, count in (+preparer.odd_cells).items():
        say(f"'{name}' is numeric; cells that are no number and count as missing: {count:,}")
    say(f"Wrote the class of {totals['rows']:,} rows to {out / names[0]}")
    if labelled := totals["labelled"]:
        say(f"Accuracy: {100 * totals['correct'] / labelled:.4f} % ({totals['correct']} of {labelled} labelled rows)")
