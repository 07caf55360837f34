"""The release's folder and its manifest. Every later version must open what this one writes."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from harness.errors import InputError
from harness.files import sha256
from harness.flows.addresses import PrefixTable, parse_prefix
from harness.flows.table import Column, ColumnKind
from harness.outputs import RELEASE_KIND
from harness.privacy.guarantee import NO_GUARANTEE, Guarantee
from harness.schemes.base import OneValue, Scheme
from harness.schemes.catalogue import parse_scheme
from harness.schemes.scope import parse_networks

FORMAT = 3
MANIFEST = "manifest.json"
MODEL = "j48.model"
RULES = "rules.txt"
TREE = "tree.txt"
HEADER = "header.arff"
CHECKSUMMED = (MODEL, RULES, TREE, HEADER)
FILES = (MANIFEST, *CHECKSUMMED)


@dataclass(frozen=True)
class Attribute:
    """One column of the model."""

    name: str
    type: ColumnKind
    values: list[str] | None  # None for a number, a time, or an address that is a number


@dataclass(frozen=True)
class Manifest:
    """All that is needed, beside the model, to classify raw flows and to audit the release."""

    columns: list[Attribute]  # in the model's order, the class last
    label_pattern: str | None
    scheme: str
    prefixes: dict[str, list[str]]  # what the scheme learned from each address column
    exempt: list[str]
    guarantee: Guarantee | None  # None in format 1, which stated none
    merged: list[str]  # the address columns with too few hosts, which have one value
    rare: list[str]  # the text columns in which every value that is not listed counts as rare
    kept: list[str]  # the text columns that the maker named with --keep
    quality: dict[str, Any]
    versions: dict[str, str]
    checksums: dict[str, str]
    options: list[str] = field(default_factory=list)  # J48's
    own_home: bool = False  # under `scope`, the maker gave --home, so whoever uses the release must too
    unlabelled: str | None = None  # the class of the rows whose label is blank
    joined_ports: dict[str, str] = field(default_factory=dict)  # by column of ports, the `address:port` that it is from

    @property
    def is_format_1(self) -> bool:
        """Whether the release has format 1."""
        return self.guarantee is None

    @property
    def features(self) -> list[Attribute]:
        """The columns that the model may test."""
        return self.columns[:-1]

    @property
    def label(self) -> Attribute:
        """The column of the class."""
        return self.columns[-1]

    @property
    def header(self) -> dict[str, Column]:
        """The model's columns, without rows."""
        header = {}
        for column in self.columns:
            if column.values is None:
                header[column.name] = Column(np.empty(0))
            else:
                header[column.name] = Column(np.empty(0, np.int8), tuple(column.values))
        return header

    @property
    def exempt_table(self) -> PrefixTable:
        """The addresses and networks that stay as they are."""
        return PrefixTable(filter(None, map(parse_prefix, self.exempt)))

    def schemes(self, home: Sequence[str] = ()) -> dict[str, Scheme]:
        """Return the scheme as it was fitted to each address column, with any networks that `--home` gives."""
        scheme = replace(parse_scheme(self.scheme), exempt=self.exempt_table, guarantee=self.guarantee or NO_GUARANTEE)
        if home:
            scheme = scheme.with_home(parse_networks(home))
        fitted: dict[str, Scheme] = {}
        for column in self.features:
            if column.name in self.merged:
                fitted[column.name] = OneValue(exempt=scheme.exempt)
            elif column.type is ColumnKind.ADDRESS:
                learned = self.prefixes[column.name] if scheme.fitted else []
                fitted[column.name] = scheme.for_release().restored(learned)
        return fitted

    def write(self, folder: Path) -> None:
        """Write `manifest.json` into `folder`."""
        content = {"kind": RELEASE_KIND, "format": FORMAT, **asdict(self)}
        text = json.dumps(content | {"manifest_checksum": _digest(content)}, indent=1, ensure_ascii=False)
        (folder / MANIFEST).write_text(text + "\n", "utf-8")


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def open_release(folder: Path) -> Manifest:
    """Return the manifest of a release, once every file has matched its checksum."""
    try:
        manifest = _parse(_read_content(folder))
        checksums = {name: manifest.checksums[name] for name in CHECKSUMMED}
        manifest.schemes()
        re.compile(manifest.label_pattern or "")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, re.error):
        raise InputError(
            f"The release {folder} is damaged: {MANIFEST} is not as it was written. Get it again."
        ) from None
    for name, checksum in checksums.items():
        if not (folder / name).is_file() or sha256(folder / name) != checksum:
            raise InputError(
                f"The release {folder} is damaged: {name} is missing or does not match its checksum. Get it again."
            )
    return manifest


def _read_content(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    content = json.loads(path.read_bytes()) if path.is_file() else None
    if not isinstance(content, dict) or content.get("kind") != RELEASE_KIND:
        raise InputError(f"{folder} is not a release. Give the folder that `iptrunc release` wrote.")
    if content["format"] > FORMAT:
        raise InputError(f"The release {folder} has format {content['format']}, newer than {FORMAT}. Upgrade iptrunc.")
    if content.pop("manifest_checksum") != _digest(content):
        raise ValueError("the manifest does not match its checksum")
    return content


def _parse(content: dict[str, Any]) -> Manifest:
    """Make the manifest of any format."""
    if content["format"] == 1:
        del content["exposure"]
        content.update(guarantee=None, merged=[], rare=[], kept=[])
    else:
        content["guarantee"] = Guarantee(**content["guarantee"])
    del content["kind"], content["format"]
    columns = [Attribute(c["name"], ColumnKind(c["type"]), c["values"]) for c in content.pop("columns")]
    return Manifest(columns=columns, **content)
