"""An opened release, which classifies raw flows in a worker."""

from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from harness.errors import InputError
from harness.execution.pools import single_worker
from harness.execution.resources import GIB, Resources
from harness.flows.table import Array, Column
from harness.releases.manifest import MODEL, open_release

if TYPE_CHECKING:
    from harness.engine.model import Model
    from harness.releases.pieces import Piece  # the worker imports this module, and needs no readers

EXPECTED_HEAP = GIB // 2
_model_in_worker: "Model | None" = None


class Answers(NamedTuple):
    """Weka's answers for the rows of one piece."""

    piece: "Piece"
    classes: Array  # codes into the model's classes, or -1 where Weka gives none
    confidence: Array


class Detector:
    """A release whose files match their checksums."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = open_release(folder)

    def classify(
        self, pieces: Iterable["Piece"], resources: Resources, scratch: Path
    ) -> Generator[Answers, None, None]:
        """Yield the answers for each piece, in their order."""
        with (
            ThreadPoolExecutor(1) as beside,
            single_worker(resources, scratch, EXPECTED_HEAP, loads_models=True) as worker,
        ):

            def answer(piece: "Piece") -> Answers:
                return Answers(piece, *worker.call(_score, piece.columns, len(piece)))

            # Weka loads the model, and scores each piece, while the next piece is read.
            loading = beside.submit(worker.call, _keep_model, self.folder.absolute(), self.manifest.header)
            previous: Future[Answers] | None = None
            for piece in pieces:
                loading.result()
                current = beside.submit(answer, piece)
                if previous:
                    yield previous.result()
                previous = current
            if previous:
                yield previous.result()


def load_model(release: Path, header: dict[str, Column]) -> "Model":
    """Load a release's model in a worker, whose JVM admits only the classes of a J48 model."""
    from harness.engine.model import Model, ModelRefusedError

    try:
        return Model.load(release / MODEL, header)
    except ModelRefusedError as error:
        raise InputError(f"{release / MODEL} is refused: {error}. Get the release again from its maker.") from None


def _keep_model(release: Path, header: dict[str, Column]) -> None:
    global _model_in_worker
    _model_in_worker = load_model(release, header)


def _score(columns: dict[str, Column], rows: int) -> tuple[Array, Array]:
    assert _model_in_worker
    return _model_in_worker.predict(columns, np.arange(rows))
