"""Making a release, from the logs to the folder that is handed over."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import harness
from harness.engine.java import java_version, weka_version
from harness.engine.learner import Learner
from harness.errors import WorkerError
from harness.execution.pools import single_worker
from harness.experiment.cells import Input
from harness.experiment.estimates import heap_needed
from harness.experiment.inputs import Evaluation, own_input
from harness.experiment.prepare import Prepared
from harness.experiment.record import result_row
from harness.experiment.runner import Runner
from harness.files import locked, replace_files, sha256
from harness.flows.choices import ColumnChoices
from harness.flows.table import ColumnKind, FlowTable
from harness.privacy.devices import Devices, ends_of_flows, few_devices
from harness.privacy.rare import merge_rare_values
from harness.release import refusals
from harness.release.gate import check_release
from harness.release.manifest import CHECKSUMMED, FILES, Attribute, Manifest
from harness.release.model import Trained, prepare_all, train_model
from harness.report.inputs import deciding_columns, understood
from harness.schemes.base import OneValue, Scheme
from harness.terminal import Say

_QUALITY = (
    *("test", "tested", "correct", "accuracy", "majority_accuracy", "macro_recall", "majority_macro_recall"),
    *("nodes", "leaves", "empty_leaves", "depth"),
)


@dataclass(frozen=True)
class Made:
    """A release that has passed the gate but still lies in the cache, and what only its owner is told."""

    folder: Path
    manifest: Manifest
    trained: Trained
    exempt_hosts: int
    devices: Devices | None

    def put_in_place(self, out: Path, force: bool) -> None:
        """Copy the release into `out`."""
        with locked(out, leave_no_trace=True):
            refusals.check_target(out, force)  # again, for the training may have taken hours
            # Written anew, as the worker's files are private and a release is to be read by others.
            replace_files(out, {name: (self.folder / name).read_bytes() for name in FILES})


def make_release(
    runner: Runner, logs: Sequence[Path], columns: ColumnChoices, scheme: Scheme, folds: int, say: Say
) -> Made:
    """Cross-validate, train on all rows, and pass the result through the gate."""
    min_hosts = scheme.guarantee.min_hosts
    source = _with_rare_values_merged(own_input(logs, columns, Evaluation(folds), min_hosts))
    experiment = runner.plan(source, [scheme], [Learner()])
    summary = experiment.secrets.hide_summary(experiment.summary)
    say("\n".join([*understood(summary), *deciding_columns(summary)]))
    table = runner.table(source)
    flows = FlowTable.load(table)
    prepared = prepare_all(flows, scheme)
    refusals.check_classes(flows)
    refusals.check_groups(prepared)

    runner.run([experiment])
    [cell] = experiment.cells
    result = result_row(cell, experiment.outcomes[cell.name], flows.label.names)
    if experiment.failed:
        raise WorkerError(f"Nothing was released. {result['cause']}")

    folder = runner.scratch / "release"
    folder.mkdir()
    with single_worker(runner.resources, runner.scratch, heap_needed(flows, flows.summary.rows)) as worker:
        trained = worker.call(train_model, table, scheme, folder)
    manifest = _describe(flows, prepared, columns, result, folder)
    manifest.write(folder)
    check_release(
        folder, source.paths, columns.files, experiment.secrets.hosts, trained.answers, runner.resources, runner.scratch
    )
    return Made(folder, manifest, trained, result["exempt_hosts"], few_devices(ends_of_flows(flows, min_hosts)))


def _with_rare_values_merged(source: Input) -> Input:
    return replace(source, read=lambda: merge_rare_values(source.read()), how_read=(source.how_read, "rare merged"))


def _describe(
    flows: FlowTable, prepared: Prepared, columns: ColumnChoices, result: dict[str, Any], folder: Path
) -> Manifest:
    """Make the manifest of the files in `folder`. `result` is the cross-validated cell's row of results."""
    scheme, addresses = prepared.scheme, prepared.addresses
    kinds = flows.summary.kinds | {flows.summary.label: ColumnKind.CLASS}
    quality = {
        name: None if isinstance(value, float) and math.isnan(value) else value
        for name, value in result.items()
        if name in _QUALITY or name.startswith(("recall:", "precision:"))
    }
    return Manifest(
        columns=[
            Attribute(name, kinds[name], None if column.values is None else list(column.values))
            for name, column in prepared.columns.items()
        ],
        label_pattern=columns.label_pattern,
        scheme=scheme.name,
        prefixes={name: address.scheme.learned() for name, address in addresses.items() if scheme.fitted},
        exempt=[str(prefix) for prefix in scheme.exempt.prefixes] if scheme.keeps_columns else [],
        guarantee=scheme.guarantee,
        merged=[name for name, address in addresses.items() if isinstance(address.scheme, OneValue)],
        rare=list(flows.rare),
        kept=[name for name, kind in kinds.items() if kind is ColumnKind.NOMINAL and columns.keeps(name)],
        quality=quality,
        versions={"iptrunc": harness.__version__, "Weka": weka_version(), "Java": java_version()},
        checksums={name: sha256(folder / name) for name in CHECKSUMMED},
    )
