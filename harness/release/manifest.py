"""The release's folder and its manifest. Every later version must open what this one writes."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from harness.errors import InputError
from harness.files import sha256
from harness.flows.addresses import PrefixTable, parse_prefix
from harness.flows.table import Column
from harness.schemes.base import Scheme
from harness.schemes.catalogue import parse_scheme
from harness.schemes.kprefix import KPrefix

FORMAT = 1
MANIFEST, MODEL, RULES, TREE, HEADER = FILES = ("manifest.json", "j48.model", "rules.txt", "tree.txt", "header.arff")
_KIND = "iptrunc release"


@dataclass(frozen=True)
class Attribute:
    name: str
    type: str  # numeric, time, nominal, address or class
    values: list[str] | None


@dataclass(frozen=True)
class Manifest:
    columns: list[Attribute]  # in the model's order, the class last
    label_pattern: str | None
    scheme: str
    prefixes: dict[str, list[str]]  # as fitted, by column
    exempt: list[str]
    exposure: dict[str, Any]
    quality: dict[str, Any]
    versions: dict[str, str]
    checksums: dict[str, str]

    @property
    def header(self) -> dict[str, Column]:
        """The model's columns, without rows."""
        return {
            column.name: Column(np.empty(0))
            if column.values is None
            else Column(np.empty(0, np.int8), tuple(column.values))
            for column in self.columns
        }

    def schemes(self) -> dict[str, Scheme]:
        """The scheme as fitted to each address column."""

        def table(texts: list[str]) -> PrefixTable:
            return PrefixTable(filter(None, map(parse_prefix, texts)))

        scheme = replace(parse_scheme(self.scheme), exempt=table(self.exempt))
        return {
            name: replace(scheme, table=table(self.prefixes[name])) if isinstance(scheme, KPrefix) else scheme
            for name in (column.name for column in self.columns if column.type == "address")
        }

    def write(self, folder: Path) -> None:
        content = {"kind": _KIND, "format": FORMAT, **asdict(self)}
        text = json.dumps(content | {"manifest_checksum": _digest(content)}, indent=1, ensure_ascii=False)
        (folder / MANIFEST).write_text(text + "\n", "utf-8")


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def open_release(folder: Path) -> Manifest:
    """The manifest, once every file has matched its checksum."""
    damaged = f"The release {folder} is damaged: {{}}. Get it again."
    foreign = InputError(f"{folder} is not a release. Give the folder that `iptrunc release` wrote.")
    if not (folder / MANIFEST).is_file():
        raise foreign
    try:
        content = json.loads((folder / MANIFEST).read_bytes())
        if not isinstance(content, dict) or content.get("kind") != _KIND:
            raise foreign
        if content["format"] > FORMAT:
            raise InputError(
                f"The release {folder} has format {content['format']}, newer than {FORMAT}. Upgrade iptrunc."
            )
        if content.pop("manifest_checksum") != _digest(content):
            raise ValueError
        del content["kind"], content["format"]
        content["columns"] = [Attribute(**column) for column in content["columns"]]
        manifest = Manifest(**content)
        expected = {name: manifest.checksums[name] for name in FILES[1:]}
        manifest.schemes()
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(damaged.replace("{}", f"{MANIFEST} is not as it was written")) from None
    for name, checksum in expected.items():
        if not (folder / name).is_file() or sha256(folder / name) != checksum:
            raise InputError(damaged.replace("{}", f"{name} is missing or does not match its checksum"))
    return manifest
