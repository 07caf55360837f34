"""A user's flow logs as one table, with an account of what was understood."""

from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from harness.errors import InputError, suggest
from harness.flows import limits, times
from harness.flows.choices import ColumnChoices, PeriodChoice
from harness.flows.columns import EMPTY, Finding, examine, find_addresses, holds_endpoints
from harness.flows.conversion import convert
from harness.flows.endpoints import port_column, split_endpoints
from harness.flows.formats import read_batches
from harness.flows.table import Array, Column, ColumnKind, FlowTable, TableSummary, assemble
from harness.flows.values import Batch, other_than_addresses


def find_column(name: str, names: Collection[str], file: str) -> str:
    """Matches a column's name without regard to case and padding."""
    for candidate in names:
        if candidate.casefold() == " ".join(name.split()).casefold():
            return candidate
    raise InputError(f"{file} has no column '{name}'. {suggest(name, names)}")


def load(
    train: Sequence[Path], test: Sequence[Path], choices: ColumnChoices, periods: PeriodChoice | None = None
) -> FlowTable:
    periods = periods or PeriodChoice()
    batches, part = _read(train, test, choices, periods)
    batches = _with_port_columns(batches, choices)
    first = batches[0]
    label, address, drop, keep = (
        [find_column(name, first.cells, first.file) for name in names]
        for names in ([choices.label], choices.address, choices.drop, choices.keep)
    )
    classes = convert(batches, label[0], ColumnKind.CLASS, label_pattern=choices.label_pattern).column
    labelled = classes.data >= 0
    _check_classes(first.file, label[0], classes, choices.label_pattern)

    def decide(name: str) -> Finding:
        if name in drop:
            # The hosts of a dropped column must still be known, to keep them out of the other columns.
            hosts = convert(batches, name, ColumnKind.ADDRESS).column if find_addresses(batches, name) else None
            return Finding(ColumnKind.ADDRESS if hosts else ColumnKind.NOMINAL, "--drop names it", column=hosts)
        finding = Finding(ColumnKind.ADDRESS) if name in address else examine(batches, name)
        if finding.objection and name not in keep:
            return finding
        column = finding.column or convert(batches, name, finding.kind).column
        # nfdump fills the address fields that it lacks with zeros.
        if finding.kind is ColumnKind.ADDRESS and column.names in ((), ("0.0.0.0",)) and name not in keep:
            return Finding(ColumnKind.ADDRESS, EMPTY)
        return finding._replace(objection="", column=column)

    names = [name for name in first.cells if name not in label]
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        findings = dict(zip(names, threads.map(decide, names), strict=True))
    left_out = {name: finding.objection for name, finding in findings.items() if finding.objection}
    columns = {name: found.column for name, found in findings.items() if found.column and name not in left_out}
    hosts = {name: column for name, column in columns.items() if findings[name].kind is ColumnKind.ADDRESS}
    if not hosts:
        raise InputError(f"{first.file}: no column holds IP addresses. Name the address columns with --address.")
    kinds = {name: findings[name].kind for name in columns}
    dropped = {name: found.column for name, found in findings.items() if name in drop and found.column}

    if periods.by_time:
        period = times.periods(
            batches, find_column(periods.time_column, first.cells, first.file), periods.time_unit, labelled
        )
    else:
        period = part[labelled]
    _check_periods(first.file, period, periods, batches, part)
    notes = [findings[name].note for name in columns if findings[name].note]
    if not labelled.all():
        notes.append(f"Rows without a label, left out: {(~labelled).sum():,}")
        columns = {name: column.take(labelled).tidy() for name, column in columns.items()}
        dropped = {name: column.take(labelled).tidy() for name, column in dropped.items()}
    hosts = {name: column for name, column in columns.items() if kinds[name] is ColumnKind.ADDRESS}
    notes += other_cells(hosts)
    about = TableSummary(0, label[0], {}, kinds, [], left_out, notes)
    flows = assemble(columns, classes.take(labelled), period, about)
    integers = frozenset(name for name in hosts if findings[name].integers)
    return replace(flows, dropped_addresses=dropped, integer_addresses=integers)


def _with_port_columns(batches: list[Batch], choices: ColumnChoices) -> list[Batch]:
    """Split each column of `address:port` in two. A dropped column gives up its ports, and gets no second column."""
    dropped = {name.casefold() for name in choices.drop}
    for name in list(batches[0].cells):
        if name.casefold() != choices.label.casefold() and holds_endpoints(batches, name):
            ports = port_column(name, batches[0].cells)
            batches = [split_endpoints(batch, name, ports) for batch in batches]
            if name.casefold() in dropped and ports.casefold() not in dropped:
                for batch in batches:
                    del batch.cells[ports]
    return batches


def other_cells(hosts: dict[str, Column], public: Collection[str] = ()) -> Iterable[str]:
    """A note on each address column that holds something else too."""
    for name, column in hosts.items():
        others = [code for code in other_than_addresses(column) if column.names[code] not in public]
        if cells := others and column.counts()[others].sum():
            yield f"Cells of '{name}' that are no IP address, and become one value when anonymised: {cells:,}"


def _read(
    train: Sequence[Path], test: Sequence[Path], choices: ColumnChoices, periods: PeriodChoice
) -> tuple[list[Batch], Array]:
    """All the batches, with the first file's column names, and for each row its part: 1, 2, ..."""
    batches: list[Batch] = []
    parts: list[int] = []
    spelled: dict[str, str] = {}
    files: dict[tuple[int, str], int] = {}
    for position, path in enumerate([*train, *test]):
        for batch in read_batches(path):
            if not batches and not batch.sparse:
                find_column(choices.label, batch.cells, batch.file)  # before a large file is read in vain
            cells = {spelled.setdefault(name.casefold(), name): data for name, data in batch.cells.items()}
            batches.append(replace(batch, cells=cells))
            number = files.setdefault((position, batch.file), len(files) + 1)
            parts.append(number if periods.by_file else 1 + (position >= len(train)))
    # A column without any cell may be absent from the other files, as a trailing separator makes one.
    holders = {name: b.file for b in batches for name, cells in b.cells.items() if cells.null_count < len(cells)}
    for file in {batch.file: None for batch in batches if not batch.sparse}:
        present = {name for batch in batches if batch.file == file for name in batch.cells}
        for name in holders.keys() - present:
            raise InputError(f"{file} lacks the column '{name}' of {holders[name]}. Give files with the same columns.")
    complete = [
        replace(
            batch, cells={name: batch.cells.get(name, pa.nulls(len(batch), pa.string())) for name in spelled.values()}
        )
        for batch in batches
    ]
    return complete, np.repeat(np.array(parts, np.int32), [len(batch) for batch in batches])


def _check_classes(file: str, label: str, classes: Column, pattern: str | None) -> None:
    found = len(classes.used())
    if found < 2:
        remedy = "Check --label and --label-pattern." if pattern else "A detector needs two or more; check --label."
        raise InputError(f"{file}: the column '{label}' has {'one class only' if found else 'no class'}. {remedy}")
    if len(classes.names) > limits.CLASSES:
        raise InputError(
            f"{file}: the column '{label}' has {len(classes.names):,} classes, past the limit of {limits.CLASSES:,}. "
            "Check --label, or group them with --label-pattern."
        )


def _check_periods(file: str, period: Array, periods: PeriodChoice, batches: Sequence[Batch], part: Array) -> None:
    if period.max() > limits.PERIODS:
        raise InputError(f"{file}: {period.max():,} periods are past the limit of {limits.PERIODS}. Use longer ones.")
    if not periods.by_time:
        for empty in np.flatnonzero(np.bincount(period, minlength=part[-1] + 1)[1:] == 0) + 1:
            place = times.locate(batches, int((part == empty).argmax())).rpartition(",")[0]
            raise InputError(f"{place} has no labelled row. Leave it out, or check --label.")
    if period.max() == 1 and (periods.by_time or periods.by_file):
        remedy = "Use a shorter one (numbers count as seconds)" if periods.by_time else "Give two files or more"
        raise InputError(f"{file}: all rows fall into one period, so nothing is left to test on. {remedy}.")
