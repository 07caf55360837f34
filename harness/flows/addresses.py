"""IP addresses and prefixes: every spelling in, and one spelling out."""

import math
import re
import socket
from bisect import bisect_right
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from ipaddress import IPv6Address
from typing import NamedTuple

IPV4_BITS = 32
IPV6_BITS = 128
SMALLEST_ADDRESS = 2**24  # below it lies only the unused 0.0.0.0/8

# The two differ in leading zeros. OCTET allows them, to find `010.0.0.1` too. The canonical one does not, since
# a cell that matches it is taken to have its one spelling already, and is never parsed.
OCTET = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"
_CANONICAL_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
DOTTED = rf"{OCTET}(?:\.{OCTET}){{3}}"
CANONICAL_DOTTED = rf"{_CANONICAL_OCTET}(?:\.{_CANONICAL_OCTET}){{3}}"

_ENDS_IN_OCTETS = re.compile(rf"(?P<ipv6_start>(?:.*:)?)(?P<octets>{DOTTED})", re.ASCII)
# 167772161, 167772161.0 or 1.67772161E8. The greatest IPv6 address has 39 digits.
_DECIMAL = re.compile(r"-?\d{1,39}(?:\.\d*)?(?:e\+?\d\d?)?", re.IGNORECASE | re.ASCII)
_HEXADECIMAL = re.compile(r"0x[0-9a-f]{1,32}", re.IGNORECASE | re.ASCII)
_IPV4_ADDRESSES: int = 2**IPV4_BITS
_LEAST_SIGNED_IPV4 = -(2**31)
# IPv6 writes an IPv4 address as ::ffff:a.b.c.d, in the network ::ffff:0:0/96.
_MAPPED_NETWORK = 0xFFFF
_MAPPED_LENGTH = IPV6_BITS - IPV4_BITS


class Prefix(NamedTuple):
    """The first `length` of `width` bits of `number`. An address is a prefix of full length."""

    width: int
    number: int
    length: int

    def shortened(self, length: int) -> "Prefix":
        """Return the prefix of the first `length` bits, with all later bits zero."""
        spare_bits = self.width - length
        return Prefix(self.width, (self.number >> spare_bits) << spare_bits, length)

    @property
    def is_address(self) -> bool:
        """Whether the prefix is a single address."""
        return self.length == self.width

    @property
    def address(self) -> str:
        """The first address of the prefix, in its one spelling."""
        if self.width == IPV4_BITS:
            return socket.inet_ntoa(self.number.to_bytes(IPV4_BITS // 8))
        return str(IPv6Address(self.number))

    def __str__(self) -> str:
        return self.address if self.is_address else f"{self.address}/{self.length}"


def parse_prefix(text: str) -> Prefix | None:
    """Read an address or a CIDR prefix. Octets are decimal, and an IPv4-mapped address is its IPv4 address."""
    try:
        packed = socket.inet_pton(socket.AF_INET, text)  # most cells are plain IPv4, and this is the quickest way
    except (OSError, ValueError):
        return _parse_any_spelling(text)
    return Prefix(IPV4_BITS, int.from_bytes(packed), IPV4_BITS)


def _parse_any_spelling(text: str) -> Prefix | None:
    address, slash, length_text = text.strip().partition("/")
    address, _, _zone = address.removeprefix("[").removesuffix("]").partition("%")
    address = _without_leading_zeros(address)
    family, width = (socket.AF_INET6, IPV6_BITS) if ":" in address else (socket.AF_INET, IPV4_BITS)
    try:
        number = int.from_bytes(socket.inet_pton(family, address))
        length = int(length_text) if slash else width
    except (OSError, ValueError):
        return None
    if not 0 <= length <= width:
        return None
    if number >> IPV4_BITS == _MAPPED_NETWORK and length >= _MAPPED_LENGTH:
        return Prefix(IPV4_BITS, number % _IPV4_ADDRESSES, IPV4_BITS).shortened(length - _MAPPED_LENGTH)
    return Prefix(width, number, width).shortened(length)


def _without_leading_zeros(address: str) -> str:
    match = _ENDS_IN_OCTETS.fullmatch(address)
    if not match:
        return address
    octets = [str(int(octet)) for octet in match["octets"].split(".")]
    return match["ipv6_start"] + ".".join(octets)


@lru_cache(maxsize=2**17)  # each split, fold and scheme parses the same hosts
def parse_address(text: str) -> Prefix | None:
    """Read a single address, or return None if the text is a network or something else."""
    prefix = parse_prefix(text)
    if prefix and prefix.is_address:
        return prefix
    return None


def has_host_bits(text: str) -> bool:
    """Tell whether a network is written with an address that is not its first, so that its length may be mistyped."""
    network, address = parse_prefix(text), parse_address(text.partition("/")[0])
    return bool(network and address and address.number != network.number)


def parse_integer_address(text: str) -> Prefix | None:
    """Read an address that was stored as a number: signed or not, in hexadecimal, or as `J48 -B` prints it."""
    if _HEXADECIMAL.fullmatch(text):
        number = int(text, 16)
    elif _DECIMAL.fullmatch(text) and Decimal(text) == int(Decimal(text)):
        number = int(Decimal(text))
    else:
        return None
    if _LEAST_SIGNED_IPV4 <= number < _IPV4_ADDRESSES:
        return Prefix(IPV4_BITS, number % _IPV4_ADDRESSES, IPV4_BITS)
    if 0 < number < 2**IPV6_BITS:
        return parse_address(str(IPv6Address(number)))  # by way of text, since it may be IPv4-mapped
    return None


class PrefixTable:
    """A set of prefixes that finds the longest one around an address.

    All addresses lie on one line, IPv4 before IPv6. The prefixes cut it into ranges that do not overlap, and each
    range is owned by the longest prefix that covers it, or by none.
    """

    def __init__(self, prefixes: Iterable[Prefix] = ()) -> None:
        self.prefixes = sorted(set(prefixes))
        self._starts = [-1]
        self._owners: list[Prefix | None] = [None]
        enclosing: list[Prefix] = []  # the prefixes around the current position, the longest last
        for prefix in self.prefixes:
            self._close_ranges(enclosing, up_to=_start(prefix))
            self._add_range(_start(prefix), prefix)
            enclosing.append(prefix)
        self._close_ranges(enclosing, up_to=math.inf)

    def _add_range(self, start: int, owner: Prefix | None) -> None:
        self._starts.append(start)
        self._owners.append(owner)

    def _close_ranges(self, enclosing: list[Prefix], up_to: float) -> None:
        """Remove the prefixes that end by `up_to`, and give what follows each to the prefix around it."""
        while enclosing and _end(enclosing[-1]) <= up_to:
            ended = enclosing.pop()
            self._add_range(_end(ended), enclosing[-1] if enclosing else None)

    def match(self, address: Prefix | None) -> Prefix | None:
        """Return the longest prefix that holds `address`, or None if there is none."""
        if address is None:
            return None
        return self._owners[bisect_right(self._starts, _start(address)) - 1]

    def __repr__(self) -> str:
        return f"PrefixTable({list(map(str, self.prefixes))})"


def _start(prefix: Prefix) -> int:
    """Return where a prefix starts on the line of all addresses."""
    if prefix.width == IPV6_BITS:
        return _IPV4_ADDRESSES + prefix.number
    return prefix.number


def _end(prefix: Prefix) -> int:
    """Return the first position after a prefix."""
    addresses: int = 2 ** (prefix.width - prefix.length)
    return _start(prefix) + addresses
