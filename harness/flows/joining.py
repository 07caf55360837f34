"""Reading several logs as one run of batches that all have the same columns."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from harness.errors import InputError
from harness.flows.batch import Batch
from harness.flows.choices import find_column, name_key
from harness.flows.formats import read_batches
from harness.flows.table import Array

_TRAINING_PART = 1
_TEST_PART = 2


def read_logs(train: Sequence[Path], test: Sequence[Path], label: str, by_file: bool) -> tuple[list[Batch], Array]:
    """Return the batches of all logs, and for each row the part of the input that it belongs to.

    Parameters
    ----------
    train, test
        The logs, which are parts 1 and 2.
    label
        The name of the column with the class.
    by_file
        Whether each file is a part of its own instead, numbered from 1. Each file in an archive counts.
    """
    batches: list[Batch] = []
    parts: list[int] = []
    file_numbers: dict[tuple[int, str], int] = {}  # by position too, since one path may be given twice
    for position, path in enumerate([*train, *test]):
        for batch in read_batches(path):
            if not batches and not batch.sparse:
                find_column(label, batch.cells, batch.file)  # before a large file is read in vain
            batches.append(batch)
            if by_file:
                parts.append(file_numbers.setdefault((position, batch.file), len(file_numbers) + 1))
            elif position < len(train):
                parts.append(_TRAINING_PART)
            else:
                parts.append(_TEST_PART)
    part_of_row = np.repeat(np.array(parts, np.int32), [len(batch) for batch in batches])
    return _with_the_same_columns(batches), part_of_row


def _with_the_same_columns(batches: Sequence[Batch]) -> list[Batch]:
    """Give every batch every column, in the order and the spelling in which the columns first appear."""
    spellings: dict[str, str] = {}
    renamed = []
    for batch in batches:
        cells = {spellings.setdefault(name_key(name), name): column for name, column in batch.cells.items()}
        renamed.append(replace(batch, cells=cells))
    _check_no_file_lacks_a_column(renamed)

    completed = []
    for batch in renamed:
        nothing = pa.nulls(len(batch), pa.string())
        completed.append(replace(batch, cells={name: batch.cells.get(name, nothing) for name in spellings.values()}))
    return completed


def _check_no_file_lacks_a_column(batches: Sequence[Batch]) -> None:
    # A column without any cell may be absent from the other files, as a trailing separator makes one.
    file_that_fills: dict[str, str] = {}
    columns_of_file: dict[str, set[str]] = {}
    for batch in batches:
        for name, cells in batch.cells.items():
            if cells.null_count < len(cells):
                file_that_fills[name] = batch.file
        if not batch.sparse:
            columns_of_file.setdefault(batch.file, set()).update(batch.cells)

    for file, present in columns_of_file.items():
        missing = [name for name in file_that_fills if name not in present]
        if missing:
            name = missing[0]
            raise InputError(
                f"{file} lacks the column '{name}' of {file_that_fills[name]}. Give files with the same columns."
            )
