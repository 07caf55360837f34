"""Making a release, from the logs to the folder that is handed over."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from harness.analysis.recommendation import Recommendation
from harness.analysis.tradeoff import all_tradeoffs
from harness.engine.learner import Learner
from harness.errors import WorkerError
from harness.execution.pools import single_worker
from harness.experiment.cells import Cell, Declaration, Experiment, Input
from harness.experiment.estimates import heap_needed
from harness.experiment.inputs import Evaluation, own_input
from harness.experiment.prepare import Prepared, prepare
from harness.experiment.record import RunSettings, record
from harness.experiment.runner import Runner
from harness.experiment.training import Training, run_training
from harness.files import locked, replace_files
from harness.flows.choices import ColumnChoices
from harness.flows.table import FlowTable
from harness.privacy.devices import Devices, ends_of_flows, few_devices
from harness.privacy.guarantee import Guarantee
from harness.privacy.rare import merge_rare_values
from harness.releases import refusals
from harness.releases.description import describe_release
from harness.releases.gate import check_release
from harness.releases.manifest import FILES, Manifest
from harness.releases.model import Trained, keep_model
from harness.releases.site import Site
from harness.report.inputs import deciding_columns, hosts_at_home, understood
from harness.results.splits import CrossValidation, RollingSplit
from harness.results.stored import Provenance
from harness.schemes.base import Scheme
from harness.schemes.scope import Scope
from harness.terminal import Say

_ALL_ROWS = CrossValidation(folds=2)  # without a fold, any cross-validation trains on all rows


@dataclass(frozen=True)
class ReleaseDesign:
    """What a release is chosen from, and by which rule."""

    schemes: Sequence[Scheme]  # one, or several to choose from
    learner: Learner
    tolerance: float
    home: Sequence[str] = ()

    @property
    def guarantee(self) -> Guarantee:
        """The guarantee, which all the schemes share."""
        return self.schemes[0].guarantee


@dataclass(frozen=True)
class Made:
    """A release that has passed the gate but still lies in the cache, and what only its owner is told."""

    folder: Path
    manifest: Manifest
    recommendation: Recommendation
    trained: Trained
    prepared: Prepared
    devices: Devices | None

    @property
    def names_networks(self) -> bool:
        """Whether the release names any network, or any boundary of a range."""
        addresses = self.prepared.addresses
        return any(address.disclosed(self.trained.thresholds[name]) for name, address in addresses.items())

    def put_in_place(self, out: Path, force: bool) -> None:
        """Copy the release into `out`."""
        with locked(out, leave_no_trace=True):
            refusals.check_target(out, force)  # again, for the training may have taken hours
            # Written anew, as the worker's files are private and a release is to be read by others.
            replace_files(out, {name: (self.folder / name).read_bytes() for name in FILES})


def make_release(
    runner: Runner,
    logs: Sequence[Path],
    columns: ColumnChoices,
    evaluation: Evaluation,
    design: ReleaseDesign,
    say: Say,
) -> Made:
    """Evaluate the schemes, take the tree of the recommended one, and pass it through the gate."""
    min_hosts = design.guarantee.min_hosts
    source = _with_rare_values_merged(own_input(logs, columns, evaluation, min_hosts))
    experiment = runner.plan(source, design.schemes, [design.learner])
    summary = experiment.secrets.hide_summary(experiment.summary)
    say(
        "\n".join(
            [*understood(summary), *deciding_columns(summary), *hosts_at_home(design.schemes, experiment.secrets.hosts)]
        )
    )
    flows = FlowTable.load(runner.table(source))
    refusals.check_classes(flows)

    # Test files are only tested on. Otherwise the released tree learns from all rows.
    released_split = RollingSplit(1, 2) if evaluation.test else source.cross_validation or _ALL_ROWS
    train, _ = released_split.rows(flows)
    all_prepared = [prepare(flows, scheme, train, Declaration()) for scheme in design.schemes]
    prepared = {each.scheme.name: each for each in refusals.those_that_hide(all_prepared)}
    experiment.cells = [cell for cell in experiment.cells if cell.scheme.name in prepared]
    for cell in experiment.cells:
        if cell.split == released_split:
            experiment.keepers[cell.name] = partial(keep_model, _folder(runner, cell))
    runner.run([experiment])

    recommendation = _recommend(experiment, design, Provenance("Your traffic", "own", summary, {}, ""))
    winner = refusals.require_winner(recommendation)
    cell = next(replace(cell, split=released_split) for cell in experiment.cells if cell.scheme.name == winner)
    folder = _folder(runner, cell)
    if not folder.exists():  # the cell came from the cache, or no split has all rows
        _train(runner, source, cell)
    trained = Trained.load(folder)
    refusals.check_tree(trained)

    manifest = describe_release(flows, prepared[winner], columns, recommendation.tradeoff, trained, folder)
    manifest = replace(manifest, options=list(design.learner.options), own_home=_has_own_home(cell.scheme))
    manifest.write(folder)
    site = Site(columns.files, design.home if manifest.own_home else ())
    all_labelled = bool(columns.labels.file or columns.labels.unlabelled)
    check_release(
        folder,
        source.paths,
        site,
        experiment.secrets.hosts,
        trained.answers,
        runner.resources,
        runner.scratch,
        all_labelled,
    )
    devices = few_devices([end[train] for end in ends_of_flows(flows, min_hosts)])
    return Made(folder, manifest, recommendation, trained, prepared[winner], devices)


def _with_rare_values_merged(source: Input) -> Input:
    return replace(source, read=lambda: merge_rare_values(source.read()), how_read=(source.how_read, "rare merged"))


def _has_own_home(scheme: Scheme) -> bool:
    return isinstance(scheme, Scope) and not scheme.has_default_home


def _folder(runner: Runner, cell: Cell) -> Path:
    return runner.scratch / f"release-{cell.name}"


def _recommend(experiment: Experiment, design: ReleaseDesign, provenance: Provenance) -> Recommendation:
    settings = RunSettings("study", design.tolerance, design.guarantee, placeholders=True)
    run = record([experiment], {experiment.input.name: provenance}, settings).run
    if experiment.failed:
        raise WorkerError(f"Nothing was released. {run.results['cause'].dropna().iloc[0]}")
    [tradeoff] = all_tradeoffs(run)
    return Recommendation(tradeoff)


def _train(runner: Runner, source: Input, cell: Cell) -> None:
    table = runner.table(source)
    keeper = partial(keep_model, _folder(runner, cell))
    training = Training(table, cell.split, None, (cell.scheme,), cell.learner, Declaration(), keeper)
    flows = FlowTable.load(table)
    with single_worker(runner.resources, runner.scratch, heap_needed(flows, flows.summary.rows)) as worker:
        worker.call(run_training, training)
