"""Raw flows as a release's model takes them, a piece at a time, so that a long log needs no more memory."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa

from harness.errors import InputError
from harness.flows.batch import Batch, joined_text
from harness.flows.choices import find_column, name_key
from harness.flows.conversion import convert
from harness.flows.endpoints import has_endpoints, port_column, split_endpoints
from harness.flows.formats import read_batches
from harness.flows.labelling import Labeller
from harness.flows.table import Array, Column, ColumnKind
from harness.flows.text import check_no_dots_are_lost, class_key
from harness.privacy.rare import RARE
from harness.releases import format_1
from harness.releases.manifest import Attribute, Manifest
from harness.releases.site import Site
from harness.schemes.base import CATCH_ALL

_CELLS_AT_ONCE = 2**22
_COPY = "\0"  # marks the names of the columns that are only copied; no column's own name has it


@dataclass
class Piece:
    """Consecutive rows of one file, under the model's header."""

    file: str
    first_row: int  # counted from 1
    labels: Column  # the true classes, also those that the model does not know
    copied: dict[str, Any]  # Arrow arrays of text
    columns: dict[str, Column] = field(default_factory=dict)  # the class comes last
    odd_cells: Counter[str] = field(default_factory=Counter)  # by numeric column, the cells that were no number
    filled: Counter[str] = field(default_factory=Counter)  # by column, the cells that have a value
    unseen: Counter[str] = field(default_factory=Counter)  # of those, the ones that the model does not know

    @property
    def label(self) -> Column:
        """The true class, which is missing where it is absent or unknown to the model."""
        return list(self.columns.values())[-1]

    @property
    def labelled(self) -> Array:
        """Whether each row has a label."""
        return self.labels.data >= 0

    def __len__(self) -> int:
        return len(self.labels.data)


class PieceReader:
    """Reads the logs of one site for one release."""

    def __init__(self, manifest: Manifest, site: Site) -> None:
        self._manifest, self._site = manifest, site
        self._schemes, self._names_in_log = site.schemes(manifest), site.names_in_log(manifest)
        self._spellings = {name_key(column.name): column.name for column in manifest.columns}
        self._unlabelled = site.labels.unlabelled or manifest.unlabelled
        labels = replace(site.labels, unlabelled=self._unlabelled)
        addresses = [self._names_in_log.get(name, name) for name in self._schemes]
        self._labeller = Labeller(labels, site.files.time_format, addresses) if labels.file else None

    def notes(self) -> list[str]:
        """Say how the rows that were read got their labels, if that was from a list."""
        return list(self._labeller.notes()) if self._labeller else []

    def pieces(self, logs: Sequence[Path]) -> Iterator[Piece]:
        """Read the logs, apply the release's scheme, and yield the rows in their order."""
        rows_at_once = _CELLS_AT_ONCE // (len(self._manifest.columns) + len(self._site.copied))
        for path in logs:
            # An archive holds several files, and each counts its own rows.
            for _, batches_of_file in groupby(self._wanted_columns(path), key=lambda batch: batch.file):
                first_row = 1
                for batches in _gathered(batches_of_file, rows_at_once):
                    piece = self._piece(batches, first_row)
                    yield piece
                    first_row += len(piece)

    def _wanted_columns(self, path: Path) -> Iterator[Batch]:
        """Yield the batches of a log with just the model's columns, under the model's names, and those to copy."""
        in_log: dict[str, None] = {}
        in_model: dict[str, None] = {}
        for raw in read_batches(path, self._site.files):
            if self._manifest.is_format_1:
                raw = format_1.with_raw_durations(raw)
            batch = self._with_port_columns(self._with_our_names(raw))
            in_log |= dict.fromkeys(raw.cells)
            in_model |= dict.fromkeys(batch.cells)
            if not raw.sparse:
                self._require_named_columns(raw.cells, raw.file)
                self._require_features(batch.cells, raw.file)
            batch = batch.renamed(lambda name: self._spellings.get(name_key(name), name))
            nothing = pa.nulls(len(batch), pa.string())
            cells = {column.name: batch.cells.get(column.name, nothing) for column in self._manifest.features}
            label = self._manifest.label.name
            if self._labeller:
                cells[label] = self._labeller.with_classes([raw], _COPY)[0].cells[_COPY]
            elif label in batch.cells:
                cells[label] = batch.cells[label]
            by_key = {name_key(name): content for name, content in raw.cells.items()}
            cells |= {_COPY + name: by_key.get(name_key(name), nothing) for name in self._site.copied}
            yield replace(batch, cells=cells, declared={})
        self._require_named_columns(in_log, str(path))
        # JSON events lack the fields that do not concern them. A file that lacks them all is another kind of log.
        if {name_key(column.name) for column in self._manifest.features}.isdisjoint(map(name_key, in_model)):
            self._require_features(in_model, str(path))

    def _with_our_names(self, batch: Batch) -> Batch:
        """Rename the columns that `--column` maps. One that happens to have our name is another column."""
        ours = {name_key(theirs): name for name, theirs in self._names_in_log.items()}
        taken = {name_key(name) for name in self._names_in_log}
        return batch.renamed(lambda name: ours.get(name_key(name), _COPY + name if name_key(name) in taken else name))

    def _require_named_columns(self, present: Iterable[str], file: str) -> None:
        for name in (*self._names_in_log.values(), *self._site.copied):
            find_column(name, list(present), file)

    def _require_features(self, present: Iterable[str], file: str) -> None:
        names = [name for name in present if not name.startswith(_COPY)]
        for column in self._manifest.features:
            try:
                find_column(column.name, names, file)
            except InputError as error:
                raise InputError(f"{error} If it has another name, give --column '{column.name}=NAME'.") from None

    def _with_port_columns(self, batch: Batch) -> Batch:
        """Split `address:port` as it was split for training, also under a scheme that drops the address."""
        for name in list(batch.cells):
            ports = port_column(name, batch.cells)
            is_address = self._spellings.get(name_key(name)) in self._schemes
            if (name_key(ports) in self._spellings or is_address) and has_endpoints(batch, name):
                batch = split_endpoints(batch, name, ports)
        return batch

    def _piece(self, batches: list[Batch], first_row: int) -> Piece:
        copied = {name: joined_text(batches, _COPY + name) for name in self._site.copied}
        piece = Piece(batches[0].file, first_row, self._labels(batches), copied)
        for feature in self._manifest.features:
            converted = convert(batches, feature.name, feature.type, known=feature.values or ())
            piece.odd_cells[feature.name] = converted.odd_cells
            piece.filled[feature.name] = converted.column.count_filled()
            piece.columns[feature.name], piece.unseen[feature.name] = self._as_model_sees(
                feature, converted.column, piece.file
            )
        classes = {class_key(name): name for name in self._manifest.label.values or ()}
        known = [classes.get(class_key(name)) for name in piece.labels.names]
        piece.columns[self._manifest.label.name] = piece.labels.recode(known, classes.values())
        return piece

    def _labels(self, batches: list[Batch]) -> Column:
        label = self._manifest.label
        has_labels = any(label.name in batch.cells for batch in batches)
        batches = [
            replace(batch, cells={label.name: batch.cells.get(label.name, pa.nulls(len(batch)))}) for batch in batches
        ]
        pattern = None if self._labeller else self._manifest.label_pattern
        unlabelled = self._unlabelled if has_labels else None
        labels = convert(batches, label.name, ColumnKind.CLASS, label_pattern=pattern, unlabelled=unlabelled).column
        return format_1.with_escapes(labels, label.values or ()) if self._manifest.is_format_1 else labels

    def _as_model_sees(self, feature: Attribute, column: Column, file: str) -> tuple[Column, int]:
        """Translate a typed column into the model's values, and count the cells that the model has never seen."""
        if column.values is None:
            return column, 0
        if self._manifest.is_format_1:
            column = format_1.with_escapes(column, feature.values or ())
        known = set(feature.values or ())
        if scheme := self._schemes.get(feature.name):
            check_no_dots_are_lost(file, feature.name, column)
            values, _ = scheme.values(column.names)
            if scheme.numeric:
                return column.recode(values).as_numbers(), 0
            # The catch-all takes what lies outside every network of the release, unless it is the only value.
            is_seen = [value in known and (value != CATCH_ALL or len(known) == 1) for value in values]
        else:
            is_seen = [value in known for value in column.names]
            otherwise = RARE if feature.name in self._manifest.rare else None
            values = [value if value in known else otherwise or value for value in column.names]
        unseen = column.count_filled() - int(column.counts()[is_seen].sum())
        return column.recode(values, feature.values), unseen


def _gathered(batches: Iterable[Batch], rows_at_once: int) -> Iterator[list[Batch]]:
    """Put batches together until they have `rows_at_once` rows."""
    gathered, rows = [], 0
    for batch in batches:
        gathered.append(batch)
        rows += len(batch)
        if rows >= rows_at_once:
            yield gathered
            gathered, rows = [], 0
    if gathered:
        yield gathered
