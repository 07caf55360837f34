"""Reading several logs as one run of batches that all have the same columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from harness.flows.batch import Batch
from harness.flows.choices import ColumnChoices, find_column, name_key
from harness.flows.formats import read_batches
from harness.flows.sizes import check_width
from harness.flows.table import Array

_TRAINING_PART = 1
_TEST_PART = 2


class Logs(NamedTuple):
    """The rows of all logs."""

    batches: list[Batch]
    part: Array  # for each row, the part of the input that it belongs to
    partial_columns: set[str]  # those that some files lack


def read_logs(train: Sequence[Path], test: Sequence[Path], choices: ColumnChoices, by_file: bool) -> Logs:
    """Read the logs, one after the other.

    Parameters
    ----------
    train, test
        The logs, which are parts 1 and 2.
    choices
        The column with the class, which every file must have, and how the files are written.
    by_file
        Whether each file is a part of its own instead, numbered from 1. Each file in an archive counts.
    """
    batches: list[Batch] = []
    parts: list[int] = []
    file_numbers: dict[tuple[int, str], int] = {}  # by position too, since one path may be given twice
    for position, path in enumerate([*train, *test]):
        for batch in read_batches(path, choices.files):
            if choices.label is not None and not batches and not batch.sparse:
                find_column(choices.label, batch.cells, batch.file)  # before a large file is read in vain
            batches.append(batch)
            if by_file:
                parts.append(file_numbers.setdefault((position, batch.file), len(file_numbers) + 1))
            elif position < len(train):
                parts.append(_TRAINING_PART)
            else:
                parts.append(_TEST_PART)
    part_of_row = np.repeat(np.array(parts, np.int32), [len(batch) for batch in batches])
    batches, partial_columns = _with_the_same_columns(batches, choices.label)
    return Logs(batches, part_of_row, partial_columns)


def _with_the_same_columns(batches: Sequence[Batch], label: str | None) -> tuple[list[Batch], set[str]]:
    """Give every batch every column, in the order and the spelling in which the columns first appear.

    The second result holds the columns that some files lack.
    """
    spellings: dict[str, str] = {}
    renamed = [batch.renamed(lambda name: spellings.setdefault(name_key(name), name)) for batch in batches]
    names = list(spellings.values())
    check_width(batches[0].file, names)

    partial = set()
    for file, present in _columns_of_files(renamed):
        if label is not None:
            find_column(label, present, file)
        partial.update(set(names) - present)

    completed = []
    for batch in renamed:
        nothing = pa.nulls(len(batch), pa.string())
        completed.append(replace(batch, cells={name: batch.cells.get(name, nothing) for name in names}))
    return completed, partial


def _columns_of_files(batches: Sequence[Batch]) -> Iterator[tuple[str, set[str]]]:
    """Yield each file with its columns. Logs that were joined into one file count apart."""
    sparse: dict[str, set[str]] = {}
    for batch in batches:
        if batch.sparse:
            sparse.setdefault(batch.file, set()).update(batch.cells)
        else:
            yield batch.file, set(batch.cells)
    yield from sparse.items()
