"""The last check: a search of text or bytes for spellings of addresses.

There is always another spelling, so nothing is called safe only because this search finds nothing.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from harness.flows.addresses import (
    DOTTED,
    OCTET,
    SMALLEST_ADDRESS,
    Prefix,
    parse_address,
    parse_integer_address,
    parse_prefix,
)

MASK = "[address]"
_FLAGS = re.IGNORECASE | re.ASCII
_GROUPS = r"[0-9a-f]{1,4}(?::[0-9a-f]{1,4})"
_IPV6 = rf"(?:{_GROUPS}{{7}}|(?:{_GROUPS}{{0,6}})?::(?:{_GROUPS}{{0,6}})?)"
_MAC = r"(?:[0-9a-f]{2}(?:(?::[0-9a-f]{2}){5}|(?:-[0-9a-f]{2}){5})|[0-9a-f]{4}(?:\.[0-9a-f]{4}){2})"
_DASHED = rf"{OCTET}(?:[-_]{OCTET}){{3}}"

# Spellings that are an address whoever the hosts are.
_PLAIN = re.compile(
    rf"(?:::ffff:)?(?<!\d){DOTTED}(?!\d)(?:/\d\d?(?!\d))?"
    rf"|(?<![0-9a-f])(?=[a-f:]{{0,39}}\d){_IPV6}(?![0-9a-f])(?:/\d{{1,3}}(?!\d))?"  # `Scan::Address` has no digit
    rf"|(?<![0-9a-f]){_MAC}(?![0-9a-f])"
    rf"|(?<!\d)(?<!\d\d[-_]){_DASHED}(?![-_]?\d)",  # not in a longer run of numbers, such as a date and a time
    _FLAGS,
)
# Spellings that are an address only if they are one of the known hosts. They may overlap, hence the look-ahead.
_FOUR_NUMBERS = re.compile(rf"(?=({OCTET}(?:[-_. ]{OCTET}){{3}}|(?:[01]\d\d|2[0-5]\d){{4}})(?!\d))", _FLAGS)
_HEXADECIMAL = re.compile(r"(?=([0-9a-f]{8}))", _FLAGS)
_LONG_HEXADECIMAL = re.compile(r"[0-9a-f]{32}", _FLAGS)
_DECIMAL = re.compile(r"(?<!\d)\d{8,10}(?!\d)", _FLAGS)
_DASHED_IPV6 = re.compile(r"(?<![0-9a-f])(?=([0-9a-f]{1,4}(?:-[0-9a-f]{0,4}){2,7}))", _FLAGS)
_HOST_NAME = re.compile(r"\w[\w.-]{2,}\w")

_JAVA_STRING_START = re.compile(rb"t\x00[\x00-\xff]")  # a type code, and a length that can look like a digit
_LEGIBLE = re.compile(rb"[!-~]{7,}")  # in shorter runs, random bytes spell an address such as `3::` by chance


class Found(NamedTuple):
    """One spelling of an address or a network, and where it stands in the text."""

    start: int
    end: int
    text: str
    prefix: Prefix | None  # None for a MAC address or a host name


def find_addresses(text: str, hosts: Collection[str] = ()) -> Iterator[Found]:
    """Find the IP addresses, networks and MAC addresses in `text`.

    Parameters
    ----------
    text
        Any text.
    hosts
        Known addresses, each as `str(Prefix)` spells it. These are also found as integers, in hexadecimal, with their
        octets reversed, and among other numbers, as host names spell them. It may also hold other names of the hosts,
        which are found as whole words if they have a letter and a digit or a point.
    """
    for match in _PLAIN.finditer(text):
        prefix = parse_prefix(match[0]) or parse_prefix(re.sub("[-_]", ".", match[0]).partition("/")[0])
        yield Found(*match.span(), match[0], prefix)
    if hosts:
        for start, end, address in _candidates(text):
            for reading in _both_byte_orders(address):
                if str(reading) in hosts:
                    yield Found(start, end, text[start:end], reading)
                    break
        for match in _HOST_NAME.finditer(text):
            name = match[0]
            if name in hosts and re.search(r"[^\W\d]", name) and re.search(r"[\d.]", name):
                yield Found(*match.span(), name, None)


def _candidates(text: str) -> Iterator[tuple[int, int, Prefix | None]]:
    """Yield the start, the end and the reading of each stretch that might be a host in disguise."""
    for match in _FOUR_NUMBERS.finditer(text):
        yield *match.span(1), parse_address(".".join(re.findall(r"\d{1,3}", match[1])))
    for match in _HEXADECIMAL.finditer(text):
        yield *match.span(1), parse_integer_address("0x" + match[1])
    for match in _LONG_HEXADECIMAL.finditer(text):
        yield *match.span(), parse_integer_address("0x" + match[0])
    for match in _DECIMAL.finditer(text):
        yield *match.span(), parse_integer_address(match[0])
    for match in _DASHED_IPV6.finditer(text):
        yield *match.span(1), parse_address(match[1].replace("-", ":"))


def _both_byte_orders(address: Prefix | None) -> list[Prefix]:
    if address is None or address.number < SMALLEST_ADDRESS:  # 0.0.0.0 is no host, and would match any run of zeros
        return []
    if address.width == 128:
        return [address]
    return [address, address._replace(number=int.from_bytes(address.number.to_bytes(4), "little"))]


def has_address(text: str, hosts: Collection[str] = ()) -> bool:
    """Tell whether `find_addresses` finds anything."""
    return any(find_addresses(text, hosts))


def mask(text: str, hosts: Collection[str] = ()) -> str:
    """Replace all that `find_addresses` finds by `[address]`."""
    pieces, position = [], 0
    for found in sorted(find_addresses(text, hosts), key=lambda found: found.start):
        if found.start >= position:
            pieces += [text[position : found.start], MASK]
        position = max(position, found.end)
    return "".join(pieces) + text[position:]


def distinct_words(content: bytes) -> str:
    """Reduce a file's bytes to its distinct words, which are far quicker to search than a large tree."""
    is_binary = b"\0" in content
    words = _LEGIBLE.findall(_JAVA_STRING_START.sub(b" ", content)) if is_binary else content.split()
    return b"\n".join(dict.fromkeys(words)).decode("latin-1")
