"""Making a release: what is refused beforehand, training the model, and describing it."""

import math
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import harness
from harness.engine.arff import write_arff
from harness.engine.java import Learner, java_version, weka_version
from harness.engine.tree import Node
from harness.errors import InputError
from harness.experiment.prepare import Prepared, prepare
from harness.files import entries_of, locked, refuse_other_output, replace_files, sha256
from harness.flows.table import Array, Column, Flows
from harness.privacy.devices import count_rules_of_one_host, ends_of_flows
from harness.release.manifest import FILES, HEADER, MANIFEST, MODEL, RULES, TREE, Attribute, Manifest
from harness.release.rules import fold_rules
from harness.schemes.base import OneValue, Scheme

_QUALITY = (
    *("test", "tested", "correct", "accuracy", "majority_accuracy", "macro_recall", "majority_macro_recall"),
    *("nodes", "leaves", "empty_leaves", "depth"),
)
ROWS_TO_CHECK = 100_000  # the gate scores this many training rows again, from the files


class Trained(NamedTuple):
    """What the owner and the gate need to know of the released tree."""

    rules: int  # the leaves that training rows reach
    rules_of_one_host: int
    answers: Array  # the tree's class for each of the first training rows


def check_scheme(scheme: Scheme) -> None:
    """Refuse a scheme that does not say that it may be released."""
    if not scheme.releasable:
        raise InputError(
            f"{scheme.name} cannot be released, because each value must stand for {scheme.guarantee}. "
            f"Use --scheme k-prefix:{max(scheme.guarantee.min_hosts, 2)}."
        )


def check_target(out: Path, force: bool) -> None:
    """Refuse an output folder that holds anything but a release, or a release that is not to be replaced."""
    refuse_other_output(out, "release")
    present = entries_of(out)
    if present - set(FILES) or (present and MANIFEST not in present):
        raise InputError(f"{out} holds files that are no part of a release. Choose a new or empty folder.")
    if present and not force:
        raise InputError(f"{out} holds a release already. Choose another --out, or add --force to replace it.")


def prepare_all(flows: Flows, scheme: Scheme) -> Prepared:
    """Prepare all rows as training rows."""
    return prepare(flows, scheme, np.arange(flows.about.rows), whole_file=False)


def check_groups(prepared: Prepared) -> None:
    """Refuse a scheme whose values, on this table, hide too few hosts or use too much of their addresses."""
    scheme, guarantee = prepared.scheme, prepared.scheme.guarantee
    remedy = f"Use --scheme k-prefix:{max(guarantee.min_hosts, 2)}."
    for name, address in prepared.addresses.items():
        exposure = address.exposure()
        smallest = min(exposure.group_sizes, default=guarantee.min_hosts)
        if smallest < guarantee.min_hosts:
            raise InputError(
                f"Under {scheme.name}, the smallest group of '{name}' has {smallest} of the {guarantee.min_hosts} "
                f"hosts that --min-hosts asks for. {remedy}"
            )
        if exposure.splits_a_block:
            raise InputError(
                f"Under {scheme.name}, '{name}' tells hosts apart within {guarantee.min_addresses:,} addresses, "
                f"which --min-addresses forbids. {remedy}"
            )


def check_classes(flows: Flows) -> None:
    """Refuse classes that are names of hosts, for a release cannot hide its classes."""
    if flows.about.label in flows.rare:
        raise InputError(
            f"Nothing was released: each host has a class of its own in '{flows.about.label}', so the classes name "
            "the hosts. Choose another --label, or group the classes with --label-pattern."
        )


def train_model(table: Path, scheme: Scheme, folder: Path) -> Trained:
    """Train on all rows, and write the files that come from Weka into `folder`. This runs in a worker."""
    from harness.engine.jvm import Model

    flows = Flows.load(table)
    prepared, rows = prepare_all(flows, scheme), np.arange(flows.about.rows)
    model = Model.train(Learner(), prepared.columns, rows)
    assert model.tree
    thresholds = model.exact_thresholds()

    model.save(folder / MODEL)
    write_arff(folder / HEADER, prepared.columns, rows[:0])
    (folder / TREE).write_text(model.text, "utf-8")
    (folder / RULES).write_text(fold_rules(model.tree, thresholds, prepared.shown), "utf-8")

    rules = list(_rows_of_leaves(model.tree, thresholds, prepared.columns, rows))
    of_one_host = count_rules_of_one_host(rules, ends_of_flows(flows, scheme.guarantee.min_hosts))
    return Trained(len(rules), of_one_host, model.predict(prepared.columns, rows[:ROWS_TO_CHECK])[0])


def _rows_of_leaves(
    root: Node, thresholds: Sequence[float], columns: dict[str, Column], rows: Array
) -> Iterator[Array]:
    """Yield the training rows of each leaf that has any. A row that lacks a tested value belongs to no single leaf."""
    numeric = [split for split, _ in root.splits() if columns[split.attribute].values is None]
    threshold_of = dict(zip(numeric, thresholds, strict=True))
    waiting = [(root, rows)]
    while waiting:
        node, here = waiting.pop()
        if not node.children:
            yield here
            continue
        cells = columns[node.attribute].data[here]
        if node in threshold_of:
            cells = np.where(np.isnan(cells), -1, cells.astype(np.float64) > threshold_of[node])
        order = np.argsort(cells, kind="stable")
        branches, starts = np.unique(cells[order], return_index=True)
        for branch, reaching in zip(branches.tolist(), np.split(here[order], starts[1:]), strict=True):
            if branch >= 0:
                waiting.append((node.children[branch], reaching))


def describe(
    flows: Flows,
    prepared: Prepared,
    result: dict[str, Any],
    label_pattern: str | None,
    kept: Collection[str],
    folder: Path,
) -> Manifest:
    """Make the manifest of the files in `folder`. `result` is the cross-validated cell's row of results."""
    scheme, kinds = prepared.scheme, flows.about.kinds | {flows.about.label: "class"}
    quality = {
        name: None if isinstance(value, float) and math.isnan(value) else value
        for name, value in result.items()
        if name in _QUALITY or name.startswith(("recall:", "precision:"))
    }
    learned = {name: address.scheme.learned() for name, address in prepared.addresses.items()}
    wanted = {" ".join(name.split()).casefold() for name in kept}
    return Manifest(
        columns=[
            Attribute(name, kinds[name], None if column.values is None else list(column.values))
            for name, column in prepared.columns.items()
        ],
        label_pattern=label_pattern,
        scheme=scheme.name,
        prefixes=learned if scheme.fitted else {},
        exempt=[str(prefix) for prefix in scheme.exempt.prefixes] if scheme.keeps_columns else [],
        guarantee=scheme.guarantee,
        merged=[name for name, address in prepared.addresses.items() if isinstance(address.scheme, OneValue)],
        rare=list(flows.rare),
        kept=[name for name, kind in kinds.items() if kind == "nominal" and name.casefold() in wanted],
        quality=quality,
        versions={"iptrunc": harness.__version__, "Weka": weka_version(), "Java": java_version()},
        checksums={name: sha256(folder / name) for name in FILES if name != MANIFEST},
    )


def put_in_place(made: Path, out: Path, force: bool) -> None:
    """Move the files of a finished release into `out`."""
    with locked(out, leave_no_trace=True):
        check_target(out, force)
        # Written anew, as the worker's files are private and a release is to be read by others.
        replace_files(out, {name: (made / name).read_bytes() for name in FILES})
