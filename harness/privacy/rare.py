"""Text values that are seen with so few hosts that they could point to them."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from harness.flows.table import Array, Column, FlowTable
from harness.flows.text import other_than_addresses
from harness.privacy.copies import Copy, CopyFinder
from harness.privacy.pairing import Pairing
from harness.privacy.search import has_address

RARE = "(rare)"  # the one value that a release has for all rare values of a column


def only_hosts(addresses: Column) -> Array:
    """Return the codes of an address column, with -1 also for the cells that are no IP address."""
    return np.where(np.isin(addresses.data, other_than_addresses(addresses)), -1, addresses.data)


def _hosts_behind_values(column: Column, addresses: Column) -> Array:
    """Count the hosts of one address column that each value of a text column is seen with."""
    pairing = Pairing.count([only_hosts(addresses)], column.data.astype(np.int64))
    return np.bincount(pairing.value, minlength=len(column.names))


def rare_values(column: Column, finder: CopyFinder, min_hosts: int) -> frozenset[str]:
    """Find the values that have fewer than `min_hosts` hosts in every address column.

    Where the host at one end decides the value, only that end counts: the name of a laptop is seen with every server
    that the laptop visits, and still stands for one host.
    """
    counts = {name: _hosts_behind_values(column, addresses) for name, addresses in finder.addresses.items()}
    hosts = np.max(list(counts.values()), axis=0)
    for name, pairing in finder.pairings(column).items():
        steady = np.unique(pairing.steady_values)
        # A value that merely outnumbers the others everywhere is steady too, but is not decided by the host.
        if pairing.follows() and (len(steady) > 1 or len(column.names) == 1):
            hosts[steady] = np.minimum(hosts[steady], counts[name][steady])
    return _with_fewer(column, hosts, min_hosts)


def rare_values_of_copy(column: Column, copy: Copy, finder: CopyFinder, min_hosts: int) -> frozenset[str]:
    """Find the values of a copy that have fewer than `min_hosts` hosts in the address column that it follows from."""
    if copy.of is None:
        return frozenset(column.names)
    return _with_fewer(column, _hosts_behind_values(column, finder.addresses[copy.of]), min_hosts)


def _with_fewer(column: Column, hosts: Array, min_hosts: int) -> frozenset[str]:
    return frozenset(column.names[code] for code in np.flatnonzero(hosts < min_hosts))


def values_naming_hosts(column: Column, hosts: Collection[str]) -> frozenset[str]:
    """Find the values that spell an address or the name of a host. They count as rare in any column."""
    return frozenset(value for value in column.names if has_address(value, hosts))


def merge_rare_values(flows: FlowTable) -> FlowTable:
    """Make all rare values of each text column one value, as a release needs them."""
    columns = dict(flows.columns)
    for name, rare in flows.rare.items():
        if name != flows.summary.label:
            columns[name] = columns[name].recode([RARE if value in rare else value for value in columns[name].names])
    return replace(flows, columns=columns)
