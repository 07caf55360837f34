"""Finding the columns that are an address under another name: a host name, a MAC address, an asset number.

The data decides, because such a column can be spelled in any way. `docs/privacy.md` gives the rules in words.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from harness.flows.addresses import SMALLEST_ADDRESS, parse_address
from harness.flows.names import named_like_protocol_field, named_like_quantity
from harness.flows.table import Array, Column
from harness.privacy.pairing import Pairing, numbered_alike, sample_rows, value_codes

CARRIES_ADDRESSES = "it carries addresses"
_TRUTH_VALUES = frozenset(["t", "f", "true", "false", "yes", "no", "y", "n", "0", "1"])


class Copy(NamedTuple):
    """The finding that a column gives hosts away."""

    reason: str
    of: str | None = None  # the address column that it follows from, if it is a single one
    holds_addresses: bool = False  # as integers, so it can be read as an address column


def is_vocabulary(name: str, column: Column) -> bool:
    """Tell whether a column's values are the words of a protocol, or only yes and no."""
    if named_like_protocol_field(name):
        return True
    if column.values is None:
        return bool(np.isin(column.data[~np.isnan(column.data)], (0, 1)).all())
    return all(value.lower() in _TRUTH_VALUES for value in column.values)


class CopyFinder:
    """Holds other columns against the address columns of a table."""

    def __init__(self, addresses: Mapping[str, Column]) -> None:
        self.addresses = addresses
        self._numbers = {name: _ipv4_numbers(column) for name, column in addresses.items()}
        self._sample_by_column = {name: sample_rows([column]) for name, column in addresses.items()}
        self._sample = sample_rows(list(addresses.values()))
        self._ends_of_sample = [column.data[self._sample] for column in numbered_alike(addresses)]

    def pairings(self, column: Column) -> dict[str, Pairing]:
        """Pair a column with each address column."""
        return {
            name: Pairing.count([self.addresses[name].data[rows]], value_codes(column, rows))
            for name, rows in self._sample_by_column.items()
        }

    def find(self, name: str, column: Column) -> Copy | None:
        """Decide whether a text or numeric column tells the hosts apart."""
        if column.values is None and (copy := self._computed_from_addresses(column)):
            return copy
        # A server with a port of its own is ordinary traffic, so such columns need the stronger evidence.
        may_be_names = not named_like_quantity(name) and not is_vocabulary(name, column)
        for address, pairing in self.pairings(column).items():
            if pairing.follows_with_many_values() or (may_be_names and pairing.mostly_names()):
                return _copy_of(address)
        if may_be_names and Pairing.count(self._ends_of_sample, value_codes(column, self._sample)).mostly_names():
            return Copy("it names the host at one end of each flow")
        return None

    def _computed_from_addresses(self, column: Column) -> Copy | None:
        numbers = column.data[self._sample]
        for address, hosts in self._numbers.items():
            if _holds_hosts(numbers, hosts):
                return Copy(CARRIES_ADDRESSES, address, holds_addresses=True)
            if _holds_hosts(numbers, _byte_swapped(hosts)):
                return _copy_of(address)
            if _is_part_of(numbers, self._numbers_of_sample(address)):
                return Copy(f"it is a part of the address in '{address}'", address)
        return None

    def repeats(self, name: str, address: str) -> Copy | None:
        """Decide whether one address column only repeats another, in either byte order or under other numbers."""
        numbers, hosts = self._numbers_of_sample(name), self._numbers_of_sample(address)
        is_equal = (numbers >= 0) & ((numbers == hosts) | (numbers == _byte_swapped(hosts)))
        mostly_equal = 2 * is_equal.sum() > np.count_nonzero(numbers > 0)
        if mostly_equal or self.pairings(self.addresses[name])[address].names_every_host():
            return _copy_of(address)
        return None

    def _numbers_of_sample(self, address: str) -> Array:
        return np.asarray(self._numbers[address][self.addresses[address].data[self._sample]])


def _copy_of(address: str) -> Copy:
    return Copy(f"it follows from '{address}' and tells its hosts apart", address)


def _ipv4_numbers(addresses: Column) -> Array:
    """Return each host of a column as an integer, or as -1 if it is no IPv4 address. One more -1 serves empty cells."""
    parsed = map(parse_address, addresses.names)
    return np.array([*(host.number if host and host.width == 32 else -1 for host in parsed), -1], np.int64)


def _holds_hosts(numbers: Array, hosts: Array) -> bool:
    """Tell whether over a quarter of `numbers` are among the integers `hosts`, signed or not."""
    large = numbers[(numbers >= SMALLEST_ADDRESS) | (numbers < 0)].astype(np.float64)
    if not len(large):
        return False
    filled = np.count_nonzero(~np.isnan(numbers) & (numbers != 0))
    return bool(4 * np.isin(large % 2**32, hosts).sum() > filled)


def _byte_swapped(hosts: Array) -> Array:
    """Return IPv4 addresses as a machine of the other byte order would read them."""
    return np.where(hosts >= 0, hosts.astype(np.uint32).byteswap().astype(np.int64), -1)


def _is_part_of(numbers: Array, hosts: Array) -> bool:
    """Tell whether `numbers` varies and is, row by row, one octet or the network part of the integers `hosts`."""
    both = (hosts >= 0) & ~np.isnan(numbers)
    numbers, hosts = numbers[both], hosts[both]
    if not len(numbers) or numbers.min() == numbers.max():
        return False
    # The first row spares nearly every column the comparison of all rows.
    candidates = [index for index, part in enumerate(_parts(hosts[:1])) if part[0] == numbers[0]]
    return any(np.array_equal(numbers, _parts(hosts)[index]) for index in candidates)


def _parts(hosts: Array) -> list[Array]:
    """Return each octet, and each network of whole octets: as a small number, and with its host bits zeroed."""
    octets = [hosts >> shift & 255 for shift in (0, 8, 16, 24)]
    networks = [hosts >> shift for shift in (8, 16)]
    return octets + networks + [hosts >> shift << shift for shift in (8, 16, 24)]
