"""Turning the cells of a column into its type, once its kind is known. Logs, datasets and `predict` all use this."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from harness.flows.batch import Batch
from harness.flows.decimals import decimal_mark
from harness.flows.numbers import to_numbers
from harness.flows.table import Column, ColumnKind, concatenate
from harness.flows.text import one_spelling, to_addresses, to_classes, to_names
from harness.flows.times import to_seconds


class Converted(NamedTuple):
    """A typed column, and the cells of a numeric one that were no number and so became missing."""

    column: Column
    odd_cells: int = 0
    first_odd_cell: str = ""


def convert(
    batches: Sequence[Batch],
    name: str,
    kind: ColumnKind,
    *,
    known: Sequence[str] = (),
    label_pattern: str | None = None,
    unlabelled: str | None = None,
    as_spelled: bool = False,
) -> Converted:
    """Type one column.

    Parameters
    ----------
    batches
        The rows.
    name, kind
        The column, and what it holds.
    known
        For a nominal column, the values whose spelling is to be used, such as those of a released model.
    label_pattern
        For the class, a regular expression that takes the class from a longer label.
    unlabelled
        For the class, that of the rows without a label.
    as_spelled
        For a nominal column or the class, whether values that differ in letter case stay apart, as they do in Weka.
    """
    if kind is ColumnKind.NUMERIC:
        return _numbers(batches, name)
    if kind is ColumnKind.TIME:
        return Converted(to_seconds(batches, name))
    names = to_names(batches, name)
    if kind is ColumnKind.ADDRESS:
        return Converted(to_addresses(names))
    if as_spelled:
        return Converted(names)
    if kind is ColumnKind.CLASS:
        return Converted(to_classes(names, label_pattern, unlabelled))
    return Converted(one_spelling(name, names, known))


def _numbers(batches: Sequence[Batch], name: str) -> Converted:
    parts = []
    odd_cells = 0
    first_odd_cell = ""
    for _, group in groupby(batches, key=lambda batch: batch.file):
        of_file = list(group)
        decimal = decimal_mark(of_file, name)
        for batch in of_file:
            numbers, odd_rows = to_numbers(batch.cells[name], decimal)
            parts.append(numbers)
            if odd_cells == 0 and len(odd_rows) > 0:
                first_odd_cell = batch.cells[name][int(odd_rows[0])].as_py()
            odd_cells += len(odd_rows)
    return Converted(concatenate(parts), odd_cells, first_odd_cell)
