"""The typed table that every reader produces and every later part consumes."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array = NDArray[Any]


class ColumnKind(StrEnum):
    """What a column holds. The values are those that results and releases store."""

    NUMERIC = "numeric"
    NOMINAL = "nominal"  # text
    ADDRESS = "address"
    TIME = "time"  # seconds since 1970
    CLASS = "class"


def factorize(keys: Array) -> tuple[Array, Array]:
    """A code per key, and the distinct keys in order of first appearance."""
    encoded = pa.array(keys).dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary.to_numpy()


def code_type(values: Sequence[str]) -> np.dtype[Any]:
    return np.min_scalar_type(-len(values) - 2)


def unique_names(names: Iterable[str]) -> list[str]:
    """Numbers the repeats: `a, a` becomes `a, a.1`."""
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
    """Numbers, with NaN for missing; or, where there are `values`, codes into them, with -1 for missing."""

    data: Array
    values: tuple[str, ...] | None = None
    declared: bool = False  # an ARFF header fixed the order of the values

    @property
    def names(self) -> tuple[str, ...]:
        return self.values or ()

    def take(self, rows: Array | slice) -> "Column":
        return replace(self, data=self.data[rows])

    def recode(self, renamed: Sequence[str | None], values: Iterable[str] | None = None) -> "Column":
        """Gives value i the name `renamed[i]`. Equal names merge; None, or a name outside `values`, is missing."""
        order = tuple(dict.fromkeys(name for name in renamed if name is not None) if values is None else values)
        codes: dict[str | None, int] = {name: code for code, name in enumerate(order)}
        lookup = np.array([*(codes.get(name, -1) for name in renamed), -1], code_type(order))
        return Column(lookup[self.data], order, self.declared)

    def map(self, rename: Callable[[str], str | None]) -> "Column":
        return self.recode([rename(name) for name in self.names])

    def used(self) -> list[str]:
        """The values that occur, in the order that the protocol declares them."""
        codes = pa.array(self.data).unique().to_numpy()
        names = self.names
        return [names[code] for code in (np.sort(codes) if self.declared else codes).tolist() if code >= 0]

    def tidy(self) -> "Column":
        """Only the values that occur, in order of first appearance, unless a header declared them."""
        return self if self.values is None or self.declared else self.recode(self.values, self.used())

    def counts(self) -> Array:
        return np.bincount(np.add(self.data, 1, dtype=np.intp), minlength=len(self.names) + 1)[1:]


def concatenate(parts: Sequence[Column]) -> Column:
    if parts[0].values is None:
        return Column(np.concatenate([part.data for part in parts]))
    values = tuple(dict.fromkeys(name for part in parts for name in part.names))
    codes = {name: code for code, name in enumerate(values)}
    kind = code_type(values)
    pieces = [np.array([*map(codes.__getitem__, part.names), -1], kind)[part.data] for part in parts]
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

    @property
    def addresses(self) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind is ColumnKind.ADDRESS]


@dataclass(frozen=True)
class FlowTable:
    columns: dict[str, Column]  # the class comes last
    period: Array  # 1, 2, ... for each row
    summary: TableSummary
    public_names: frozenset[str] = frozenset()  # address cells that hide nothing, such as CIDDS-001's `DNS`
    dropped_addresses: dict[str, Column] = field(default_factory=dict)  # not learnt from, but their hosts still count
    integer_addresses: frozenset[str] = frozenset()  # the address columns that were recognised in numbers
    rare: dict[str, frozenset[str]] = field(default_factory=dict)  # by column, the values that no output may show
    aliases: frozenset[str] = frozenset()  # the hosts' names in the columns that were left out as copies

    @property
    def label(self) -> Column:
        return self.columns[self.summary.label]

    @property
    def all_addresses(self) -> dict[str, Column]:
        """Every address column of the input, dropped ones too."""
        return {name: self.columns[name] for name in self.summary.addresses} | self.dropped_addresses

    def hosts(self) -> frozenset[str]:
        """Return the distinct cells of all address columns of the input, and the hosts' other names."""
        return self.aliases.union(*(column.names for column in self.all_addresses.values()))

    def save(self, folder: Path) -> None:
        """Stores the table so that the workers share one copy of it in memory."""
        folder.mkdir()
        for number, data in enumerate([self.period, *(column.data for column in self.columns.values())]):
            np.save(folder / f"{number}.npy", data)
        hollow = {name: replace(column, data=np.empty(0)) for name, column in self.columns.items()}
        (folder / "flows.pickle").write_bytes(pickle.dumps(replace(self, columns=hollow, period=np.empty(0))))

    @staticmethod
    def load(folder: Path) -> "FlowTable":
        hollow: FlowTable = pickle.loads((folder / "flows.pickle").read_bytes())
        period, *arrays = (np.load(folder / f"{number}.npy", "r") for number in range(len(hollow.columns) + 1))
        filled = zip(hollow.columns.items(), arrays, strict=True)
        return replace(hollow, period=period, columns={name: replace(old, data=data) for (name, old), data in filled})


def assemble(
    columns: dict[str, Column], label: Column, period: Array, about: TableSummary, public: Iterable[str] = ()
) -> FlowTable:
    """Completes `about` with the counts, and puts the class last."""
    label = label.tidy()
    classes = dict(zip(label.names, label.counts().tolist(), strict=True))
    about = replace(about, rows=len(period), classes=classes, periods=np.bincount(period)[1:].tolist())
    return FlowTable({**columns, about.label: label}, period.astype(np.int16), about, frozenset(public))
