"""Zeek's logs."""

import re
from collections.abc import Iterator
from itertools import chain

from harness.errors import InputError
from harness.flows.rows import BLANK, Dialect, blank_out, column_names, parse_block
from harness.flows.sources import TextChunk
from harness.flows.values import Batch, check_width

# Zeek's JSON leaves unset fields out, and Weka breaks ties by column order, so both come from this list.
CONN_LOG = [
    *("ts", "uid", "id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p", "proto", "service", "duration"),
    *("orig_bytes", "resp_bytes", "conn_state", "local_orig", "local_resp", "missed_bytes", "history"),
    *("orig_pkts", "orig_ip_bytes", "resp_pkts", "resp_ip_bytes", "tunnel_parents"),
]


def read_zeek(file: str, head: TextChunk, rest: Iterator[TextChunk]) -> Iterator[Batch]:
    """Zeek's own format. Logs that were joined may each bring their `#fields`."""
    names: list[str] = []
    said = {"separator": r"\x09", "unset_field": "-", "types": ""}
    for block in chain([head], rest):
        line = block.line
        for part in re.split(r"(\n\ufeff?#.*)", "\n" + block.text):
            separator = re.sub(r"\\x([0-7][0-9a-f])", lambda code: chr(int(code[1], 16)), said["separator"])[:1] or "\t"
            if directive := re.fullmatch(r"\n\ufeff?#(\w*).?(.*)", part):
                said[directive[1]] = directive[2].strip()
            elif part.strip():
                if "fields" not in said:
                    raise InputError(f"{file}, line {line}: a row comes before #fields. Give the whole Zeek log.")
                text = part[1:] + "\n"
                if "   " in said["fields"]:  # the IoT-23 logs set their label columns off with three spaces
                    text = text.replace("   ", separator)
                names, types = (said[key].replace("   ", separator).split(separator) for key in ("fields", "types"))
                names = column_names(names)
                check_width(file, names)
                rows = blank_out(TextChunk(line, text), BLANK)
                cells = parse_block(file, rows, names, Dialect(separator, "", said["unset_field"]))
                times = frozenset(name for name, kind in zip(names, types, strict=False) if kind == "time")
                yield Batch(file, cells, times=times)
            line += part.count("\n")
