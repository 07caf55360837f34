"""Raw flows through a release's scheme and model, a piece at a time."""

import re
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from harness.errors import InputError
from harness.experiment.pools import local_setup
from harness.experiment.resources import GIB, Resources
from harness.experiment.worker import Worker
from harness.flows.cells import Batch, class_key, to_classes, to_names, to_numbers
from harness.flows.columns import typed
from harness.flows.endpoints import has_endpoints, port_column, split_endpoints
from harness.flows.formats import read_batches
from harness.flows.load import find_column
from harness.flows.table import Array, Column, concatenate
from harness.privacy.screening import RARE
from harness.release.manifest import MODEL, Attribute, open_release

if TYPE_CHECKING:
    from harness.engine.jvm import Model

_CELLS_AT_ONCE = 2**22
_loaded: list["Model"] = []  # in the worker


def load_model(release: Path, header: dict[str, Column]) -> None:
    """This and `score` run in a worker whose JVM has the serial filter."""
    from harness.engine.jvm import Model

    try:
        _loaded.append(Model.load(release / MODEL, header))
    except ValueError as error:
        raise InputError(f"{release / MODEL} is refused: {error}. Get the release again from its maker.") from None


def score(columns: dict[str, Column], rows: int) -> tuple[Array, Array]:
    return _loaded[0].predict(columns, np.arange(rows))


@dataclass
class Piece:
    """Consecutive rows of one file, as the model takes them."""

    file: str
    first_row: int
    columns: dict[str, Column]
    labelled: Array  # also where the model does not know the label


class Detector:
    """An opened release, which classifies raw flows."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = open_release(folder)
        self.odd_cells: Counter[str] = Counter()  # by numeric column, the cells so far that were no number
        self._schemes = self.manifest.schemes()

    def classify(
        self, paths: Sequence[Path], resources: Resources, scratch: Path
    ) -> Generator[tuple[Piece, Array, Array], None, None]:
        """Yield each piece of the files with Weka's class for each row (-1 for none) and its confidence."""
        with (
            ThreadPoolExecutor(1) as beside,
            Worker(local_setup(resources, scratch, GIB // 2, loads_models=True)) as worker,
        ):
            # Weka loads the model, and scores each piece, while the next piece is read.
            loading = beside.submit(worker.call, load_model, self.folder.absolute(), self.manifest.header)
            previous = None
            for piece in self.pieces(paths):
                loading.result()
                scoring = beside.submit(worker.call, score, piece.columns, len(piece.labelled))
                if previous:
                    yield previous[0], *previous[1].result()
                previous = piece, scoring
            if previous:
                yield previous[0], *previous[1].result()

    def pieces(self, paths: Sequence[Path]) -> Iterator[Piece]:
        for path in paths:
            waiting: list[Batch] = []
            row, seen = 1, set[str]()
            for batch in map(self._with_port_columns, read_batches(path)):
                full = sum(map(len, waiting)) * len(self.manifest.columns) > _CELLS_AT_ONCE
                if waiting and (full or batch.file != waiting[0].file):
                    yield self._piece(waiting, row)
                    row = row + sum(map(len, waiting)) if batch.file == waiting[0].file else 1
                    waiting = []
                seen |= set(batch.cells)
                waiting.append(self._select(batch))
            # Only now is a JSON file known to lack a column, and not just its values.
            for column in self.manifest.columns[:-1]:
                find_column(column.name, seen, str(path))
            yield self._piece(waiting, row)

    def _with_port_columns(self, batch: Batch) -> Batch:
        """Split `address:port` as it was split for training, also under a scheme that drops the address."""
        wanted = {column.name.casefold() for column in self.manifest.columns[:-1]}
        addresses = {name.casefold() for name in self._schemes}
        for name in list(batch.cells):
            ports = port_column(name, batch.cells)
            if (ports.casefold() in wanted or name.casefold() in addresses) and has_endpoints(batch, name):
                batch = split_endpoints(batch, name, ports)
        return batch

    def _select(self, batch: Batch) -> Batch:
        present = {name.casefold(): cells for name, cells in batch.cells.items()}
        for column in () if batch.sparse else self.manifest.columns[:-1]:
            find_column(column.name, batch.cells, batch.file)
        nothing = pa.nulls(len(batch), pa.string())
        cells = {column.name: present.get(column.name.casefold(), nothing) for column in self.manifest.columns}
        return replace(batch, cells=cells, declared={})

    def _model_values(self, attribute: Attribute, cells: Sequence[str]) -> Sequence[str]:
        """Translate the distinct cells of an address or text column into the model's values."""
        if attribute.name in self._schemes:
            return self._schemes[attribute.name].values(cells)[0]
        if attribute.name in self.manifest.rare:
            common = set(attribute.values or ())
            return [cell if cell in common else RARE for cell in cells]
        return cells

    def _piece(self, batches: list[Batch], first_row: int) -> Piece:
        columns, label = {}, self.manifest.columns[-1]
        for attribute in self.manifest.columns[:-1]:
            if attribute.type == "numeric":
                parts = [to_numbers(batch, attribute.name) for batch in batches]
                self.odd_cells[attribute.name] += sum(len(odd) for _, odd in parts)
                column = concatenate([numbers for numbers, _ in parts])
            else:
                column = typed(batches, attribute.name, attribute.type, attribute.values or ())
            if attribute.values is not None:
                column = column.recode(self._model_values(attribute, column.names), attribute.values)
            columns[attribute.name] = column
        try:
            labels = to_classes(to_names(batches, label.name), self.manifest.label_pattern)
        except re.error:
            raise InputError("The release is damaged: its label pattern is none. Get it again.") from None
        known = {class_key(name): name for name in label.values or ()}
        columns[label.name] = labels.recode([known.get(class_key(name)) for name in labels.names], known.values())
        return Piece(batches[0].file, first_row, columns, labels.data >= 0)
