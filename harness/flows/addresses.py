"""IP addresses and prefixes: every spelling in, and one spelling out."""

import re
import socket
from bisect import bisect_right
from collections.abc import Iterable
from decimal import Decimal
from ipaddress import IPv6Address
from typing import NamedTuple

OCTET = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"
DOTTED = rf"{OCTET}(?:\.{OCTET}){{3}}"
_DOTTED_END = re.compile(rf"(.*:)?({DOTTED})", re.ASCII)
_DECIMAL = re.compile(r"-?\d{1,39}(?:\.\d*)?(?:e\+?\d\d?)?", re.IGNORECASE | re.ASCII)
_HEXADECIMAL = re.compile(r"0x[0-9a-f]{1,32}", re.IGNORECASE | re.ASCII)


class Prefix(NamedTuple):
    """The first `length` of `width` bits of `number`. An address is a prefix of full length."""

    width: int
    number: int
    length: int

    def shortened(self, length: int) -> "Prefix":
        spare = self.width - length
        return Prefix(self.width, self.number >> spare << spare, length)

    @property
    def is_address(self) -> bool:
        return self.length == self.width

    @property
    def address(self) -> str:
        return socket.inet_ntoa(self.number.to_bytes(4)) if self.width == 32 else str(IPv6Address(self.number))

    def __str__(self) -> str:
        return self.address if self.is_address else f"{self.address}/{self.length}"


def parse_prefix(text: str) -> Prefix | None:
    """Reads an address or a CIDR prefix. Octets are decimal, and an IPv4-mapped address is its IPv4 address."""
    try:
        return Prefix(32, int.from_bytes(socket.inet_pton(socket.AF_INET, text)), 32)
    except (OSError, ValueError):
        text, slash, length = text.strip().partition("/")
    text = text.removeprefix("[").removesuffix("]").partition("%")[0]
    if padded := _DOTTED_END.fullmatch(text):
        text = (padded[1] or "") + ".".join(str(int(octet)) for octet in padded[2].split("."))
    try:
        packed = socket.inet_pton(socket.AF_INET6 if ":" in text else socket.AF_INET, text)
        width, number = 8 * len(packed), int.from_bytes(packed)
        kept = int(length) if slash else width
    except (OSError, ValueError):
        return None
    if number >> 32 == 0xFFFF and kept >= 96:
        width, number, kept = 32, number & 0xFFFFFFFF, kept - 96
    return Prefix(width, number, width).shortened(kept) if 0 <= kept <= width else None


def parse_address(text: str) -> Prefix | None:
    prefix = parse_prefix(text)
    return prefix if prefix and prefix.is_address else None


def parse_integer_address(text: str) -> Prefix | None:
    """Read an address that was stored as a number: signed or not, in hexadecimal, or as `J48 -B` prints it."""
    if _HEXADECIMAL.fullmatch(text):
        number = int(text, 16)
    elif _DECIMAL.fullmatch(text) and Decimal(text) == int(Decimal(text)):
        number = int(Decimal(text))
    else:
        return None
    if -(2**31) <= number < 2**32:
        return Prefix(32, number % 2**32, 32)
    return parse_address(str(IPv6Address(number))) if 0 < number < 2**128 else None


class PrefixTable:
    """Longest-prefix matching, by cutting nested prefixes into disjoint ranges."""

    def __init__(self, prefixes: Iterable[Prefix] = ()) -> None:
        self.prefixes = sorted(set(prefixes))
        self._starts = [-1]
        self._owners: list[Prefix | None] = [None]
        enclosing: list[tuple[int, Prefix]] = []

        def close(before: float) -> None:
            while enclosing and enclosing[-1][0] <= before:
                self._starts.append(enclosing.pop()[0])
                self._owners.append(enclosing[-1][1] if enclosing else None)

        for prefix in self.prefixes:
            start = self._position(prefix)
            close(start)
            self._starts.append(start)
            self._owners.append(prefix)
            enclosing.append((start + (1 << prefix.width - prefix.length), prefix))
        close(float("inf"))

    @staticmethod
    def _position(prefix: Prefix) -> int:
        return prefix.number + (2**32 if prefix.width == 128 else 0)

    def match(self, address: Prefix | None) -> Prefix | None:
        return self._owners[bisect_right(self._starts, self._position(address)) - 1] if address else None

    def __repr__(self) -> str:
        return f"PrefixTable({list(map(str, self.prefixes))})"
