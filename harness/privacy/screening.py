"""Making a table fit to learn from: copies of the addresses are left out, and rare text values are marked."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from harness.flows.addresses import parse_integer_address
from harness.flows.choices import ColumnChoices
from harness.flows.names import named_like_protocol_field, named_like_quantity
from harness.flows.table import Array, Column, ColumnKind, FlowTable, factorize
from harness.flows.text import other_than_addresses
from harness.privacy import copies
from harness.privacy.copies import Pairing
from harness.privacy.search import has_address

RARE = "(rare)"  # the one value that a release has for all rare values of a column
_CARRIES_ADDRESSES = "it carries addresses, which would undo the anonymisation"
_TRUTH_VALUES = frozenset(["t", "f", "true", "false", "yes", "no", "y", "n", "0", "1"])


class Copy(NamedTuple):
    """The finding that a column gives hosts away."""

    reason: str
    of: str | None = None  # the address column that it follows from, if it is a single one
    holds_addresses: bool = False  # as integers, so it can be read as an address column


class _Hosts:
    """The hosts of all address columns of the input, dropped ones too, and how other columns relate to them."""

    def __init__(self, flows: FlowTable) -> None:
        self.columns = flows.all_addresses
        self.known = flows.hosts()
        self._written_as_text = [name for name in self.columns if name not in flows.integer_addresses]
        self._numbers = {name: copies.ipv4_numbers(column) for name, column in self.columns.items()}
        self._samples = {name: copies.sample_rows([column]) for name, column in self.columns.items()}
        self._sample = copies.sample_rows(list(self.columns.values()))
        self._ends = [column.data[self._sample] for column in copies.numbered_alike(self.columns)]

    def pairings(self, column: Column) -> dict[str, Pairing]:
        """Pair a column with each address column."""
        return {
            name: Pairing.count([self.columns[name].data[rows]], copies.value_codes(column, rows))
            for name, rows in self._samples.items()
        }

    def find_copy(self, name: str, column: Column) -> Copy | None:
        """Decide whether a text or numeric column tells the hosts apart."""
        if column.values is None and (copy := self._computed_from_addresses(column)):
            return copy
        # A server with a port of its own is ordinary traffic, so such columns need the stronger evidence.
        may_be_names = not named_like_quantity(name) and not _is_vocabulary(name, column)
        for address, pairing in self.pairings(column).items():
            if pairing.follows_with_many_values() or (may_be_names and pairing.mostly_names()):
                return _copy_of(address)
        if may_be_names and Pairing.count(self._ends, copies.value_codes(column, self._sample)).mostly_names():
            return Copy("it names the host at one end of each flow, which would undo the anonymisation")
        return None

    def _computed_from_addresses(self, column: Column) -> Copy | None:
        numbers = column.data[self._sample]
        for address, hosts in self._numbers.items():
            if copies.holds_hosts(numbers, hosts):
                return Copy(_CARRIES_ADDRESSES, address, holds_addresses=True)
            if copies.holds_hosts(numbers, copies.byte_swapped(hosts)):
                return _copy_of(address)
            if copies.is_part_of(numbers, hosts[self.columns[address].data[self._sample]]):
                return Copy(f"it is a part of the address in '{address}', which would undo the anonymisation", address)
        return None

    def find_repeated_address(self, name: str) -> Copy | None:
        """Decide whether a column of integers that was read as addresses only repeats a column written as text."""
        numbers = self._numbers[name][self.columns[name].data]
        pairings = self.pairings(self.columns[name])
        for address in self._written_as_text:
            hosts = self._numbers[address][self.columns[address].data]
            swapped = hosts.astype(np.uint32).byteswap()
            is_equal = (numbers >= 0) & ((numbers == hosts) | (numbers == swapped))
            if 2 * is_equal.sum() > np.count_nonzero(numbers > 0) or pairings[address].names_every_host():
                return _copy_of(address)
        return None

    def behind_each_value(self, column: Column, address: str) -> Array:
        """Count the hosts of one address column that each value of a text column is seen with."""
        hosts = self.columns[address]
        codes = np.where(np.isin(hosts.data, other_than_addresses(hosts)), -1, hosts.data)
        pairing = Pairing.count([codes], column.data.astype(np.int64))
        return np.bincount(pairing.value, minlength=len(column.names))


def _copy_of(address: str) -> Copy:
    return Copy(f"it follows from '{address}' and tells its hosts apart, which would undo the anonymisation", address)


def _is_vocabulary(name: str, column: Column) -> bool:
    """Tell whether a column's values are the words of a protocol, or only yes and no."""
    if named_like_protocol_field(name):
        return True
    if column.values is None:
        return bool(np.isin(column.data[~np.isnan(column.data)], (0, 1)).all())
    return all(value.lower() in _TRUTH_VALUES for value in column.values)


def screen(flows: FlowTable, choices: ColumnChoices, min_hosts: int) -> FlowTable:
    """Leave out the columns that would undo the anonymisation, and mark the rare values of the others.

    Parameters
    ----------
    flows
        A user's own table.
    choices
        The values of the columns that the user keeps stay as they are, unless they name hosts.
    min_hosts
        A text value is rare if it is seen with fewer hosts than this.
    """
    hosts, label = _Hosts(flows), flows.summary.label
    columns, kinds, rare = dict(flows.columns), dict(flows.summary.kinds), {}
    left_out, notes = dict(flows.summary.left_out), list(flows.summary.notes)
    aliases: frozenset[str] = frozenset()
    for name, kind in flows.summary.kinds.items():
        column, is_kept = columns[name], choices.keeps(name)
        copy = None
        if kind in (ColumnKind.NUMERIC, ColumnKind.NOMINAL):
            copy = hosts.find_copy(name, column)
        elif name in flows.integer_addresses and not is_kept:
            copy = hosts.find_repeated_address(name)
        spells_addresses = kind is ColumnKind.NOMINAL and has_address("\n".join(column.names))

        if (copy or spells_addresses) and not is_kept:
            left_out[name] = copy.reason if copy and not spells_addresses else _CARRIES_ADDRESSES
            del columns[name], kinds[name]
            if copy and kind is ColumnKind.NOMINAL:
                aliases |= _rare_values(column, hosts, [copy.of] if copy.of else [], min_hosts)
        elif copy and copy.holds_addresses:
            kinds[name], columns[name] = ColumnKind.ADDRESS, _as_text(column).map(_as_address)
        elif copy:
            # As numbers, J48 would print its values as thresholds.
            kinds[name], columns[name] = ColumnKind.NOMINAL, _as_text(column)
            rare[name] = _rare_values(columns[name], hosts, [copy.of] if copy.of else [], min_hosts)
            notes.append(
                f"'{name}' tells hosts apart. --keep keeps it, as text, and its values with fewer than {min_hosts} "
                "hosts count as rare. A study trains on them, which flatters every scheme."
            )
        elif kind is ColumnKind.NOMINAL and (is_kept or _is_vocabulary(name, column)):
            rare[name] = frozenset(value for value in column.names if has_address(value, hosts.known))
        elif kind is ColumnKind.NOMINAL:
            rare[name] = _rare_values(column, hosts, _columns_to_count_in(column, hosts), min_hosts)

    if any(pairing.names_every_host() for pairing in hosts.pairings(flows.label).values()):
        rare[label] = frozenset(flows.label.names)
    about = replace(flows.summary, kinds=kinds, left_out=left_out, notes=notes + _few_hosts(columns, kinds, min_hosts))
    rare = {name: values for name, values in rare.items() if values}
    return replace(flows, columns=columns, summary=about, rare=rare, aliases=aliases)


def _columns_to_count_in(column: Column, hosts: _Hosts) -> list[str]:
    """Choose the address columns in which a value's hosts count: all, unless the column describes one of them.

    The name of a laptop is seen with every server that the laptop visits, and still stands for one host.
    """
    followed = [address for address, pairing in hosts.pairings(column).items() if pairing.follows()]
    if followed and len(column.names) > 1:
        return [min(followed, key=lambda address: len(hosts.columns[address].names))]
    return list(hosts.columns)


def _rare_values(column: Column, hosts: _Hosts, addresses: list[str], min_hosts: int) -> frozenset[str]:
    """Find the values that spell an address, or have fewer than `min_hosts` hosts in each of the `addresses`."""
    most_hosts = np.zeros(len(column.names), np.int64)
    for address in addresses:
        most_hosts = np.maximum(most_hosts, hosts.behind_each_value(column, address))
    counted = zip(column.names, most_hosts.tolist(), strict=True)
    return frozenset(value for value, count in counted if count < min_hosts or has_address(value, hosts.known))


def _as_text(column: Column) -> Column:
    if column.values is not None:
        return column
    codes, numbers = factorize(column.data.astype(np.float64))
    names = [None if np.isnan(number) else repr(number).removesuffix(".0") for number in numbers.tolist()]
    return Column(codes).recode(names)


def _as_address(number: str) -> str:
    return str(parse_integer_address(number) or number)


def _few_hosts(columns: dict[str, Column], kinds: dict[str, ColumnKind], min_hosts: int) -> list[str]:
    notes = []
    for name in (name for name, kind in kinds.items() if kind is ColumnKind.ADDRESS):
        if len(columns[name].names) - len(other_than_addresses(columns[name])) < min_hosts:
            notes.append(
                f"'{name}' has fewer than {min_hosts} hosts, too few to hide among, so the schemes that can be "
                "released make it one value."
            )
    return notes


def merge_rare_values(flows: FlowTable) -> FlowTable:
    """Make all rare values of each text column one value, as a release needs them."""
    columns = dict(flows.columns)
    for name in flows.rare.keys() - {flows.summary.label}:
        column = columns[name]
        columns[name] = column.recode([RARE if value in flows.rare[name] else value for value in column.names])
    return replace(flows, columns=columns)
