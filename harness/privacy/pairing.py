"""Measuring how far the host of a row decides its value in another column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.flows.table import Array, Column, factorize

FEW = 7  # up to this many values, as the TTL has, tell no hosts apart
_ROWS_FOR_EACH_HOST = 20  # enough to see whether its value is steady, however long the log
_NEARLY_ALL_ROWS = 0.9
# On the real logs tried, an ordinary column of many values was steady for up to 82 % of the hosts; a copy is for all.
_NEARLY_ALL_HOSTS = 0.95
_SHARE_OF_A_NAME = 0.25  # a host may go by up to four names, as when its address is leased anew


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
    def steady_values(self) -> Array:
        """The value of each host that has several rows, and the same value in nearly all of them."""
        steady = (self.rows > 1) & (self.rows >= _NEARLY_ALL_ROWS * self._rows_of_host[self.host])
        return np.asarray(self.value[steady])

    def follows(self) -> bool:
        """Tell whether the host decides the value."""
        return 0 < _NEARLY_ALL_HOSTS * self._hosts_with_several_rows <= len(self.steady_values)

    def follows_with_many_values(self) -> bool:
        """Tell whether the host decides the value, and the values are more than a few.

        The hosts with the commonest value are set aside. It may be a filler such as `unknown`; and in a log of a scan,
        nearly every host has 0 bytes, which would make the bytes seem to follow from the host.
        """
        hosts_by_value = np.bincount(self.steady_values)
        if np.count_nonzero(hosts_by_value) <= FEW:
            return False
        commonest = int(hosts_by_value.max())
        return len(self.steady_values) - commonest >= _NEARLY_ALL_HOSTS * (self._hosts_with_several_rows - commonest)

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


def numbered_alike(addresses: Mapping[str, Column]) -> list[Column]:
    """Recode address columns so that a host has the same code in all of them."""
    hosts = dict.fromkeys(host for column in addresses.values() for host in column.names)
    return [column.recode(column.names, hosts) for column in addresses.values()]
