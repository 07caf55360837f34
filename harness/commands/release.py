"""`release`: a tree that is safe to hand over."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.commands.common import discreetly, open_runner, own_dataset
from harness.engine.java import Learner
from harness.errors import InputError, WorkerError
from harness.experiment.pools import local_setup
from harness.experiment.resources import Resources, heap_needed
from harness.experiment.results import result_row
from harness.experiment.worker import Worker
from harness.flows.load import Choices
from harness.flows.table import Flows
from harness.privacy.devices import ends_of_flows, few_devices
from harness.privacy.screening import RARE, merge_rare_values
from harness.release import build
from harness.release.gate import check_release
from harness.release.manifest import Manifest
from harness.report.inputs import understood
from harness.schemes.base import Scheme


def release(
    files: Sequence[Path], choices: Choices, scheme: Scheme, folds: int, out: Path, force: bool, resources: Resources
) -> None:
    """Train a tree on `files` under `scheme`, pass it through the gate, and put it into `out`."""
    scheme = scheme.for_release()
    with discreetly() as say:
        build.check_scheme(scheme)
        build.check_target(out, force)
        if resources.cache and resources.cache.resolve().is_relative_to(out.resolve()):
            raise InputError("A release must name no host. Put --cache outside --out.")
        screened = own_dataset(files, [], choices, folds, scheme.guarantee.min_hosts)
        dataset = replace(screened, read=lambda: merge_rare_values(screened.read()), recipe=(screened.recipe, RARE))
        with open_runner(resources, say) as runner:
            study = runner.plan(dataset, [scheme], [Learner()])
            say("\n".join(understood(study.secrets.hide_description(study.about))))
            table = runner.table(dataset)
            flows = Flows.load(table)
            prepared = build.prepare_all(flows, scheme)
            build.check_classes(flows)
            build.check_groups(prepared)

            runner.run([study])
            [cell] = study.cells
            result = result_row(cell, study.outcomes[cell.name], flows.label.names)
            if result["status"] != "done":
                raise WorkerError(f"Nothing was released. {result['cause']}")

            made = runner.scratch / "release"
            made.mkdir()
            with Worker(local_setup(resources, runner.scratch, heap_needed(flows, flows.about.rows))) as worker:
                trained = worker.call(build.train_model, table, scheme, made)
            manifest = build.describe(flows, prepared, result, choices.label_pattern, choices.keep, made)
            manifest.write(made)
            check_release(made, files, study.secrets.hosts, trained.answers, resources, runner.scratch)
            build.put_in_place(made, out, force)
            say(
                "\n".join(
                    ["", *_what_was_released(out, manifest, result), "", *_what_it_reveals(out, flows, scheme, trained)]
                )
            )


def _what_was_released(out: Path, manifest: Manifest, result: dict[str, Any]) -> Iterator[str]:
    yield f"Released in {out}, under {manifest.scheme}. Nodes in the tree: {result['nodes']:,}."
    yield (
        f"Cross-validated accuracy is {result['accuracy']:.2f} % (the majority class: "
        f"{result['majority_accuracy']:.2f} %), and macro recall {result['macro_recall']:.2f} %."
    )
    yield f"Each network that it names stands for {manifest.guarantee}."
    if result["exempt_hosts"]:
        yield f"Exempt hosts, which it names in clear: {result['exempt_hosts']:,}."
    for name in manifest.rare:
        yield f"The rare values of '{name}' are now the one value {RARE}."
    yield "It opens as `predict` opens it, gives the trained tree's answers, and passes the audit with all your hosts."


def _what_it_reveals(out: Path, flows: Flows, scheme: Scheme, trained: build.Trained) -> Iterator[str]:
    """Say what grouping cannot hide. This is for the owner alone, so none of it is in the release."""
    yield "Before you hand it over:"
    yield f"  Rules that rest on the rows of one host: {trained.rules_of_one_host:,} of {trained.rules:,}."
    if devices := few_devices(ends_of_flows(flows, scheme.guarantee.min_hosts)):
        rows = "Every row" if devices.share_of_rows == 1 else f"Nearly every row ({devices.share_of_rows:.1%})"
        which = "one device" if devices.hosts == 1 else f"one of {devices.hosts} devices"
        yield f"  {rows} involves {which}, so the whole tree describes that traffic, whatever the scheme."
    yield f"  `iptrunc audit {out}` lists what it discloses."
