"""Searching a folder's bytes for addresses."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from harness.flows.addresses import DASHED, DOTTED, IPV6, MAC, parse_address

# A model file puts lengths and type codes right beside its strings, so no boundary can be relied on: every start is
# tried, and every end.
_ANYWHERE = re.compile(rf"(?=({DOTTED}|{DASHED}|{IPV6}|{MAC}))", re.IGNORECASE | re.ASCII)
_RUN = re.compile(r"[0-9a-f.:_/-]{3,}", re.IGNORECASE)
_STRING_START = re.compile(r"t\x00[\x00-\xff]")  # Java's code for a string, and a length that can look like a digit


def runs(folder: Path, allowed: Collection[str]) -> Iterator[tuple[Path, str]]:
    """The stretches of each file that could spell an address, other than the `allowed` values."""
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        text = path.read_bytes().decode("latin-1")
        found = set(_RUN.findall(_STRING_START.sub(" ", text)))
        # Weka's printed tree ends a value with a colon.
        yield from ((path, run) for run in sorted(found) if run not in allowed and run.removesuffix(":") not in allowed)


def find_hosts(folder: Path, hosts: Collection[str], allowed: Collection[str]) -> Iterator[Path]:
    """The files that spell one of `hosts`, in any way. `allowed` holds the prefixes that merely equal one."""
    wanted = {host.lower() for host in hosts}
    for path, run in runs(folder, allowed):
        for candidate in _ANYWHERE.findall(run):
            spellings = {candidate[:end].lower() for end in range(len(candidate) - 3, len(candidate) + 1)}
            addresses = (parse_address(re.sub("[-_]", ".", spelling)) for spelling in spellings)
            if wanted & (spellings | {str(address) for address in addresses if address}):
                yield path
