"""Finding a dataset's files, packed or not, and reading them as its recipe says."""

import filecmp
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from harness.datasets.generated import generated_demo
from harness.datasets.recipe import Columns, File, Layout, Recipe, Settings
from harness.errors import InputError
from harness.flows.arff import read_arff
from harness.flows.batch import Batch
from harness.flows.conversion import convert
from harness.flows.delimited import read_delimited
from harness.flows.load import other_cells
from harness.flows.rows import read_headerless
from harness.flows.sources import TextChunk, blocks
from harness.flows.table import ColumnKind, FlowTable, TableSummary, assemble, concatenate
from harness.flows.text import to_addresses
from harness.flows.unpacking import Stream, reading, unpack

_ARCHIVE = re.compile(r"\.(?:zip|tar|tgz|tar\.gz)$", re.IGNORECASE)


def find_files(recipe: Recipe, settings: Settings, folder: Path) -> list[Path]:
    """The paths to read, unpacked files first; none if the dataset is absent."""
    inside = {path: path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*")) if path.is_file()}
    inside = {path: name for path, name in inside.items() if not re.search(r"(?:^|/)(?:\.|__MACOSX)", name)}
    needed, loose = recipe.needs(settings), []
    for file in needed:
        copies = [path for path, name in inside.items() if file.matches(name)]
        for other in copies[1:]:
            if other.suffix == copies[0].suffix and not filecmp.cmp(copies[0], other, shallow=False):
                raise InputError(f"{copies[0]} and {other} are different copies of one file. Remove one.")
        loose += copies[:1]
    if len(loose) == len(needed):
        return loose
    archives = [path for path in inside if _ARCHIVE.search(path.name)]
    if inside and not archives:
        raise _missing(recipe, folder, [file for file in needed if not any(map(file.matches, inside.values()))])
    return loose + archives


def _missing(recipe: Recipe, folder: Path, files: Sequence[File]) -> InputError:
    more = f" and {len(files) - 1} more files" if len(files) > 1 else ""
    return InputError(f"{folder} lacks {files[0].name}{more}. {recipe.how_to_get}")


def open_files(
    recipe: Recipe, needed: Sequence[File], paths: Sequence[Path], folder: Path
) -> Iterator[tuple[File, str, Stream]]:
    """Each needed file once, in the order in which `paths` holds them."""
    left = list(needed)

    def which(name: str) -> File | None:
        return next(
            (file for file in left if file.matches(Path(name).as_posix().removeprefix(folder.as_posix()))), None
        )

    for path in paths:
        for name, stream in unpack(path, lambda name: bool(_ARCHIVE.search(name) or which(name))):
            if file := which(name):
                left.remove(file)
                yield file, name, stream
            if not left:
                return
    raise _missing(recipe, folder, left)


def read_dataset(recipe: Recipe, settings: Settings, paths: Sequence[Path], folder: Path) -> FlowTable:
    if recipe.role == "generated":
        return generated_demo(recipe.weeks)
    needed = recipe.needs(settings)
    parts: dict[File, list[Columns]] = {file: [] for file in needed}
    kinds: dict[str, str] = {}
    for file, name, stream in open_files(recipe, needed, paths, folder):
        with reading(name):
            for batch, kinds in _batches(recipe.layout(settings) if recipe.layout else None, name, stream):
                if len(batch):
                    parts[file].append(_typed(batch, kinds, recipe))
        if not parts[file]:
            raise InputError(f"{name} has no rows. {recipe.how_to_get}")
    label = next(name for name, kind in kinds.items() if kind == "class")
    rows = {file.name: sum(len(part[label].data) for part in parts[file]) for file in needed}
    week = np.repeat(np.array([file.week for file in needed], np.int16), list(rows.values()))
    columns = {
        name: concatenate([part.pop(name) for file in needed for part in parts[file]])
        for name, kind in kinds.items()
        if kind != "unused"
    }
    addresses = [name for name in columns if kinds[name] == "address"]
    columns |= {name: to_addresses(columns[name]) for name in addresses}
    week = recipe.mend(columns, week, settings)
    kept, notes = (week > 0) & (columns[label].data >= 0), []
    if not kept.all():
        notes.append(f"Rows that the recipe leaves out: {(~kept).sum():,}")
        for name in columns:
            columns[name] = columns[name].take(kept).tidy()
    for empty in np.flatnonzero(np.bincount(week[kept], minlength=recipe.weeks + 1)[1:] == 0):
        raise InputError(f"{folder}: week {empty + 1} has no rows. Is a file cut off? {recipe.how_to_get}")
    classes = columns.pop(label)
    if len(classes.used()) < 2:
        raise InputError(f"{folder}: all rows are of one class. Is a file cut off? {recipe.how_to_get}")
    notes += other_cells({name: columns[name] for name in addresses}, recipe.public_names)
    final = {name: ColumnKind("numeric" if column.values is None else kinds[name]) for name, column in columns.items()}
    unused = {name: "the recipe leaves it out" for name, kind in kinds.items() if kind == "unused"}
    about = TableSummary(0, label, {}, final, [], unused, notes, rows)
    return assemble(columns, classes, week[kept], about, recipe.public_names)


def _batches(layout: Layout | None, name: str, stream: Stream) -> Iterator[tuple[Batch, dict[str, str]]]:
    text = blocks(stream)
    if layout is None:
        for batch in read_arff(name, next(text, TextChunk(1, "")), text):
            kinds = {column: "nominal" if column in batch.declared else "numeric" for column in batch.cells}
            if len(names := list(kinds)) != 48:
                raise InputError(f"{name} declares {len(names)} attributes, but 48 are expected. Get the file again.")
            yield batch, kinds | {names[4]: "address", names[5]: "address", names[-1]: "class"}
    elif layout.separator:
        yield from (
            (batch, layout.kinds) for batch in read_headerless(name, text, list(layout.kinds), layout.separator)
        )
    else:
        for batch in read_delimited(name, next(text, TextChunk(1, "")), text):
            if [column.casefold() for column in batch.cells] != [column.casefold() for column in layout.kinds]:
                raise InputError(f"{name}: the header must name these columns: {', '.join(layout.kinds)}.")
            yield replace(batch, cells=dict(zip(layout.kinds, batch.cells.values(), strict=True))), layout.kinds


def _typed(batch: Batch, kinds: dict[str, str], recipe: Recipe) -> Columns:
    columns = {}
    for name, kind in kinds.items():
        if kind != "unused":
            # Addresses are respelled once, when all batches are together.
            converted = convert([batch], name, ColumnKind("nominal" if kind == "address" else kind), as_spelled=True)
            if converted.odd_cells:
                cell = converted.first_odd_cell[:40]
                raise InputError(f"{batch.file}, column '{name}': '{cell}' is no number. {recipe.how_to_get}")
            columns[name] = converted.column
    return columns


def incomparable(recipe: Recipe, about: TableSummary) -> str:
    """Why results on these files cannot be set against the paper's; empty if they can."""
    counts = [(file.name, about.rows_read[file.name], file.rows) for file in recipe.files if file.rows]
    counts += [("the dataset", sum(about.rows_read.values()), recipe.rows)] if recipe.rows else []
    for name, found, official in counts:
        if abs(found - official) > official / 1000:
            return f"{name} has {found:,} rows, and the official one {official:,}"
    return ""
