"""What grouping cannot hide: rules that rest on one host, and logs that are about a few devices."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from harness.flows.table import Array, Column, FlowTable
from harness.flows.text import other_than_addresses
from harness.privacy.copies import FEW, numbered_alike

_NEARLY_ALL_ROWS = 0.95  # the log of one device also holds a few broadcasts of its neighbours


class Devices(NamedTuple):
    """A few hosts, and the share of the rows that involve one of them."""

    hosts: int
    share_of_rows: float


def ends_of_flows(flows: FlowTable, min_hosts: int) -> list[Array]:
    """Return the hosts that take part in each row, numbered alike in all columns, with -1 where there is none.

    A further column of few hosts, such as the router that exported the flows, takes no part.
    """
    by_size = sorted(flows.all_addresses.items(), key=lambda item: -len(item[1].names))
    ends = dict(by_size[:2]) | {name: column for name, column in by_size[2:] if len(column.names) >= min_hosts}
    return [_only_hosts(column) for column in numbered_alike(ends)]


def _only_hosts(column: Column) -> Array:
    return np.where(np.isin(column.data, other_than_addresses(column)), -1, column.data)


def count_rules_of_one_host(rows_of_rules: Iterable[Array], ends: list[Array]) -> int:
    """Count the rules whose training rows all involve one host, at either end."""
    count = 0
    for rows in rows_of_rules:
        hosts = np.stack([end[rows] for end in ends])
        candidates = hosts[:, :1][hosts[:, :1] >= 0]  # such a host must be in the first row too
        count += any((hosts == host).any(axis=0).all() for host in candidates)
    return count


def few_devices(ends: list[Array]) -> Devices | None:
    """Find a few hosts that between them take part in nearly every row, or return None if there are none."""
    total = len(ends[0])
    remaining = np.stack(ends)
    enough = None
    for hosts in range(1, FEW + 1):
        if not (remaining >= 0).any():
            break
        busiest = np.bincount(remaining[remaining >= 0]).argmax()
        remaining = remaining[:, (remaining != busiest).all(axis=0)]
        share = 1 - remaining.shape[1] / total
        if share == 1:
            return Devices(hosts, share)
        if enough is None and share >= _NEARLY_ALL_ROWS:
            enough = Devices(hosts, share)
    return enough
