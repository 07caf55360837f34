"""Finding the columns that are an address under another name: a host name, a MAC address, an asset number.

The data decides, because such a column can be spelled in any way. `docs/privacy.md` gives the rules in words.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.flows.addresses import parse_address
from harness.flows.table import Array, Column, factorize

FEW = 7  # up to this many values, as the TTL has, tell no hosts apart
_ROWS_FOR_EACH_HOST = 20  # enough to see whether its value is steady, however long the log
_NEARLY_ALL_ROWS = 0.9
# On the real logs tried, an ordinary column of many values was steady for up to 82 % of the hosts; a copy is for all.
_NEARLY_ALL_HOSTS = 0.95
_SHARE_OF_A_NAME = 0.25  # a host may go by up to four names, as when its address is leased anew
_SMALLEST_ADDRESS = 2**24  # below it lies only the unused 0.0.0.0/8


def sample_rows(addresses: Sequence[Column]) -> Array:
    """Choose about 20 rows of each host, and all rows of the hosts that have fewer."""
    random = np.random.default_rng(0)
    draw = random.random(len(addresses[0].data), np.float32)
    chosen = np.zeros(len(draw), bool)
    for column in addresses:
        chance = _ROWS_FOR_EACH_HOST / np.maximum(column.counts(), 1)
        chosen |= draw < np.append(chance, 0).astype(np.float32)[column.data]
    return np.flatnonzero(chosen)


def value_codes(column: Column, rows: Array) -> Array:
    """Number the values of a text or numeric column from 0, with -1 for a missing one."""
    cells = column.data[rows]
    if column.values is not None:
        return cells.astype(np.int64)
    return np.where(np.isnan(cells), -1, factorize(cells)[0]).astype(np.int64)


@dataclass(frozen=True)
class Pairing:
    """How often each host occurs with each value of one column. The arrays have one entry for each such pair."""

    host: Array
    value: Array
    rows: Array
    rows_of_value: Array  # indexed by the value

    @staticmethod
    def count(ends: Sequence[Array], values: Array) -> "Pairing":
        """Pair `values` with the hosts in `ends`: the codes of one address column, or of several numbered alike."""
        width = int(values.max(initial=0)) + 1
        keys, has_host = [], np.zeros(len(values), bool)
        for hosts in ends:
            filled = (hosts >= 0) & (values >= 0)
            keys.append(hosts[filled].astype(np.int64) * width + values[filled])
            has_host |= filled
        pairs, rows = np.unique(np.concatenate(keys), return_counts=True)
        return Pairing(pairs // width, pairs % width, rows, np.bincount(values[has_host], minlength=width))

    @cached_property
    def _rows_of_host(self) -> Array:
        return np.bincount(self.host, self.rows)

    @cached_property
    def _hosts_with_several_rows(self) -> int:
        return int((self._rows_of_host > 1).sum())

    @cached_property
    def _steady_values(self) -> Array:
        """The value of each host that has several rows, and the same value in nearly all of them."""
        steady = (self.rows > 1) & (self.rows >= _NEARLY_ALL_ROWS * self._rows_of_host[self.host])
        return np.asarray(self.value[steady])

    def follows(self) -> bool:
        """Tell whether the host decides the value."""
        return 0 < _NEARLY_ALL_HOSTS * self._hosts_with_several_rows <= len(self._steady_values)

    def follows_with_many_values(self) -> bool:
        """Tell whether the host decides the value, and the values are more than a few.

        The hosts with the commonest value are set aside. It may be a filler such as `unknown`; and in a log of a scan,
        nearly every host has 0 bytes, which would make the bytes seem to follow from the host.
        """
        hosts_by_value = np.bincount(self._steady_values)
        if np.count_nonzero(hosts_by_value) <= FEW:
            return False
        commonest = int(hosts_by_value.max())
        return len(self._steady_values) - commonest >= _NEARLY_ALL_HOSTS * (self._hosts_with_several_rows - commonest)

    @cached_property
    def _is_name(self) -> Array:
        """Whether a pair's value is a name of its host: it recurs, hardly with another host, and often with this."""
        is_own = self.rows >= _NEARLY_ALL_ROWS * self.rows_of_value[self.value]
        is_usual = self.rows >= _SHARE_OF_A_NAME * self._rows_of_host[self.host]
        return np.asarray((self.rows > 1) & is_own & is_usual)

    def mostly_names(self) -> bool:
        """Tell whether most rows carry a value that is a name of their host, however few the hosts are."""
        names, owners = np.unique(self.value[self._is_name]), np.unique(self.host[self._is_name])
        # A host with a single row shows nothing either way.
        telling_rows = min(self._rows_of_host[self._rows_of_host > 1].sum(), self.rows_of_value.sum())
        return len(names) > 1 and len(owners) > 1 and bool(2 * self.rows_of_value[names].sum() > telling_rows)

    def names_every_host(self) -> bool:
        """Tell whether more than a few hosts, and nearly all, have a value of their own."""
        owners = len(np.unique(self.host[self._is_name]))
        return owners > FEW and owners >= _NEARLY_ALL_HOSTS * self._hosts_with_several_rows


def ipv4_numbers(addresses: Column) -> Array:
    """Return each host of a column as an integer, or as -1 if it is no IPv4 address. One more -1 serves empty cells."""
    parsed = map(parse_address, addresses.names)
    return np.array([*(host.number if host and host.width == 32 else -1 for host in parsed), -1], np.int64)


def holds_hosts(numbers: Array, hosts: Array) -> bool:
    """Tell whether over a quarter of `numbers` are among the integers `hosts`, signed or not."""
    large = numbers[(numbers >= _SMALLEST_ADDRESS) | (numbers < 0)].astype(np.float64)
    if not len(large):
        return False
    filled = np.count_nonzero(~np.isnan(numbers) & (numbers != 0))
    return bool(4 * np.isin(large % 2**32, hosts).sum() > filled)


def byte_swapped(hosts: Array) -> Array:
    """Return IPv4 addresses as a machine of the other byte order would read them."""
    return hosts[hosts >= 0].astype(np.uint32).byteswap().astype(np.int64)


def is_part_of(numbers: Array, hosts: Array) -> bool:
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


def numbered_alike(addresses: Mapping[str, Column]) -> list[Column]:
    """Recode address columns so that a host has the same code in all of them."""
    hosts = dict.fromkeys(host for column in addresses.values() for host in column.names)
    return [column.recode(column.names, hosts) for column in addresses.values()]
