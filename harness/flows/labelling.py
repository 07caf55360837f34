"""Giving flows their classes from a list: each takes that of the first entry that matches either of its ends."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa

from harness.errors import InputError
from harness.flows.addresses import Prefix, PrefixTable, parse_address
from harness.flows.batch import Batch, place_of_row
from harness.flows.choices import PERIOD_SECONDS, Labels, name_key
from harness.flows.columns import as_addresses, examine, holds_endpoints
from harness.flows.conversion import convert
from harness.flows.counters import TIME
from harness.flows.endpoints import split_endpoints
from harness.flows.label_lists import read_label_list
from harness.flows.names import named_like_destination, named_like_source
from harness.flows.periods import dated_readings, time_columns
from harness.flows.samples import Sample
from harness.flows.table import Array, Column, ColumnKind, rows_by_code
from harness.flows.times import LONGEST_COUNT_FROM_ZERO, agreed

_LINES_NAMED = 10


class Labeller:
    """Labels rows from a list, and remembers which entries have matched any."""

    def __init__(self, labels: Labels, time_format: str = "", address_columns: Sequence[str] = ()) -> None:
        assert labels.file
        self._list = read_label_list(labels.file, time_format)
        self._names = pa.array([*self._list.classes, labels.rest])
        self._time_column = labels.time
        self._address_keys = {name_key(name) for name in address_columns}
        self._ends: list[str] = []
        self._matched = np.zeros(len(self._list.lines), bool)
        self._entries_of: dict[Prefix, list[int]] = defaultdict(list)
        for entry, networks in enumerate(self._list.networks):
            for network in networks:
                self._entries_of[network].append(entry)
        self._table = PrefixTable(self._entries_of)
        self._lengths = {(network.width, network.length) for network in self._entries_of}

    def with_classes(self, batches: Sequence[Batch], name: str) -> list[Batch]:
        """Return the batches, which all have the same columns, with each row's class in a column of this name."""
        ends = self._find_ends(batches)
        seconds = self._seconds(batches) if self._list.is_timed.any() else None
        first_entry = np.full(sum(map(len, batches)), len(self._list.lines))  # past the last is the class of the rest
        for end in ends:
            self._match(end, seconds, first_entry)
        parts = np.split(first_entry, np.cumsum([len(batch) for batch in batches])[:-1])
        return [
            replace(batch, cells={**batch.cells, name: self._names.take(entries)})
            for batch, entries in zip(batches, parts, strict=True)
        ]

    def notes(self) -> Iterator[str]:
        """Say what was matched against the list, and which of its entries matched no row."""
        when = f", at the time in '{self._time_column}'" if self._list.is_timed.any() else ""
        yield f"The classes come from {self._list.file}, matched against {' and '.join(map(repr, self._ends))}{when}."
        unmatched = np.flatnonzero(~self._matched)
        if len(unmatched):
            lines = ", ".join(str(self._list.lines[entry]) for entry in unmatched[:_LINES_NAMED])
            more = ", ..." if len(unmatched) > _LINES_NAMED else ""
            where = f"line{'s' if len(unmatched) > 1 else ''} {lines}{more}"
            yield f"Entries that matched nothing: {len(unmatched):,} of {len(self._matched):,} ({where})"

    def _find_ends(self, batches: Sequence[Batch]) -> list[Column]:
        """Return the addresses of source and destination: by their names, or else the first two address columns."""
        found = {}
        for name in batches[0].cells:
            sample = Sample(batches, name)
            if holds_endpoints(batches, sample):
                found[name] = [split_endpoints(batch, name, f"{name} ports") for batch in batches]
            elif name_key(name) in self._address_keys or as_addresses(batches, sample):
                found[name] = list(batches)
        if not found:
            raise InputError(
                f"{batches[0].file}: no column holds IP addresses. Name the address columns with --address."
            )
        by_name = [*islice(filter(named_like_source, found), 1), *islice(filter(named_like_destination, found), 1)]
        self._ends = list(dict.fromkeys([*by_name, *found]))[:2]
        return [convert(found[name], name, ColumnKind.ADDRESS).column for name in self._ends]

    def _seconds(self, batches: Sequence[Batch]) -> Array:
        file, is_named = batches[0].file, self._time_column is not None
        name = self._time_column or self._first_time_column(batches)
        seconds = agreed(dated_readings(batches, time_columns(batches[0], name)), file, name)
        if np.isnan(seconds).any():
            place = place_of_row(batches, int(np.isnan(seconds).argmax()))
            raise InputError(f"{place} has no time in '{name}', which the entries of --labels need. Mend or remove it.")
        if not is_named and (seconds % PERIOD_SECONDS["day"] == 0).all():
            raise InputError(f"{file}: '{name}' has only dates. Name the time of the flows, as --label-time DATE+TIME.")
        stated = np.concatenate([self._list.starts, self._list.ends])
        are_dates = stated[np.isfinite(stated)] > LONGEST_COUNT_FROM_ZERO
        if (are_dates != (seconds.min() > LONGEST_COUNT_FROM_ZERO)).any():
            raise InputError(
                f"{self._list.file}: its times and those in '{name}' are not both dates. Write 2024-01-31 23:59."
            )
        self._time_column = name
        return seconds

    def _first_time_column(self, batches: Sequence[Batch]) -> str:
        for name in batches[0].cells:
            if examine(batches, Sample(batches, name)).objection.startswith(TIME):
                return name
        raise InputError(
            f"{self._list.file} has times, but no column of times was found in {batches[0].file}. Name it with "
            "--label-time."
        )

    def _match(self, end: Column, seconds: Array | None, first_entry: Array) -> None:
        """Lower each row's `first_entry` to the first entry that matches the host at one of its ends."""
        innermost = [self._table.match(parse_address(host)) for host in end.names]
        numbers = {network: number for number, network in enumerate(dict.fromkeys(filter(None, innermost)))}
        number_of_row = np.array([*(numbers[network] if network else -1 for network in innermost), -1])[end.data]
        rows_of_innermost = rows_by_code(number_of_row, np.arange(len(number_of_row)))
        parts = defaultdict(list)
        for network, number in numbers.items():
            for width, length in self._lengths:
                if (
                    width == network.width
                    and length <= network.length
                    and network.shortened(length) in self._entries_of
                ):
                    parts[network.shortened(length)].append(rows_of_innermost[number])
        for network, rows in parts.items():
            self._apply(self._entries_of[network], np.concatenate(rows), seconds, first_entry)

    def _apply(self, entries: list[int], rows: Array, seconds: Array | None, first_entry: Array) -> None:
        if seconds is None:
            self._matched[entries] = True
            first_entry[rows] = np.minimum(first_entry[rows], entries[0])
            return
        rows = rows[np.argsort(seconds[rows])]
        firsts = np.searchsorted(seconds[rows], self._list.starts[entries])
        stops = np.searchsorted(seconds[rows], self._list.ends[entries], side="right")
        self._matched[entries] |= firsts < stops
        for entry, first, stop in zip(entries, firsts, stops, strict=True):
            first_entry[rows[first:stop]] = np.minimum(first_entry[rows[first:stop]], entry)
