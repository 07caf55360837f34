"""Reading a dataset into one table, as its recipe says."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness.datasets.assumptions import apply_settings
from harness.datasets.finding import open_files
from harness.datasets.layouts import UNUSED, Kinds, Layout, class_columns
from harness.datasets.parsing import parse_file
from harness.datasets.recipe import LEFT_OUT, Columns, File, Recipe, Settings
from harness.errors import InputError
from harness.flows.batch import Batch
from harness.flows.conversion import convert
from harness.flows.load import other_cells
from harness.flows.table import Array, Column, ColumnKind, FlowTable, TableSummary, concatenate
from harness.flows.text import to_addresses
from harness.flows.unpacking import Stream, reading

_SHOWN_CHARACTERS = 40  # of a bad cell, in a message
_ROW_COUNT_TOLERANCE = 0.001  # the share by which a count may differ from the official one


class _TypedFile(NamedTuple):
    """The rows of one file, typed but not yet joined."""

    kinds: Kinds
    batches: list[Columns]
    rows: int


def read_dataset(recipe: Recipe, settings: Settings, paths: Sequence[Path], folder: Path) -> FlowTable:
    """Read a dataset into one table, whose periods are the dataset's weeks.

    Parameters
    ----------
    recipe, settings
        The dataset, and the value of each of its settings.
    paths, folder
        What `find_files` found, and the dataset's folder in which it searched.
    """
    [flows] = read_variants(recipe, [settings], paths, folder)
    return flows


def read_variants(
    recipe: Recipe, variants: Sequence[Settings], paths: Sequence[Path], folder: Path
) -> Iterator[FlowTable]:
    """Yield a dataset's table under each of several sets of settings that share a layout, reading its files once."""
    if recipe.generate is not None:
        for settings in variants:
            yield apply_settings(recipe.generate(), recipe, settings)
        return
    needed = [file for file in recipe.files if any(file.is_needed(settings) for settings in variants)]
    typed = _read_files(recipe, recipe.layout_for(variants[0]), needed, paths, folder)
    for settings in variants:
        files = {file: typed[file] for file in recipe.needs(settings)}
        if settings is not variants[-1]:  # joining empties the batches, which the later variants still need
            files = {file: read._replace(batches=list(map(dict, read.batches))) for file, read in files.items()}
        yield apply_settings(_make_table(recipe, settings, files, folder), recipe, settings)


def _make_table(recipe: Recipe, settings: Settings, files: dict[File, _TypedFile], folder: Path) -> FlowTable:
    kinds = _common_kinds(files, folder)
    [label] = class_columns(kinds)
    rows_read = {file.name: typed.rows for file, typed in files.items()}
    columns = _join_columns(list(files.values()), kinds)
    week = _week_of_each_row(files)
    if recipe.mend is not None:
        week = recipe.mend(columns, week, settings)

    week, notes = _leave_out_rows(columns, week, label)
    classes = columns.pop(label)
    _check_complete(recipe, folder, week, classes)

    addresses = {name: column for name, column in columns.items() if kinds[name] is ColumnKind.ADDRESS}
    notes += other_cells(addresses, recipe.public_names)
    unused = {name: "the recipe leaves it out" for name, kind in kinds.items() if kind is UNUSED}
    return FlowTable.of(
        columns,
        _final_kinds(columns, kinds),
        label,
        classes,
        week,
        left_out=unused,
        notes=notes,
        rows_read=rows_read,
        public_names=recipe.public_names,
    )


def incomparable(recipe: Recipe, summary: TableSummary) -> str:
    """Return why results on the rows that were read cannot be set against the paper's, or "" if they can."""
    counts = [(file.name, summary.rows_read.get(file.name), file.rows) for file in recipe.files]
    counts.append(("the dataset", sum(summary.rows_read.values()), recipe.rows))
    for name, found, official in counts:
        if found is None or official is None:
            continue
        if abs(found - official) > official * _ROW_COUNT_TOLERANCE:
            return f"{name} has {found:,} rows, and the official one {official:,}"
    return ""


def _read_files(
    recipe: Recipe, layout: Layout, needed: Sequence[File], paths: Sequence[Path], folder: Path
) -> dict[File, _TypedFile]:
    """Read the files, in the order in which the archives hold them."""
    opened = open_files(recipe, needed, paths, folder)
    return {file: _read_file(recipe, layout, name, stream) for file, name, stream in opened}


def _read_file(recipe: Recipe, layout: Layout, name: str, stream: Stream) -> _TypedFile:
    batches, rows = [], 0
    with reading(name):
        for batch, kinds in parse_file(layout, name, stream):
            if len(batch) > 0:
                batches.append(_type_batch(recipe, batch, kinds))
                rows += len(batch)
    if rows == 0:
        raise InputError(f"{name} has no rows. {recipe.how_to_get}")
    return _TypedFile(kinds, batches, rows)


def _type_batch(recipe: Recipe, batch: Batch, kinds: Kinds) -> Columns:
    columns = {}
    for name, kind in kinds.items():
        if kind is UNUSED:
            continue
        # Addresses stay text for now. It is quicker to respell them once, when all batches are together.
        read_as = ColumnKind.NOMINAL if kind is ColumnKind.ADDRESS else kind
        converted = convert([batch], name, read_as, as_spelled=True)
        if converted.odd_cells:
            cell = converted.first_odd_cell[:_SHOWN_CHARACTERS]
            raise InputError(f"{batch.file}, column '{name}': '{cell}' is no number. {recipe.how_to_get}")
        columns[name] = converted.column
    return columns


def _common_kinds(files: dict[File, _TypedFile], folder: Path) -> Kinds:
    """Return the kinds of the columns. Each ARFF file declares its own, so they may disagree."""
    first, *others = files
    for other in others:
        if files[other].kinds != files[first].kinds:
            raise InputError(f"{folder}: {first.name} and {other.name} must declare the same attributes, but do not.")
    return files[first].kinds


def _join_columns(files: Sequence[_TypedFile], kinds: Kinds) -> Columns:
    """Join the batches into whole columns. This empties the batches, so that the rows are not in memory twice."""
    batches = [batch for file in files for batch in file.batches]
    columns = {}
    for name, kind in kinds.items():
        if kind is UNUSED:
            continue
        columns[name] = concatenate([batch.pop(name) for batch in batches])
        if kind is ColumnKind.ADDRESS:
            columns[name] = to_addresses(columns[name])
    return columns


def _week_of_each_row(files: dict[File, _TypedFile]) -> Array:
    return np.concatenate([np.full(typed.rows, file.week, np.int16) for file, typed in files.items()])


def _leave_out_rows(columns: Columns, week: Array, label: str) -> tuple[Array, list[str]]:
    """Remove from `columns` the rows that have no week or no class. Return the other rows' weeks, and any note."""
    has_class = columns[label].data >= 0
    is_kept = (week > LEFT_OUT) & has_class
    if is_kept.all():
        return week, []
    for name in columns:
        columns[name] = columns[name].take(is_kept).tidy()
    return week[is_kept], [f"Rows that the recipe leaves out: {np.count_nonzero(~is_kept):,}"]


def _check_complete(recipe: Recipe, folder: Path, week: Array, classes: Column) -> None:
    """Refuse a dataset that lacks a week or has only one class."""
    advice = f"Is a file cut off? {recipe.how_to_get}"
    rows_by_week = np.bincount(week, minlength=recipe.weeks + 1)
    empty_weeks = [number for number in range(1, recipe.weeks + 1) if rows_by_week[number] == 0]
    if empty_weeks:
        raise InputError(f"{folder}: week {empty_weeks[0]} has no rows. {advice}")
    if len(classes.used()) < 2:
        raise InputError(f"{folder}: all rows are of one class. {advice}")


def _final_kinds(columns: Columns, kinds: Kinds) -> dict[str, ColumnKind]:
    """Return the kind of each column after mending. Times, and text that was turned into numbers, are numeric."""
    final = {}
    for name, column in columns.items():
        if column.values is None:
            final[name] = ColumnKind.NUMERIC
        elif kinds[name] is ColumnKind.ADDRESS:
            final[name] = ColumnKind.ADDRESS
        else:
            final[name] = ColumnKind.NOMINAL
    return final
