"""The recipe of CIDDS-001, whose publishers replaced each public address by a token such as `10081_164`."""

import re

import numpy as np

from harness.datasets.layouts import UNUSED, DelimitedLayout, Unused
from harness.datasets.recipe import LEFT_OUT, Columns, Download, File, Recipe, Setting, Settings
from harness.flows.numbers import parse_number
from harness.flows.table import Array, Column, ColumnKind

_TOKEN = re.compile(r"\d+_\d+")
_PUBLIC = "PUBLIC"  # the one value that all tokens become
_NAMED = ("DNS", "EXT_SERVER", "OPENSTACK_NET", "ATTACKER1", "ATTACKER2", "ATTACKER3")
_WITH_EXTERNAL_FILES = ("B", "D")  # of the preparations
_WITHOUT_TOKEN_ROWS = ("B", "C")
_MILLION = 1_000_000


def _has_own_mega(settings: Settings) -> bool:
    """Tell whether the `M` in a size such as `2.1 M` means something else than the usual million."""
    return int(settings["mega"]) != _MILLION


def _layout(settings: Settings) -> DelimitedLayout:
    port_kind = ColumnKind(settings["ports"])
    kinds: dict[str, ColumnKind | Unused] = {
        "Date first seen": ColumnKind.TIME if settings["date"] == "keep" else UNUSED,
        "Duration": ColumnKind.NUMERIC,
        "Proto": ColumnKind.NOMINAL,
        "Src IP Addr": ColumnKind.ADDRESS,
        "Src Pt": port_kind,
        "Dst IP Addr": ColumnKind.ADDRESS,
        "Dst Pt": port_kind,
        "Packets": ColumnKind.NUMERIC,
        # Read as text, the sizes keep their `M` until `_mend` turns them into numbers.
        "Bytes": ColumnKind.NOMINAL if _has_own_mega(settings) else ColumnKind.NUMERIC,
        "Flows": ColumnKind.NUMERIC,
        "Flags": ColumnKind.NOMINAL,
        "Tos": ColumnKind.NUMERIC,
        "class": UNUSED,
        "attackType": UNUSED,
        "attackID": UNUSED,
        "attackDescription": UNUSED,
    }
    kinds[settings["class"]] = ColumnKind.CLASS
    return DelimitedLayout(kinds)


def _mend(columns: Columns, week: Array, settings: Settings) -> Array:
    if _has_own_mega(settings):
        columns["Bytes"] = _sizes_as_numbers(columns["Bytes"], mega=int(settings["mega"]))
    unwanted = [_PUBLIC] if settings["preparation"] in _WITHOUT_TOKEN_ROWS else []
    if settings["names"] == "drop":
        unwanted += _NAMED
    for name in ("Src IP Addr", "Dst IP Addr"):
        hosts = columns[name].map(_token_as_public)
        columns[name] = hosts
        codes = [code for code, host in enumerate(hosts.names) if host in unwanted]
        week = np.where(np.isin(hosts.data, codes), LEFT_OUT, week)
    return week


def _token_as_public(host: str) -> str:
    return _PUBLIC if _TOKEN.fullmatch(host) else host


def _sizes_as_numbers(sizes: Column, mega: int) -> Column:
    numbers = np.array([parse_number(size) for size in sizes.names], float)
    is_in_mega = np.array([size.endswith("M") for size in sizes.names], bool)
    numbers[is_in_mega] *= mega / _MILLION  # `parse_number` took the M for a million
    number_by_code = np.append(numbers, np.nan)  # a missing cell has the code -1
    return Column(number_by_code[sizes.data])


CIDDS_001 = Recipe(
    name="cidds-001",
    title="CIDDS-001",
    role="paper",
    files=[
        File("CIDDS-001-internal-week1.csv", week=1, rows=8_451_520),
        File("CIDDS-001-external-week1.csv", week=1, only_if=("preparation", _WITH_EXTERNAL_FILES)),
        File("CIDDS-001-internal-week2.csv", week=2, rows=10_310_733),
        File("CIDDS-001-external-week2.csv", week=2, only_if=("preparation", _WITH_EXTERNAL_FILES)),
    ],
    layout=_layout,
    mend=_mend,
    weeks=2,
    settings={
        "preparation": Setting(
            ("A", "B", "C", "D"),
            "A: internal files, all NNNNN_N tokens as one value; B: external files too, rows with tokens left out; "
            "C: internal files, rows with tokens left out; D: external files too, all tokens as one value",
            moves_counts=True,
        ),
        "names": Setting(("keep", "drop"), "the rows with a named host, such as DNS or ATTACKER1", moves_counts=True),
        "class": Setting(("class", "attackType"), "the class column; the other labels are left out"),
        "date": Setting(("drop", "keep"), "`Date first seen`; kept, it is seconds since 1970"),
        "ports": Setting(("numeric", "nominal"), "the type of the two ports"),
        "mega": Setting(("1000000", "1048576"), "what `M` means in `Bytes`"),
    },
    public_names=frozenset([_PUBLIC, *_NAMED]),
    download=Download(
        url="https://www.hs-coburg.de/wp-content/uploads/2024/11/CIDDS-001.zip",
        size="403 MB",
        sha256="5145d13b2c4ee278390743964f242759ffbf2823336dc7361b4d7255a04c54d9",
    ),
)
