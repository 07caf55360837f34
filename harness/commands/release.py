"""`release`: a tree that is safe to hand over."""

from collections.abc import Sequence
from pathlib import Path

from harness.commands.common import discreetly, open_runner, own_dataset
from harness.engine.java import Learner
from harness.errors import InputError, WorkerError
from harness.experiment.pools import local_setup
from harness.experiment.resources import Resources, heap_needed
from harness.experiment.results import result_row, without_addresses
from harness.experiment.worker import Worker
from harness.flows.load import Choices
from harness.flows.table import Flows
from harness.release import build
from harness.report.inputs import understood
from harness.schemes.base import Scheme


def release(
    files: Sequence[Path],
    choices: Choices,
    scheme: Scheme,
    folds: int,
    min_hosts: int,
    out: Path,
    force: bool,
    resources: Resources,
) -> None:
    if not scheme.groups:
        raise InputError(
            f"{scheme.name} leaves every host a value of its own. Use --scheme k-prefix:{max(min_hosts, 2)}."
        )
    build.check_target(out, force)
    with discreetly() as say, open_runner(resources, say) as runner:
        dataset = own_dataset(files, [], choices, folds)
        study = runner.plan(dataset, [scheme], [Learner()])
        say("\n".join(understood(without_addresses(study.about))))
        flows = Flows.load(table := runner.table(dataset))
        prepared = build.prepare_all(flows, scheme)
        build.check_groups(prepared, scheme, min_hosts)
        runner.run([study])
        result = result_row(cell := study.cells[0], study.outcomes[cell.name], flows.label.names)
        if result["status"] != "done":
            raise WorkerError(f"Nothing was released. {result['cause']}")
        (made := runner.scratch / "release").mkdir()
        with Worker(local_setup(resources, runner.scratch, heap_needed(flows, flows.about.rows))) as worker:
            worker.call(build.train_model, table, scheme, made)
        manifest = build.describe(flows, prepared, scheme, result, choices.label_pattern, made)
        manifest.write(made)
        build.check_no_host(made, flows, scheme, manifest)
        build.put_in_place(made, out, force)
        group = result["smallest_group"]
        say(
            f"\nReleased in {out}: {result['nodes']:,} nodes under {scheme.name}"
            + (f", with {group:,} or more hosts behind every value" if group else "")
            + f".\nCross-validated accuracy is {result['accuracy']:.2f} % (the majority class: "
            f"{result['majority_accuracy']:.2f} %), and macro recall {result['macro_recall']:.2f} %.\n"
            "A search of all its bytes found no training host's address"
            + (f", but for {result['exempt_hosts']:,} exempt ones." if result["exempt_hosts"] else ".")
        )
