"""The manifest of a newly trained model."""

import math
from pathlib import Path
from typing import Any

import harness
from harness.analysis.tradeoff import MEASURES, Tradeoff
from harness.engine.java import java_version, weka_version
from harness.experiment.prepare import Prepared
from harness.files import sha256
from harness.flows.choices import ColumnChoices
from harness.flows.table import ColumnKind, FlowTable
from harness.releases.manifest import CHECKSUMMED, Attribute, Manifest
from harness.releases.model import Trained
from harness.results import metrics
from harness.schemes.base import OneValue


def describe_release(
    flows: FlowTable, prepared: Prepared, columns: ColumnChoices, tradeoff: Tradeoff, trained: Trained, folder: Path
) -> Manifest:
    """Make the manifest of the files in `folder`, with the quality that `tradeoff` found for their scheme."""
    scheme, addresses = prepared.scheme, prepared.addresses
    kinds = flows.summary.kinds | {flows.summary.label: ColumnKind.CLASS}
    fitted = {name: address.scheme.narrowed(trained.thresholds[name]) for name, address in addresses.items()}
    return Manifest(
        columns=[
            Attribute(name, kinds[name], None if column.values is None else list(column.values))
            for name, column in prepared.columns.items()
        ],
        label_pattern=columns.label_pattern,
        scheme=scheme.name,
        prefixes={name: fitted[name].learned() for name in addresses if scheme.fitted},
        exempt=[str(prefix) for prefix in scheme.exempt.prefixes] if scheme.keeps_columns else [],
        guarantee=scheme.guarantee,
        merged=[name for name in addresses if isinstance(fitted[name], OneValue)],
        rare=list(flows.rare),
        kept=[name for name, kind in kinds.items() if kind is ColumnKind.NOMINAL and columns.keeps(name)],
        quality=_quality(tradeoff, scheme.name, flows.label.names) | trained.measures,
        unlabelled=columns.labels.unlabelled,
        joined_ports={ports: name for ports, name in flows.joined_ports.items() if ports in prepared.columns},
        versions={"iptrunc": harness.__version__, "Weka": weka_version(), "Java": java_version()},
        checksums={name: sha256(folder / name) for name in CHECKSUMMED},
    )


def _quality(tradeoff: Tradeoff, scheme: str, classes: tuple[str, ...]) -> dict[str, Any]:
    matrix, splits = tradeoff.pooled(scheme), tradeoff.splits
    quality: dict[str, Any] = {
        "test": splits[0].test if tradeoff.by_folds else f"{len(splits)}-split",
        "tested": int(matrix.sum()),
        "correct": int(matrix.trace()),
    }
    for measure in MEASURES:
        quality[measure] = tradeoff.by_scheme[scheme][measure]
        quality[f"majority_{measure}"] = tradeoff.majority(measure)
    by_class = metrics.by_class(matrix, classes)
    return quality | {name: None if math.isnan(share) else share for name, share in by_class.items()}
