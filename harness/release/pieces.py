"""Raw flows as a release's model takes them, a piece at a time, so that a long log needs no more memory."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import pyarrow as pa

from harness.flows.batch import Batch
from harness.flows.choices import find_column, name_key
from harness.flows.conversion import convert
from harness.flows.endpoints import has_endpoints, port_column, split_endpoints
from harness.flows.formats import read_batches
from harness.flows.table import Array, Column, ColumnKind
from harness.flows.text import check_no_dots_are_lost, class_key
from harness.privacy.rare import RARE
from harness.release import format_1
from harness.release.manifest import Attribute, Manifest
from harness.release.site import Site
from harness.schemes.base import Scheme

_CELLS_AT_ONCE = 2**22


@dataclass
class Piece:
    """Consecutive rows of one file, under the model's header."""

    file: str
    first_row: int  # counted from 1
    columns: dict[str, Column]  # the class comes last
    labelled: Array  # whether each row has a label, also one that the model does not know
    odd_cells: Counter[str]  # by numeric column, the cells that were no number
    filled: set[str]  # the model's columns in which any row has a cell

    @property
    def label(self) -> Column:
        """The true class, which is missing where it is absent or unknown to the model."""
        return list(self.columns.values())[-1]

    def __len__(self) -> int:
        return len(self.labelled)


def read_pieces(manifest: Manifest, logs: Sequence[Path], site: Site) -> Iterator[Piece]:
    """Read the logs, apply the release's scheme, and yield the rows in their order."""
    schemes = site.schemes(manifest)
    rows_at_once = _CELLS_AT_ONCE // len(manifest.columns)
    for path in logs:
        # An archive holds several files, and each counts its own rows.
        for _, batches_of_file in groupby(_model_columns(manifest, path, site), key=lambda batch: batch.file):
            first_row = 1
            for batches in _gathered(batches_of_file, rows_at_once):
                piece = _piece(manifest, schemes, batches, first_row)
                yield piece
                first_row += len(piece)


def _model_columns(manifest: Manifest, path: Path, site: Site) -> Iterator[Batch]:
    """Yield the batches of a log with just the model's columns, under the model's names."""
    seen: set[str] = set()
    spellings = {name_key(column.name): column.name for column in manifest.columns}
    for raw in read_batches(path, site.files):
        batch = _with_port_columns(manifest, format_1.with_raw_durations(raw) if manifest.is_format_1 else raw)
        seen.update(batch.cells)
        if not batch.sparse:
            _require_features(manifest, batch.cells, batch.file)
        batch = batch.renamed(lambda name: spellings.get(name_key(name), name))
        nothing = pa.nulls(len(batch), pa.string())
        cells = {column.name: batch.cells.get(column.name, nothing) for column in manifest.columns}
        yield replace(batch, cells=cells, declared={})
    # JSON events lack the fields that do not concern them. A file that lacks them all is another kind of log.
    if {name_key(column.name) for column in manifest.features}.isdisjoint(map(name_key, seen)):
        _require_features(manifest, seen, str(path))


def _require_features(manifest: Manifest, present: Iterable[str], file: str) -> None:
    names = list(present)
    for column in manifest.features:
        find_column(column.name, names, file)


def _with_port_columns(manifest: Manifest, batch: Batch) -> Batch:
    """Split `address:port` as it was split for training, also under a scheme that drops the address."""
    kinds = {name_key(column.name): column.type for column in manifest.features}
    for name in list(batch.cells):
        ports = port_column(name, batch.cells)
        is_wanted = name_key(ports) in kinds or kinds.get(name_key(name)) is ColumnKind.ADDRESS
        if is_wanted and has_endpoints(batch, name):
            batch = split_endpoints(batch, name, ports)
    return batch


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


def _piece(manifest: Manifest, schemes: Mapping[str, Scheme], batches: list[Batch], first_row: int) -> Piece:
    columns: dict[str, Column] = {}
    odd_cells: Counter[str] = Counter()
    for feature in manifest.features:
        converted = convert(batches, feature.name, feature.type, known=feature.values or ())
        column, odd_cells[feature.name] = converted.column, converted.odd_cells
        if feature.type is ColumnKind.ADDRESS:
            check_no_dots_are_lost(batches[0].file, feature.name, column)
        if feature.name in schemes and schemes[feature.name].numeric:
            column = column.recode(_model_values(manifest, schemes, feature, column.names)).as_numbers()
        elif feature.values is not None:
            if manifest.is_format_1:
                column = format_1.with_escapes(column, feature.values)
            column = column.recode(_model_values(manifest, schemes, feature, column.names), feature.values)
        columns[feature.name] = column

    label = manifest.label
    labels = convert(batches, label.name, ColumnKind.CLASS, label_pattern=manifest.label_pattern).column
    if manifest.is_format_1:
        labels = format_1.with_escapes(labels, label.values or ())
    classes = {class_key(name): name for name in label.values or ()}
    columns[label.name] = labels.recode([classes.get(class_key(name)) for name in labels.names], classes.values())
    filled = {name for batch in batches for name, cells in batch.cells.items() if cells.null_count < len(cells)}
    return Piece(batches[0].file, first_row, columns, labels.data >= 0, odd_cells, filled)


def _model_values(
    manifest: Manifest, schemes: Mapping[str, Scheme], feature: Attribute, cells: Sequence[str]
) -> Sequence[str]:
    """Translate the distinct cells of an address or text column into the model's values."""
    if feature.name in schemes:
        values, _ = schemes[feature.name].values(cells)
        return values
    if feature.name in manifest.rare:
        common = set(feature.values or ())
        return [cell if cell in common else RARE for cell in cells]
    return cells
