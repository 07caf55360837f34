"""The release's folder and its manifest. Every later version must open what this one writes."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from harness.errors import InputError
from harness.files import RELEASE_KIND, sha256
from harness.flows.addresses import PrefixTable, parse_prefix
from harness.flows.table import Column
from harness.privacy.guarantee import NO_GUARANTEE, Guarantee
from harness.schemes.base import OneValue, Scheme
from harness.schemes.catalogue import parse_scheme

FORMAT = 2
MANIFEST, MODEL, RULES, TREE, HEADER = FILES = ("manifest.json", "j48.model", "rules.txt", "tree.txt", "header.arff")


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
    prefixes: dict[str, list[str]]  # what the scheme learned from each address column
    exempt: list[str]
    guarantee: Guarantee | None  # None in format 1, which stated none
    merged: list[str]  # the address columns with too few hosts, which have one value
    rare: list[str]  # the text columns in which every value that is not listed counts as rare
    kept: list[str]  # the text columns whose values the maker released as they are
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

    @property
    def exempt_table(self) -> PrefixTable:
        """The addresses and networks that stay as they are."""
        return PrefixTable(filter(None, map(parse_prefix, self.exempt)))

    def schemes(self) -> dict[str, Scheme]:
        """Return the scheme as it was fitted to each address column."""
        scheme = replace(parse_scheme(self.scheme), exempt=self.exempt_table, guarantee=self.guarantee or NO_GUARANTEE)
        fitted: dict[str, Scheme] = {}
        for name in (column.name for column in self.columns if column.type == "address"):
            if name in self.merged:
                fitted[name] = OneValue(exempt=scheme.exempt)
            else:
                fitted[name] = scheme.for_release().restored(self.prefixes.get(name, []))
        return fitted

    def write(self, folder: Path) -> None:
        content = {"kind": RELEASE_KIND, "format": FORMAT, **asdict(self)}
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
        if not isinstance(content, dict) or content.get("kind") != RELEASE_KIND:
            raise foreign
        if content["format"] > FORMAT:
            raise InputError(
                f"The release {folder} has format {content['format']}, newer than {FORMAT}. Upgrade iptrunc."
            )
        if content.pop("manifest_checksum") != _digest(content):
            raise ValueError
        if content["format"] == 1:
            del content["exposure"]
            content |= {"guarantee": None, "merged": [], "rare": [], "kept": []}
        else:
            content["guarantee"] = Guarantee(**content["guarantee"])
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
