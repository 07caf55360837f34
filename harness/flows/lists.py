"""Lists of addresses and networks, as given to `--exempt` and `--hosts`."""

import re
from collections.abc import Iterator
from pathlib import Path

from harness.errors import InputError
from harness.flows.addresses import Prefix, has_host_bits, parse_prefix
from harness.flows.sources import read_text

_COMMENT = re.compile(r"#.*|^\s*;.*")  # from a # on, or a whole line that starts with a semicolon
_CELL = re.compile(r"""[^\s,;|"']+""")  # anything between spaces, separators and quotes
_MEANT_AS_ADDRESS = re.compile(r"\d+\.\d+\.\d+[./]|\w*::")  # starts like 10.0.0. or fe80::


def _entries(path: Path) -> Iterator[tuple[str, dict[str, Prefix]]]:
    """Yield the place and the entries of each line with any, passing over comments, a heading and other cells."""
    past_the_heading = False
    for number, line in enumerate(read_text(path).split("\n"), 1):
        cells = _CELL.findall(_COMMENT.sub("", line))
        entries = {cell: prefix for cell in cells if (prefix := parse_prefix(cell))}
        mistyped = any(_MEANT_AS_ADDRESS.match(cell) for cell in cells if cell not in entries)
        only_other_cells = len(cells) > 0 and not entries
        if mistyped or (only_other_cells and past_the_heading):
            raise InputError(f"{path}, line {number}: this is no address or network. Mend it, or start it with #.")
        if entries:
            past_the_heading = True
            yield f"{path}, line {number}", entries
    if not past_the_heading:
        raise InputError(f"{path} lists no address. Write one address or network a line.")


def read_exempt(path: Path) -> list[Prefix]:
    """Read the addresses and networks to leave in clear. A line that may mean less than it says is refused."""
    exempt = []
    for place, entries in _entries(path):
        if len(entries) > 1:
            raise InputError(
                f"{place} has {len(entries)} addresses, and all would be left in clear. Write one address or network "
                "a line."
            )
        [(text, prefix)] = entries.items()
        if has_host_bits(text):
            raise InputError(
                f"{place}: the address is not the first of its /{prefix.length}, so the length may be mistyped. "
                "Write the address alone, or the network with its host bits zero."
            )
        exempt.append(prefix)
    return exempt


def read_hosts(path: Path) -> frozenset[str]:
    """Read a list of hosts, and return each in its one spelling."""
    hosts: set[str] = set()
    for place, entries in _entries(path):
        if not all(prefix.is_address for prefix in entries.values()):
            raise InputError(f"{place} lists a network. List the hosts in it, one address a line.")
        hosts.update(map(str, entries.values()))
    return frozenset(hosts)
