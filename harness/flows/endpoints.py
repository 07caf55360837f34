"""Cells that hold an address and a port together, such as `192.0.2.7:80`, become two columns."""

import re
from collections.abc import Collection
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from harness.flows.addresses import DOTTED
from harness.flows.batch import Batch
from harness.flows.choices import name_key

# An IPv6 address needs brackets before a colon. tcpdump, Argus and nfdump set the port off with a point instead.
_BRACKETED_IPV6 = r"\[[0-9a-fA-F:.]+(?:%\w+)?\]"
_HOST = rf"(?:::ffff:)?{DOTTED}|{_BRACKETED_IPV6}"
_BARE_IPV6 = r"[0-9a-fA-F:]*::[0-9a-fA-F:]*|(?:[0-9a-fA-F]{1,4}:){7}[0-9a-fA-F]{1,4}"  # not the clock in 10:00:01.5
_PORT_NUMBER = r"\d{1,5}"
_PORT = "|".join(
    [
        rf"{_PORT_NUMBER}(?:\.\d{{1,3}})?",  # nfdump writes ICMP's type and code as 3.3
        r"0x[0-9a-fA-F]{1,4}",
        r"[a-z][a-z0-9-]*",  # a service, such as netbios-ns
    ]
)
_HOST_WITH_PORT = rf"({_HOST})(?::({_PORT})|\.({_PORT_NUMBER}))"  # groups 1, 2 and 3
_BARE_IPV6_WITH_PORT = rf"({_BARE_IPV6})\.({_PORT_NUMBER})"  # groups 4 and 5
_ENDPOINT = rf"^\s*(?:{_HOST_WITH_PORT}|{_BARE_IPV6_WITH_PORT})\s*$"
_COMPILED_ENDPOINT = re.compile(_ENDPOINT, re.ASCII)
# Arrow's replacements know groups only by number. Those that did not match are empty.
_ADDRESS_GROUPS = r"\1\4"
_PORT_GROUPS = r"\2\3\5"


def is_endpoint(cell: str) -> bool:
    """Tell whether a cell is an address followed by a port."""
    return bool(_COMPILED_ENDPOINT.match(cell))


def has_endpoints(batch: Batch, name: str) -> bool:
    """Tell whether any cell of a column is an address followed by a port."""
    distinct = batch.cells[name].unique().cast(pa.string())
    return bool(pc.any(pc.match_substring_regex(distinct, _ENDPOINT)).as_py())


def port_column(address_column: str, taken: Collection[str]) -> str:
    """Name the column that receives the ports of `address_column`, avoiding the `taken` names."""
    taken_keys = {name_key(name) for name in taken}
    name = f"{address_column}_port"
    while name_key(name) in taken_keys:
        name += "_"
    return name


def split_endpoints(batch: Batch, address_column: str, ports: str) -> Batch:
    """Move the ports of one column into a new column named `ports`, which follows it. Other cells stay as they are."""
    cells = batch.cells[address_column].cast(pa.string())
    matches = pc.match_substring_regex(cells, _ENDPOINT)
    columns = {}
    for name, content in batch.cells.items():
        if name == address_column:
            columns[name] = pc.replace_substring_regex(cells, _ENDPOINT, _ADDRESS_GROUPS)
            columns[ports] = pc.if_else(matches, pc.replace_substring_regex(cells, _ENDPOINT, _PORT_GROUPS), None)
        else:
            columns[name] = content
    declared = {name: values for name, values in batch.declared.items() if name != address_column}
    return replace(batch, cells=columns, declared=declared)
