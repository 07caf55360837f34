"""Making a release."""

import math
import shutil
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

import harness
from harness.engine.arff import write_arff
from harness.engine.java import Learner, java_version, weka_version
from harness.errors import InputError
from harness.experiment.prepare import Prepared, prepare
from harness.files import sha256
from harness.flows.addresses import IN_TEXT, parse_address
from harness.flows.table import Flows
from harness.release.leaks import find_hosts
from harness.release.manifest import FILES, HEADER, MANIFEST, MODEL, RULES, TREE, Attribute, Manifest
from harness.release.rules import fold_rules
from harness.schemes.base import Scheme
from harness.schemes.kprefix import KPrefix

_EXPOSURE = ("smallest_group", "lone_hosts", "exempt_hosts", "named_addresses")
_QUALITY = ("test", "tested", "correct", "accuracy", "majority_accuracy", "macro_recall", "majority_macro_recall")
_QUALITY_TOO = ("recall:", "precision:", "nodes", "leaves", "empty_leaves", "depth")


def prepare_all(flows: Flows, scheme: Scheme) -> Prepared:
    return prepare(flows, scheme, np.arange(flows.about.rows), whole_file=False)


def check_groups(prepared: Prepared, scheme: Scheme, min_hosts: int) -> None:
    for name, exposure in prepared.exposure.items():
        if (smallest := min(exposure.hosts.values(), default=min_hosts)) < min_hosts:
            few = exposure.hosts.total() < min_hosts
            remedy = (
                f"The column has no more hosts: use --scheme drop, or --drop '{name}'."
                if few
                else f"Use --scheme k-prefix:{min_hosts}."
            )
            raise InputError(
                f"Under {scheme.name}, the smallest group of '{name}' has {smallest} of the {min_hosts} hosts that "
                f"--min-hosts asks for. {remedy}"
            )


def check_target(out: Path, force: bool) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Choose another --out.")
    present = {path.name for path in out.iterdir()} if out.exists() else set()
    if present - set(FILES) or (present and MANIFEST not in present):
        raise InputError(f"{out} holds files that are no part of a release. Choose a new or empty folder.")
    if present and not force:
        raise InputError(f"{out} holds a release already. Choose another --out, or add --force to replace it.")


def train_model(table: Path, scheme: Scheme, folder: Path) -> None:
    """Writes the files that come from Weka. This runs in a worker."""
    from harness.engine.jvm import Model

    flows = Flows.load(table)
    prepared = prepare_all(flows, scheme)
    model = Model.train(Learner(), prepared.columns, np.arange(flows.about.rows))
    assert model.tree

    def shown(attribute: str, value: str) -> str:
        return prepared.schemes[attribute].shown(value) if attribute in prepared.schemes else value

    model.save(folder / MODEL)
    write_arff(folder / HEADER, prepared.columns, np.arange(0))
    (folder / TREE).write_text(model.text, "utf-8")
    (folder / RULES).write_text(fold_rules(model.tree, model.exact_thresholds(), shown), "utf-8")


def describe(
    flows: Flows, prepared: Prepared, scheme: Scheme, result: dict[str, Any], label_pattern: str | None, folder: Path
) -> Manifest:
    """`result` is the cross-validated cell's row of results."""
    kinds = flows.about.kinds | {flows.about.label: "class"}
    quality = {name: value for name, value in result.items() if name in _QUALITY or name.startswith(_QUALITY_TOO)}
    return Manifest(
        [
            Attribute(name, kinds[name], None if c.values is None else list(c.values))
            for name, c in prepared.columns.items()
        ],
        label_pattern,
        scheme.name,
        {name: list(map(str, s.table.prefixes)) for name, s in prepared.schemes.items() if isinstance(s, KPrefix)},
        list(map(str, scheme.exempt.prefixes)) if scheme.keeps_columns else [],
        {name: result[name] for name in _EXPOSURE},
        {name: None if isinstance(value, float) and math.isnan(value) else value for name, value in quality.items()},
        {"iptrunc": harness.__version__, "Weka": weka_version(), "Java": java_version()},
        {name: sha256(folder / name) for name in FILES[1:]},
    )


def allowed_values(manifest: Manifest) -> set[str]:
    """The prefixes and exempt addresses that a release is meant to contain, in each spelling that it uses."""
    schemes = manifest.schemes()
    values = [
        (schemes[column.name], value)
        for column in manifest.columns
        if column.name in schemes
        for value in column.values or ()
    ]
    return {*manifest.exempt, *(text for scheme, value in values for text in (value, scheme.shown(value)))}


def check_no_host(folder: Path, flows: Flows, scheme: Scheme, manifest: Manifest) -> None:
    cells = {host for name in flows.about.addresses for host in flows.columns[name].used()}
    exempt = scheme.spares if scheme.keeps_columns else lambda host, address: False
    hosts = [
        host
        for host in cells
        if ((address := parse_address(host)) or IN_TEXT.fullmatch(host)) and not exempt(host, address)
    ]
    for path in find_hosts(folder, hosts, allowed_values(manifest)):
        suspects = [
            c.name
            for c in manifest.columns
            if c.type != "address" and IN_TEXT.search(" ".join([c.name, *(c.values or ())]))
        ]
        remedy = f"It is in the column '{suspects[0]}'" if suspects else "It may be in a class or a kept column"
        raise InputError(
            f"Nothing was released: {path.name} would contain the address of a training host. {remedy}; "
            "leave that out with --drop, or cut the labels with --label-pattern."
        )


def put_in_place(made: Path, out: Path, force: bool) -> None:
    """The folder appears whole or not at all."""
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    new, old = (out.with_name(f".{uuid4().hex}.{state}") for state in ("partial", "replaced"))
    try:
        new.mkdir()
        for name in FILES:
            shutil.copyfile(made / name, new / name)
        check_target(out, force)
        if out.exists():
            out.rename(old)
        new.rename(out)
    finally:
        shutil.rmtree(new, ignore_errors=True)
        if old.exists() and not out.exists():
            old.rename(out)
        shutil.rmtree(old, ignore_errors=True)
