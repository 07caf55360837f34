"""Lists of addresses and networks, as given to `--exempt` and `--hosts`."""

import re
from pathlib import Path

from harness.errors import InputError
from harness.flows.addresses import Prefix, parse_prefix
from harness.flows.sources import read_text


def read_prefixes(path: Path) -> list[Prefix]:
    """One entry a line or several. Comments, other cells on the line and a heading are passed over."""
    prefixes: list[Prefix] = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        words = re.findall(r"""[^\s,;|"']+""", re.sub(r"#.*|^\s*;.*", "", line))
        found = [parse_prefix(word) for word in words]
        mistyped = any(re.match(r"\d+\.\d+\.\d+[./]|\w*::", w) for w, p in zip(words, found, strict=True) if not p)
        if mistyped or (prefixes and words and not any(found)):
            raise InputError(f"{path}, line {number}: this is no address or network. Mend it, or start it with #.")
        prefixes += filter(None, found)
    if not prefixes:
        raise InputError(f"{path} lists no address. Write one address or network a line.")
    return prefixes
