"""The typed table that every reader produces and every later part consumes."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array = NDArray[Any]

# The code of a missing value. As an index it picks the last item, so lookup tables end with what missing becomes.
MISSING_CODE = -1
_PICKLE = "flows.pickle"
_ROWS = "rows.arrow"  # one for all columns, since each mapped file stays open, and the system allows only so many


class ColumnKind(StrEnum):
    """What a column holds. The values are those that results and releases store."""

    NUMERIC = "numeric"
    NOMINAL = "nominal"  # text
    ADDRESS = "address"
    TIME = "time"  # seconds since 1970
    CLASS = "class"


def factorize(keys: Array) -> tuple[Array, Array]:
    """Return a code for each key, and the distinct keys in order of first appearance."""
    encoded = pa.array(keys).dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary.to_numpy()


def rows_by_code(codes: Array, rows: Array) -> dict[int, Array]:
    """Group some rows by their codes, each group in the order given."""
    smallest_type = np.min_scalar_type(-int(np.abs(codes).max()) - 1)  # small integers are sorted in linear time
    order = np.argsort(codes.astype(smallest_type), kind="stable")
    in_order = codes[order]
    starts = np.flatnonzero(in_order[1:] != in_order[:-1]) + 1
    return dict(zip(in_order[[0, *starts]].tolist(), np.split(rows[order], starts), strict=True))


def code_type(values: Sequence[str]) -> np.dtype[Any]:
    """Return the smallest signed integer type that holds the codes of these values, with room to spare."""
    spare_codes = 2
    return np.min_scalar_type(-(len(values) + spare_codes))  # a negative number asks for a signed type


def unique_names(names: Iterable[str]) -> list[str]:
    """Number the names that repeat in any letter case, so that `a, a` becomes `a, a.1`."""
    unique: dict[str, str] = {}
    repeats: Counter[str] = Counter()
    for name in names:
        candidate = name
        while candidate.casefold() in unique:
            repeats[name] += 1
            candidate = f"{name}.{repeats[name]}"
        unique[candidate.casefold()] = candidate
    return list(unique.values())


@dataclass(frozen=True)
class Column:
    """A typed column: numbers with NaN for missing or, where there are `values`, codes into them or MISSING_CODE."""

    data: Array
    values: tuple[str, ...] | None = None
    declared: bool = False  # an ARFF header fixed the order of the values

    @property
    def names(self) -> tuple[str, ...]:
        """The values of a text column, which a numeric one has none of."""
        return self.values or ()

    def take(self, rows: Array | slice) -> "Column":
        """Return the column with only these rows, and all its values."""
        return replace(self, data=self.data[rows])

    def recode(self, renamed: Sequence[str | None], values: Iterable[str] | None = None) -> "Column":
        """Return the column with new names for its values. Values that get the same name become one.

        Parameters
        ----------
        renamed
            The new name of each value, or None to make it missing.
        values
            The values of the new column, in order; any other name is missing. By default, all names in `renamed`.
        """
        if values is None:
            values = dict.fromkeys(name for name in renamed if name is not None)
        order = tuple(values)
        code_of_name: dict[str | None, int] = {name: code for code, name in enumerate(order)}
        new_codes = [code_of_name.get(name, MISSING_CODE) for name in renamed]
        return Column(_translate(self.data, new_codes, order), order, self.declared)

    def map(self, rename: Callable[[str], str | None]) -> "Column":
        """Return the column with each value renamed by a function, which makes it missing by returning None."""
        return self.recode([rename(name) for name in self.names])

    def as_text(self) -> "Column":
        """Return a numeric column as a nominal one, whose values are the numbers as they first appear."""
        codes, numbers = factorize(self.data.astype(np.float64))
        names = [None if np.isnan(number) else repr(number).removesuffix(".0") for number in numbers.tolist()]
        return Column(codes).recode(names)

    def as_numbers(self) -> "Column":
        """Return a nominal column whose values spell numbers as a numeric one."""
        return Column(np.array([*map(float, self.names), np.nan])[self.data])

    def used(self) -> list[str]:
        """Return the values that occur, in order of first appearance unless a header declared their order."""
        codes = pa.array(self.data).unique().to_numpy()
        if self.declared:
            codes = np.sort(codes)
        names = self.names
        return [names[code] for code in codes.tolist() if code >= 0]

    def tidy(self) -> "Column":
        """Keep only the values that occur, in order of first appearance, unless a header declared them."""
        if self.values is None or self.declared:
            return self
        return self.recode(self.values, self.used())

    def count_filled(self) -> int:
        """Return the number of rows that are not missing."""
        return int(np.count_nonzero(~np.isnan(self.data) if self.values is None else self.data >= 0))

    def counts(self) -> Array:
        """Return the number of rows with each value."""
        # `bincount` takes no negative number, so the missing rows are counted in a first bin, which is dropped.
        shifted = np.add(self.data, 1, dtype=np.intp)
        return np.bincount(shifted, minlength=len(self.names) + 1)[1:]


def _translate(codes: Array, new_codes: Sequence[int], new_values: Sequence[str]) -> Array:
    """Replace each code `i` by `new_codes[i]`. Missing stays missing."""
    if list(new_codes) == list(range(len(new_codes))):  # the usual case, in which no code changes
        return codes.astype(code_type(new_values), copy=False)
    lookup = np.array([*new_codes, MISSING_CODE], code_type(new_values))
    translated: Array = lookup[codes]
    return translated


def concatenate(parts: Sequence[Column]) -> Column:
    """Join the parts of a column end to end. Its values are those of all parts, in their order."""
    if parts[0].values is None:
        return Column(np.concatenate([part.data for part in parts]))
    values = tuple(dict.fromkeys(name for part in parts for name in part.names))
    code_of_name = {name: code for code, name in enumerate(values)}
    pieces = []
    for part in parts:
        new_codes = [code_of_name[name] for name in part.names]
        pieces.append(_translate(part.data, new_codes, values))
    return Column(np.concatenate(pieces), values, parts[0].declared)


@dataclass(frozen=True)
class TableSummary:
    """What was understood of the input. It is printed, cached and stored with the results, so it lists no host."""

    rows: int
    label: str
    classes: dict[str, int]
    kinds: dict[str, ColumnKind]
    periods: list[int]  # rows in each week, file or hour
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    rows_read: dict[str, int] = field(default_factory=dict)  # by file, before any row was left out
    deciding: list[str] = field(default_factory=list)  # the columns that decide the class nearly alone
    labels_from_addresses: bool = False

    @property
    def addresses(self) -> list[str]:
        """The names of the address columns."""
        return [name for name, kind in self.kinds.items() if kind is ColumnKind.ADDRESS]


@dataclass(frozen=True)
class FlowTable:
    """Labelled flows in typed columns, with the period of each row and a summary of the whole."""

    columns: dict[str, Column]  # the class comes last
    period: Array  # 1, 2, ... for each row
    summary: TableSummary
    public_names: frozenset[str] = frozenset()  # address cells that hide nothing, such as CIDDS-001's `DNS`
    dropped_addresses: dict[str, Column] = field(default_factory=dict)  # not learnt from, but their hosts still count
    integer_addresses: frozenset[str] = frozenset()  # the address columns that were recognised in numbers
    rare: dict[str, frozenset[str]] = field(default_factory=dict)  # by column, the values that no output may show
    aliases: frozenset[str] = frozenset()  # the hosts' names in the columns that were left out as copies
    joined_ports: dict[str, str] = field(default_factory=dict)  # by column of ports, the `address:port` that it is from

    @staticmethod
    def of(
        columns: Mapping[str, Column],
        kinds: Mapping[str, ColumnKind],
        label_name: str,
        label: Column,
        period: Array,
        *,
        left_out: Mapping[str, str] | None = None,
        notes: Iterable[str] = (),
        rows_read: Mapping[str, int] | None = None,
        public_names: Iterable[str] = (),
        dropped_addresses: Mapping[str, Column] | None = None,
        integer_addresses: Iterable[str] = (),
    ) -> "FlowTable":
        """Make a table of typed columns, and count its rows, classes and periods for the summary.

        Parameters
        ----------
        columns, kinds
            The columns other than the class, and what each holds.
        label_name, label
            The name of the class column, and the class of each row.
        period
            The period of each row, counted from 1.
        left_out
            For each column of the input that is not in the table, the reason.
        notes
            What else the user is to be told about the input.
        rows_read
            For each file, its number of rows before any was left out.
        public_names
            The address cells that hide nothing.
        dropped_addresses
            The address columns that are not learnt from, but whose hosts still count.
        integer_addresses
            The names of the address columns that were written as numbers.
        """
        label = label.tidy()
        _no_period_zero, *rows_in_periods = np.bincount(period, minlength=1).tolist()
        summary = TableSummary(
            rows=len(period),
            label=label_name,
            classes=dict(zip(label.names, label.counts().tolist(), strict=True)),
            kinds=dict(kinds),
            periods=rows_in_periods,
            left_out=dict(left_out or {}),
            notes=list(notes),
            rows_read=dict(rows_read or {}),
        )
        return FlowTable(
            columns={**columns, label_name: label},
            period=period.astype(np.int16),
            summary=summary,
            public_names=frozenset(public_names),
            dropped_addresses=dict(dropped_addresses or {}),
            integer_addresses=frozenset(integer_addresses),
        )

    @property
    def label(self) -> Column:
        """The column with the class."""
        return self.columns[self.summary.label]

    @property
    def all_addresses(self) -> dict[str, Column]:
        """Every address column of the input, dropped ones too."""
        return {name: self.columns[name] for name in self.summary.addresses} | self.dropped_addresses

    def hosts(self) -> frozenset[str]:
        """Return the distinct cells of all address columns of the input, and the hosts' other names."""
        return self.aliases.union(*(column.names for column in self.all_addresses.values()))

    def without(self, reasons: Mapping[str, str]) -> "FlowTable":
        """Return the table with some columns left out, each for its reason."""
        columns = {name: column for name, column in self.columns.items() if name not in reasons}
        kinds = {name: kind for name, kind in self.summary.kinds.items() if name not in reasons}
        rare = {name: values for name, values in self.rare.items() if name not in reasons}
        summary = replace(self.summary, kinds=kinds, left_out={**self.summary.left_out, **reasons})
        return replace(self, columns=columns, rare=rare, summary=summary)

    def save(self, folder: Path) -> None:
        """Store the table in a new folder, so that the workers can share one copy of it in memory."""
        folder.mkdir()
        arrays = [self.period, *(column.data for column in self.columns.values())]
        rows = pa.record_batch({str(number): array for number, array in enumerate(arrays)})
        with (folder / _ROWS).open("wb") as file, pa.ipc.new_file(file, rows.schema) as writer:
            writer.write_batch(rows)
        empty_columns = {name: replace(column, data=np.empty(0)) for name, column in self.columns.items()}
        without_rows = replace(self, columns=empty_columns, period=np.empty(0))
        (folder / _PICKLE).write_bytes(pickle.dumps(without_rows))

    @staticmethod
    def load(folder: Path) -> "FlowTable":
        """Open a table that `save` has stored. Its rows are mapped into memory, not copied."""
        without_rows: FlowTable = pickle.loads((folder / _PICKLE).read_bytes())
        rows = pa.ipc.open_file(pa.py_buffer(np.memmap(folder / _ROWS, mode="r"))).get_batch(0)
        period, *arrays = (array.to_numpy() for array in rows.columns)
        columns = {}
        for (name, column), array in zip(without_rows.columns.items(), arrays, strict=True):
            columns[name] = replace(column, data=array)
        return replace(without_rows, period=period, columns=columns)
