"""The ranges of addresses that lie between the boundaries which a tree names."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from harness.flows.addresses import IPV4_BITS, IPV6_BITS, Prefix

_LAST_IPV4 = Prefix(IPV4_BITS, 2**IPV4_BITS - 1, IPV4_BITS)


class Range(NamedTuple):
    """The addresses after one boundary and up to the next, with IPv4 before IPv6. None is an end of the line."""

    previous: Prefix | None
    last: Prefix | None

    def __str__(self) -> str:
        if self.previous is None:
            return f"up to {self.last}"
        if self.previous == _LAST_IPV4:
            first = Prefix(IPV6_BITS, 0, IPV6_BITS)
        else:
            first = self.previous._replace(number=self.previous.number + 1)
        return f"{first} to {self.last}" if self.last else f"from {first}"


def ranges_between(boundaries: Iterable[Prefix]) -> list[Range]:
    """List in order the ranges that end at these addresses, and the one after them."""
    return [Range(previous, last) for previous, last in pairwise([None, *sorted(boundaries), None])]


def count_in_ranges(ranges: Sequence[Range], addresses: Iterable[Prefix]) -> Counter[Range]:
    """Count the addresses in each of the ranges that `ranges_between` gave."""
    ends = [span.last for span in ranges if span.last]
    return Counter(ranges[bisect_left(ends, address)] for address in addresses)
