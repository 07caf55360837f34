"""Prefixes as long as the data allows, each with at least K training hosts behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

import numpy as np

from harness.flows.addresses import Prefix, PrefixTable, parse_prefix
from harness.schemes.base import CATCH_ALL, Scheme


@dataclass(frozen=True)
class KPrefix(Scheme):
    k: int
    table: PrefixTable = field(default_factory=PrefixTable)
    usage = "k-prefix:K"
    fitted = True

    @property
    def name(self) -> str:
        return f"k-prefix:{self.k}"

    @property
    def releasable(self) -> bool:
        return True

    def fit(self, hosts: Sequence[str]) -> Self:
        covered = list(self.addresses_to_hide(hosts))
        groups: dict[Prefix, int] = {}
        for width in (32, 128):
            numbers = sorted(address.number for address in covered if address.width == width)
            groups |= _groups(numbers, width, self.k, self.guarantee.longest_prefix(width))
        if groups and 0 < len(covered) - sum(groups.values()) < self.k:
            # The catch-all must hide its hosts too. Only a group inside no other falls to it when given up.
            del groups[min(_outermost(groups), key=lambda prefix: (groups[prefix], prefix.length))]
        return replace(self, table=PrefixTable(groups))

    def learned(self) -> list[str]:
        return [str(prefix) for prefix in self.table.prefixes]

    def restored(self, learned: Sequence[str]) -> Self:
        return replace(self, table=PrefixTable(filter(None, map(parse_prefix, learned))))

    def value(self, host: str, address: Prefix | None) -> str:
        return str(self.table.match(address) or CATCH_ALL)


def _groups(numbers: list[int], width: int, k: int, longest: int) -> dict[Prefix, int]:
    """From the longest prefixes allowed to the shortest, each that covers K hosts still unclaimed claims them."""
    shared = np.array([0, *(width - (left ^ right).bit_length() for left, right in pairwise(numbers))])
    shared = np.minimum(shared, longest)
    unclaimed, groups = np.ones(len(numbers), bool), {}
    for length in np.unique(shared[shared > 0])[::-1].tolist():
        begins = shared < length
        run, first = np.cumsum(begins) - 1, np.flatnonzero(begins)
        sizes = np.bincount(run[unclaimed], minlength=len(first))
        for start, size in zip(first[sizes >= k].tolist(), sizes[sizes >= k].tolist(), strict=True):
            groups[Prefix(width, numbers[start], width).shortened(length)] = size
        unclaimed &= sizes[run] < k
    return groups


def _outermost(groups: dict[Prefix, int]) -> list[Prefix]:
    outer: list[Prefix] = []
    for prefix in sorted(groups):
        if not outer or prefix.width != outer[-1].width or prefix.shortened(outer[-1].length) != outer[-1]:
            outer.append(prefix)
    return outer
