"""The file that `--labels` names: a blocklist, or a table of addresses or networks with their classes and times."""

import re
from collections.abc import Iterator, Sequence
from ipaddress import ip_address, summarize_address_range
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from harness.errors import InputError
from harness.flows.addresses import Prefix, has_host_bits, parse_address, parse_prefix
from harness.flows.batch import Batch
from harness.flows.choices import PERIOD_SECONDS
from harness.flows.rows import Dialect
from harness.flows.sniffing import find_dialect, split_line
from harness.flows.sources import read_text
from harness.flows.table import Array
from harness.flows.text import clean
from harness.flows.time_spellings import is_date_or_time
from harness.flows.times import agreed, readings

LISTED = "listed"  # the class that a blocklist gives
_COMMENT = re.compile(r"^\s*(?:[#;]|//).*|\s+#.*|(?<=\d) ; .*")  # Spamhaus writes `192.0.2.0/24 ; SBL1`
_RANGE = re.compile(r"(?P<first>[^\s-]+) ?- ?(?P<last>[^\s-]+)")
_HEADINGS = {
    "class": re.compile(r"class|label|attack|categor|threat|malware|verdict|^type$|^tag$"),
    "start": re.compile(r"^(?:valid.?)?(?:start|from|begin|since)"),
    "end": re.compile(r"^(?:valid.?)?(?:end|to\b|until|stop|expir)"),
}
_NO_TIME_OF_DAY = re.compile(r"(?!\d{9})[^:]+")
_SAMPLED_LINES = 100
_DAY = PERIOD_SECONDS["day"]


class LabelList(NamedTuple):
    """The entries of a list, in its order. Each array has an item for each entry."""

    file: str
    lines: list[int]
    networks: list[list[Prefix]]  # a range of addresses may take several
    classes: list[str]
    starts: Array  # seconds since 1970, or minus infinity
    ends: Array  # the same, or infinity; the end itself is included

    @property
    def is_timed(self) -> Array:
        """Whether each entry has a start or an end."""
        timed: Array = np.isfinite(self.starts) | np.isfinite(self.ends)
        return timed


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, position: int | None) -> str:
        return self.cells[position] if position is not None and position < len(self.cells) else ""


def read_label_list(path: Path, time_format: str = "") -> LabelList:
    """Read a list. `time_format` serves for its times only if they cannot be read without one."""
    rows = list(_rows(path))
    first = next((number for number, row in enumerate(rows) if any(map(_networks, row.cells))), None)
    if first is None:
        raise InputError(f"{path} lists no address. Write one address or network a line, with its class if it has one.")
    header, entries = rows[first - 1].cells if first else [], rows[first:]
    for row in rows[:first]:
        if re.match(r"\d+\.\d+\.", row.cells[0]):  # no title, but a mistyped address
            raise _no_address(path, row)
    address = next(position for position, cell in enumerate(entries[0].cells) if _networks(cell))
    columns = _by_heading(header, address) or _by_position(path, entries, address)

    networks = [_networks(row.cell(address)) for row in entries]
    for row, found in zip(entries, networks, strict=True):
        if not found:
            raise _no_address(path, row)
        if "/" in row.cell(address) and has_host_bits(row.cell(address)):
            raise InputError(
                f"{path}, line {row.line}: the address is not the first of its network, so the length may be mistyped. "
                "Write the address alone, or the network with its host bits zero."
            )
    starts, ends = (_times(path, entries, columns.get(name), name, time_format) for name in ("start", "end"))
    if (starts > ends).any():
        line = entries[int((starts > ends).argmax())].line
        raise InputError(f"{path}, line {line}: the entry ends before it starts. Mend it.")
    classes = [row.cell(columns.get("class")) or LISTED for row in entries]
    return LabelList(path.name, [row.line for row in entries], networks, classes, starts, ends)


def _no_address(path: Path, row: _Row) -> InputError:
    return InputError(f"{path}, line {row.line}: this is no address or network. Mend it, or start it with #.")


def _rows(path: Path) -> Iterator[_Row]:
    numbered = (
        (number, _COMMENT.sub("", text).strip(" ")) for number, text in enumerate(read_text(path).split("\n"), 1)
    )
    lines = [(number, text) for number, text in numbered if text.strip(" \t,;|")]
    if all(_networks(text) for _, text in lines[1:_SAMPLED_LINES]) and all(" " not in text for _, text in lines):
        dialect = Dialect()  # one column shows no separator
    else:
        dialect = find_dialect([text for _, text in lines[:_SAMPLED_LINES]])
    for number, text in lines:
        yield _Row(number, [text] if _networks(text) else [clean(cell) for cell in split_line(text, dialect)])


def _networks(cell: str) -> list[Prefix]:
    """Read an address, a network, or a range such as `192.0.2.10-192.0.2.20`. Anything else gives none."""
    if prefix := parse_prefix(cell):
        return [prefix]
    span = _RANGE.fullmatch(cell)
    first, last = (parse_address(span["first"]), parse_address(span["last"])) if span else (None, None)
    if not first or not last or first.width != last.width or first > last:
        return []
    parts = summarize_address_range(ip_address(first.address), ip_address(last.address))
    return [Prefix(first.width, int(part.network_address), part.prefixlen) for part in parts]


def _by_heading(header: Sequence[str], address: int) -> dict[str, int]:
    """Find the columns of the class and the times by their headings. Without a header, return nothing."""
    if len(header) < 2:
        return {}
    columns = {"address": address}
    for role, pattern in _HEADINGS.items():
        for position, heading in enumerate(header):
            if position not in columns.values() and pattern.search(heading.casefold()):
                columns.setdefault(role, position)
    return columns


def _by_position(path: Path, entries: Sequence[_Row], address: int) -> dict[str, int]:
    """Take the cells after the address for the class, the start and the end, or for the two times alone."""
    following = next(filter(None, (row.cell(address + 1) for row in entries)), "")
    roles = ["start", "end"] if is_date_or_time(following) else ["class", "start", "end"]
    longest = max(entries, key=lambda row: len(row.cells))
    if address > 0 or len(longest.cells) > 1 + len(roles) or _networks(following):
        raise InputError(
            f"{path}, line {longest.line}: it is not clear what the cells are. Write one address a line, or add a "
            "header with the names address, class, start and end."
        )
    return {role: position for position, role in enumerate(roles, 1)}


def _times(path: Path, entries: Sequence[_Row], position: int | None, name: str, time_format: str) -> Array:
    cells = [row.cell(position) for row in entries]
    seconds = np.full(len(cells), np.nan)
    if any(cells):
        try:
            seconds = _seconds(Batch(str(path), {name: pa.array(cells)}), name)
        except InputError:
            if not time_format:
                raise
            seconds = _seconds(Batch(str(path), {name: pa.array(cells)}, time_format=time_format), name)
    if name == "start":
        return np.where(np.isnan(seconds), -np.inf, seconds)
    is_whole_day = np.array([_NO_TIME_OF_DAY.fullmatch(cell) is not None for cell in cells]) & (seconds % _DAY == 0)
    seconds = np.where(is_whole_day, np.nextafter(seconds + _DAY, 0), seconds)
    return np.where(np.isnan(seconds), np.inf, seconds)


def _seconds(batch: Batch, name: str) -> Array:
    return agreed(readings([batch], name, needs_date=True), batch.file, name)
