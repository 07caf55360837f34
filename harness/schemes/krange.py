"""Ranges of addresses, each with at least K training hosts. The learner sees a host as the end of its range.

All addresses lie on one line of whole numbers that Weka holds exactly. From left to right:

    below -1      the exempt hosts, each at a place of its own, where no threshold can cut into a range
    -1            the cells that are no address
    from 0        the IPv4 addresses, each as its own number
    from 2^48     the IPv6 addresses, with one number for each /48
"""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

from harness.flows.addresses import IPV4_BITS, IPV6_BITS, Prefix, parse_address
from harness.schemes.base import NOT_AN_ADDRESS, Scheme, least_hosts

EXEMPT_MARK = "exempt:"
_IPV6_BITS_KEPT = 48
_IPV6_BITS_LOST = IPV6_BITS - _IPV6_BITS_KEPT
_LAST_IPV4: int = 2**IPV4_BITS - 1
_FIRST_IPV6: int = 2**_IPV6_BITS_KEPT
_LAST_IPV6 = 2 * _FIRST_IPV6 - 1
_NO_ADDRESS = -1
_EXEMPT_SHIFT = _LAST_IPV6 + 2


@dataclass(frozen=True)
class KRange(Scheme):
    """Gives each host the end of its range, as a number."""

    k: int
    boundaries: tuple[int, ...] = ()  # the ends of all ranges but the last, in ascending order
    usage = "k-range:K"
    numeric = True

    @classmethod
    def parse(cls, argument: str | None) -> Self:
        return cls(least_hosts(argument, "k-range"))

    @property
    def name(self) -> str:
        return f"k-range:{self.k}"

    @property
    def releasable(self) -> bool:
        return True

    def fit(self, hosts: Sequence[str]) -> Self:
        blocks = sorted(_place(self.guarantee.block(address)) for address in self.addresses_to_hide(hosts))
        return replace(self, boundaries=tuple(sorted(_cut(blocks, self.k))))

    def narrowed(self, thresholds: Collection[float]) -> Self:
        return replace(self, boundaries=tuple(end for end in self.boundaries if end in thresholds))

    def learned(self) -> list[str]:
        return [self.shown(str(end)) for end in self.boundaries]

    def restored(self, learned: Sequence[str]) -> Self:
        return replace(self, boundaries=tuple(map(_place, filter(None, map(parse_address, learned)))))

    def value(self, host: str, address: Prefix | None) -> str:
        if address is None:
            return str(_NO_ADDRESS)
        following = bisect_left(self.boundaries, _place(address))
        if following < len(self.boundaries):
            return str(self.boundaries[following])
        # A last range that begins among the IPv4 addresses has all IPv6 addresses too.
        return str(_LAST_IPV6 if self.boundaries and self.boundaries[-1] >= _LAST_IPV4 else _LAST_IPV4)

    def exempt_value(self, host: str, address: Prefix | None) -> str:
        return str(_place(address) - _EXEMPT_SHIFT if address else _NO_ADDRESS)

    def shown(self, value: str) -> str:
        """Return a value or a threshold as the last address that it stands for."""
        place = int(float(value) // 1)
        if place < _NO_ADDRESS:
            return EXEMPT_MARK + _last_address(place + _EXEMPT_SHIFT)
        return NOT_AN_ADDRESS if place == _NO_ADDRESS else _last_address(place)


def _place(address: Prefix) -> int:
    """Return where an address, or the first of a network, lies on the line."""
    return address.number if address.width == IPV4_BITS else _FIRST_IPV6 + (address.number >> _IPV6_BITS_LOST)


def _last_address(place: int) -> str:
    if place < _FIRST_IPV6:
        return Prefix(IPV4_BITS, min(place, _LAST_IPV4), IPV4_BITS).address
    next_network = (place - _FIRST_IPV6 + 1) << _IPV6_BITS_LOST
    return Prefix(IPV6_BITS, next_network - 1, IPV6_BITS).address


def _cut(places: list[int], k: int) -> list[int]:
    """Cut at the coarsest prefix boundary with K hosts on either side, do the same to both parts, and list the ends.

    `places` has each host's block, in ascending order.
    """
    import numpy as np  # slow to import, and every command lists the schemes

    # The higher the first bit in which two neighbours differ, the coarser the boundary between them.
    line = np.array(places, np.int64)
    coarseness = line[:-1] ^ line[1:]
    ends = []
    waiting = [(0, len(places))]
    while waiting:
        first, stop = waiting.pop()
        allowed = coarseness[first + k - 1 : max(stop - k, 0)]
        if allowed.any():
            right = first + k + int(allowed.argmax())
            low_bits = int(coarseness[right - 1]).bit_length() - 1
            boundary = places[right] >> low_bits << low_bits
            ends.append(_LAST_IPV4 if boundary == _FIRST_IPV6 else boundary - 1)
            waiting += [(first, right), (right, stop)]
    return ends
