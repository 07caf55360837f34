"""Raw flows through a release's scheme and model, a piece at a time."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from harness.errors import InputError
from harness.flows.cells import Batch, class_key, to_classes, to_names, to_numbers
from harness.flows.columns import typed
from harness.flows.formats import read_batches
from harness.flows.load import find_column
from harness.flows.table import Array, Column, concatenate
from harness.release.manifest import MODEL, Manifest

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


@dataclass
class Preparer:
    manifest: Manifest
    odd_cells: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self._schemes = self.manifest.schemes()

    def pieces(self, paths: Sequence[Path]) -> Iterator[Piece]:
        for path in paths:
            waiting: list[Batch] = []
            row, seen = 1, set[str]()
            for batch in read_batches(path):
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

    def _select(self, batch: Batch) -> Batch:
        present = {name.casefold(): cells for name, cells in batch.cells.items()}
        for column in () if batch.sparse else self.manifest.columns[:-1]:
            find_column(column.name, batch.cells, batch.file)
        nothing = pa.nulls(len(batch), pa.string())
        cells = {column.name: present.get(column.name.casefold(), nothing) for column in self.manifest.columns}
        return replace(batch, cells=cells, declared={})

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
                scheme = self._schemes.get(attribute.name)
                column = column.recode(scheme.values(column.names)[0] if scheme else column.names, attribute.values)
            columns[attribute.name] = column
        try:
            labels = to_classes(to_names(batches, label.name), self.manifest.label_pattern)
        except re.error:
            raise InputError("The release is damaged: its label pattern is none. Get it again.") from None
        known = {class_key(name): name for name in label.values or ()}
        columns[label.name] = labels.recode([known.get(class_key(name)) for name in labels.names], known.values())
        return Piece(batches[0].file, first_row, columns, labels.data >= 0)
