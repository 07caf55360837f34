"""Prefixes as long as the data and the guarantee allow, each with at least K training hosts behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

from harness.flows.addresses import Prefix, PrefixTable, parse_prefix
from harness.schemes.base import CATCH_ALL, Scheme, least_hosts


@dataclass(frozen=True)
class KPrefix(Scheme):
    """Gives each host the longest of the fitted prefixes that contains it, or else the catch-all."""

    k: int
    table: PrefixTable = field(default_factory=PrefixTable)
    usage = "k-prefix:K"

    @classmethod
    def parse(cls, argument: str | None) -> Self:
        return cls(least_hosts(argument, "k-prefix"))

    @property
    def name(self) -> str:
        return f"k-prefix:{self.k}"

    @property
    def releasable(self) -> bool:
        return True

    def fit(self, hosts: Sequence[str]) -> Self:
        addresses = list(self.addresses_to_hide(hosts))
        groups: dict[Prefix, int] = {}
        for width in (32, 128):
            numbers = sorted(address.number for address in addresses if address.width == width)
            groups |= _claim_groups(numbers, width, self.k, self.guarantee.longest_prefix(width))
        left_over = len(addresses) - sum(groups.values())
        if groups and 0 < left_over < self.k:
            # The catch-all must hide its hosts too. Only a group inside no other falls to it when given up.
            smallest = min(_outermost(groups), key=lambda prefix: (groups[prefix], prefix.length))
            del groups[smallest]
        return replace(self, table=PrefixTable(groups))

    def learned(self) -> list[str]:
        return [str(prefix) for prefix in self.table.prefixes]

    def restored(self, learned: Sequence[str]) -> Self:
        return replace(self, table=PrefixTable(filter(None, map(parse_prefix, learned))))

    def value(self, host: str, address: Prefix | None) -> str:
        return str(self.table.match(address) or CATCH_ALL)


def _claim_groups(numbers: list[int], width: int, k: int, longest: int) -> dict[Prefix, int]:
    """Go from the longest prefixes to the shortest, and let each that covers K unclaimed hosts claim them.

    `numbers` are the hosts in ascending order, so the hosts of a prefix are always neighbours. The result gives each
    claiming prefix its number of hosts.
    """
    import numpy as np  # slow to import, and every command lists the schemes

    bits_shared = [width - (left ^ right).bit_length() for left, right in pairwise(numbers)]
    shared_with_previous = np.minimum([0, *bits_shared], longest)
    unclaimed = np.ones(len(numbers), bool)
    groups = {}
    # Only at these lengths do two runs of neighbours become one.
    for length in sorted(set(shared_with_previous.tolist()) - {0}, reverse=True):
        starts_a_run = shared_with_previous < length
        run_of_host = np.cumsum(starts_a_run) - 1
        first_of_run = np.flatnonzero(starts_a_run)
        unclaimed_in_run = np.bincount(run_of_host[unclaimed], minlength=len(first_of_run))
        for run in np.flatnonzero(unclaimed_in_run >= k):
            first_host = Prefix(width, numbers[first_of_run[run]], width)
            groups[first_host.shortened(length)] = int(unclaimed_in_run[run])
        unclaimed &= unclaimed_in_run[run_of_host] < k
    return groups


def _outermost(groups: dict[Prefix, int]) -> list[Prefix]:
    """List the prefixes that lie inside no other."""
    outermost: list[Prefix] = []
    for prefix in sorted(groups):  # each comes right before those inside it
        previous = outermost[-1] if outermost else None
        if not (previous and previous.width == prefix.width and prefix.shortened(previous.length) == previous):
            outermost.append(prefix)
    return outermost
