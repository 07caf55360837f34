"""A user's flow logs as one table, with an account of what was understood."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from harness.errors import InputError
from harness.flows import limits
from harness.flows.batch import Batch, place_of_row
from harness.flows.choices import ColumnChoices, PeriodChoice, find_column
from harness.flows.columns import EMPTY, Finding, as_addresses, examine, holds_endpoints
from harness.flows.conversion import convert
from harness.flows.counters import TIME
from harness.flows.endpoints import port_column, split_endpoints
from harness.flows.joining import read_logs
from harness.flows.labelling import Labeller
from harness.flows.periods import Periods, cut_into_periods, time_columns
from harness.flows.samples import Sample
from harness.flows.table import MISSING_CODE, Array, Column, ColumnKind, FlowTable, unique_names
from harness.flows.text import check_no_dots_are_lost, is_missing, other_than_addresses

_UNSET_ADDRESS = "0.0.0.0"  # nfdump fills the address fields that it lacks with zeros


class _Roles(NamedTuple):
    """The columns that the user has named, spelled as the logs spell them."""

    address: list[str]
    drop: list[str]
    keep: list[str]


def load(
    train: Sequence[Path], test: Sequence[Path], choices: ColumnChoices, periods: PeriodChoice | None = None
) -> FlowTable:
    """Read flow logs into one typed table, without the rows that have no label.

    Parameters
    ----------
    train, test
        The logs to train on, and those to test on, of which there may be none.
    choices
        The column with the class, and the columns whose treatment the user decides.
    periods
        How rows are put into periods. By default, training and test files are one period each.
    """
    periods = periods or PeriodChoice()
    batches, part, partial_columns = read_logs(train, test, choices, periods.by_file)
    batches, label, label_notes = _with_label_column(batches, choices, periods)
    pattern, unlabelled = choices.label_pattern, choices.labels.unlabelled
    classes = convert(batches, label, ColumnKind.CLASS, label_pattern=pattern, unlabelled=unlabelled).column
    if choices.has_classes:
        _check_classes(batches[0].file, label, classes, choices)
    labelled = classes.data != MISSING_CODE

    period, notes = _periods_of_labelled_rows(batches, periods, part, labelled)
    notes += label_notes
    if not labelled.all():
        notes.append(f"Rows without a label, left out: {(~labelled).sum():,}")
        batches, classes = _only_rows(batches, labelled), classes.take(labelled).tidy()
    notes += [f"'{name}' counts as a class, not as a missing label." for name in classes.names if is_missing(name)]

    objections = dict.fromkeys(time_columns(batches[0], periods.time_column) if periods.by_time else (), TIME)
    objections |= dict.fromkeys(partial_columns, "only some of the files have it")
    batches, samples, joined_ports = _sampled_columns(batches, label, choices)
    findings = _decide_columns(batches, samples, _find_roles(batches[0], choices), objections)
    flows = _make_table(findings, label, classes, period, notes)
    summary = replace(flows.summary, labels_from_addresses=choices.labels.file is not None)
    return replace(flows, summary=summary, joined_ports=joined_ports)


def _with_label_column(
    batches: list[Batch], choices: ColumnChoices, periods: PeriodChoice
) -> tuple[list[Batch], str, list[str]]:
    """Return the batches with a column of labels, its name, and notes. Without classes, all rows get the same."""
    if choices.label is not None:
        return batches, find_column(choices.label, batches[0].cells, batches[0].file), []
    *_, label = unique_names([*batches[0].cells, "class"])
    if choices.labels.file is None:
        return (
            [replace(batch, cells=batch.cells | {label: pa.repeat("flow", len(batch))}) for batch in batches],
            label,
            [],
        )
    labels = replace(choices.labels, time=choices.labels.time or periods.time_column or None)
    labeller = Labeller(labels, choices.files.time_format, choices.address)
    return labeller.with_classes(batches, label), label, list(labeller.notes())


def other_cells(hosts: dict[str, Column], public: Collection[str] = ()) -> Iterable[str]:
    """Yield a note on each address column that also holds something else, apart from the `public` names."""
    for name, column in hosts.items():
        codes = [code for code in other_than_addresses(column) if column.names[code] not in public]
        if not codes:
            continue
        cells = column.counts()[codes].sum()
        if cells > 0:
            yield f"Cells of '{name}' that are no IP address, and become one value when anonymised: {cells:,}"


def _sampled_columns(
    batches: list[Batch], label: str, choices: ColumnChoices
) -> tuple[list[Batch], list[Sample], dict[str, str]]:
    """Split each column of `address:port` in two, and take a sample of each column but the label.

    The last result has, for each new column of ports, the column that it came from.
    """
    samples, joined_ports = [], {}
    for name in [name for name in batches[0].cells if name != label]:
        sample = Sample(batches, name)
        if not holds_endpoints(batches, sample):
            samples.append(sample)
            continue
        ports = port_column(name, batches[0].cells)
        batches = [split_endpoints(batch, name, ports) for batch in batches]
        samples.append(Sample(batches, name))
        if not choices.drops(name):  # a dropped column gives up its ports
            samples.append(Sample(batches, ports))
            joined_ports[ports] = name
    return batches, samples, joined_ports


def _find_roles(batch: Batch, choices: ColumnChoices) -> _Roles:
    find = partial(find_column, names=batch.cells, file=batch.file)
    return _Roles(
        address=[find(name) for name in choices.address],
        drop=[find(name) for name in choices.drop],
        keep=[find(name) for name in choices.keep],
    )


def _check_classes(file: str, label: str, classes: Column, choices: ColumnChoices) -> None:
    found, pattern = len(classes.used()), choices.label_pattern
    if found < 2 and choices.labels.file:
        problem = "no flow matches an entry" if choices.labels.rest in classes.names else "all flows get one class"
        raise InputError(
            f"{choices.labels.file}: {problem}, and a detector needs two classes. Check its addresses and times."
        )
    if found < 2:
        problem = "one class only" if found == 1 else "no class"
        remedy = "Check --label and --label-pattern." if pattern else "A detector needs two or more; check --label."
        if found == 1 and (classes.data < 0).any():
            remedy = "If the rows without a label are normal, give --unlabelled normal."
        raise InputError(f"{file}: the column '{label}' has {problem}. {remedy}")
    if len(classes.names) > limits.CLASSES:
        raise InputError(
            f"{file}: the column '{label}' has {len(classes.names):,} classes, past the limit of {limits.CLASSES:,}. "
            "Check --label, or group them with --label-pattern."
        )


def _only_rows(batches: Sequence[Batch], wanted: Array) -> list[Batch]:
    ends = np.cumsum([len(batch) for batch in batches])
    return [batch.filter(rows) for batch, rows in zip(batches, np.split(wanted, ends[:-1]), strict=True) if rows.any()]


def _decide_columns(
    batches: Sequence[Batch], samples: Sequence[Sample], roles: _Roles, objections: Mapping[str, str]
) -> dict[str, Finding]:
    """Decide on every sampled column, and refuse logs in which no address column stays."""
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        findings = list(threads.map(partial(_decide_column, batches, roles, objections), samples))
    kinds_that_stay = {finding.kind for finding in findings if not finding.objection}
    if ColumnKind.ADDRESS not in kinds_that_stay:
        raise InputError(f"{batches[0].file}: no column holds IP addresses. Name the address columns with --address.")
    return {sample.name: finding for sample, finding in zip(samples, findings, strict=True)}


def _decide_column(batches: Sequence[Batch], roles: _Roles, objections: Mapping[str, str], sample: Sample) -> Finding:
    """Return a finding with the typed column, or with the objection for which the column is left out."""
    name = sample.name
    if name in roles.drop:
        return _left_out(batches, sample, "--drop names it")
    is_kept = name in roles.keep
    if name in objections and not is_kept and name not in roles.address:
        return _left_out(batches, sample, objections[name])
    finding = Finding(ColumnKind.ADDRESS) if name in roles.address else examine(batches, sample)
    if finding.objection and not is_kept:
        return finding
    column = finding.column
    if column is None:
        column = convert(batches, name, finding.kind).column
    if finding.kind is ColumnKind.ADDRESS:
        check_no_dots_are_lost(batches[0].file, name, column)
        if not is_kept and _names_no_host(column):
            return Finding(ColumnKind.ADDRESS, EMPTY)
    return finding._replace(objection="", column=column)


def _names_no_host(column: Column) -> bool:
    return all(name == _UNSET_ADDRESS for name in column.names)


def _left_out(batches: Sequence[Batch], sample: Sample, objection: str) -> Finding:
    if as_addresses(batches, sample):
        # The hosts of a dropped column must still be known, to keep them out of the other columns.
        hosts = convert(batches, sample.name, ColumnKind.ADDRESS).column
        return Finding(ColumnKind.ADDRESS, objection, column=hosts)
    return Finding(ColumnKind.NOMINAL, objection)


def _periods_of_labelled_rows(batches: Sequence[Batch], choice: PeriodChoice, part: Array, labelled: Array) -> Periods:
    file = batches[0].file
    if choice.by_time:
        periods = cut_into_periods(batches, choice, labelled)
    else:
        if part[-1] > limits.PERIODS:
            raise InputError(f"{file}: {part[-1]:,} files are past the limit of {limits.PERIODS} periods. Join some.")
        periods = Periods(part[labelled], [])
        if part[-1] > 1:
            _check_every_part_is_labelled(batches, part, periods.of_row)
    if periods.of_row.max() == 1 and (choice.by_time or choice.by_file):
        remedy = "Use a shorter one (numbers count as seconds)" if choice.by_time else "Give two files or more"
        raise InputError(f"{file}: all rows fall into one period, so nothing is left to test on. {remedy}.")
    return periods


def _check_every_part_is_labelled(batches: Sequence[Batch], part: Array, part_of_labelled_rows: Array) -> None:
    last_part = int(part[-1])
    labelled_rows = np.bincount(part_of_labelled_rows, minlength=last_part + 1)
    unlabelled = [number for number in range(1, last_part + 1) if labelled_rows[number] == 0]
    if unlabelled:
        first_row = int((part == unlabelled[0]).argmax())
        file = place_of_row(batches, first_row).file
        raise InputError(f"{file} has no labelled row. Leave it out, or check --label.")


def _make_table(
    findings: dict[str, Finding], label: str, classes: Column, period: Array, notes: list[str]
) -> FlowTable:
    typed = {name: finding.column for name, finding in findings.items() if finding.column is not None}
    left_out = {name: finding.objection for name, finding in findings.items() if finding.objection}
    columns = {name: column for name, column in typed.items() if name not in left_out}
    addresses = {name: column for name, column in typed.items() if findings[name].kind is ColumnKind.ADDRESS}
    hosts = {name: column for name, column in addresses.items() if name in columns}
    column_notes = [findings[name].note for name in columns if findings[name].note]
    return FlowTable.of(
        columns,
        {name: findings[name].kind for name in columns},
        label,
        classes,
        period,
        left_out=left_out,
        notes=[*column_notes, *notes, *other_cells(hosts)],
        dropped_addresses={name: column for name, column in addresses.items() if name not in columns},
        integer_addresses=[name for name in hosts if findings[name].integers],
    )
