"""Turning the outcomes of experiments into the stored results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import harness
from harness.engine.java import weka_version
from harness.engine.stock import portable_command
from harness.experiment.cells import Cell, Experiment, Outcome, TreeView
from harness.experiment.export import ARFF_FOLDER, stock_arguments
from harness.privacy.guarantee import Guarantee
from harness.privacy.search import mask
from harness.results import metrics
from harness.results.stored import (
    VERIFIED,
    CellDetails,
    Provenance,
    StoredRun,
    Variation,
    results_table,
    tree_file,
)


@dataclass(frozen=True)
class RunSettings:
    """What is stored about a run beside its cells."""

    command: str
    tolerance: float
    guarantee: Guarantee
    placeholders: bool
    not_run: Mapping[str, str] = field(default_factory=dict)
    sweep: Sequence[Variation] = ()


class Recorded(NamedTuple):
    """A finished run, and the files of its trees by their names."""

    run: StoredRun
    trees: dict[str, bytes]

    def files(self) -> dict[str, bytes]:
        """Return all that is stored: `results.csv`, `run.json` and the trees."""
        return self.run.files() | self.trees


def result_row(cell: Cell, outcome: Outcome, classes: Sequence[str]) -> dict[str, Any]:
    """Return the row of `results.csv` for one cell."""
    row: dict[str, Any] = {
        "dataset": cell.input_name,
        "train": cell.split.train,
        "test": cell.split.test,
        "scheme": cell.scheme.name,
        "classifier": cell.learner.name,
        "cell": cell.name,
    }
    if outcome.failure:
        return row | {"status": "failed", "cause": mask(outcome.failure)}
    confusion = metrics.total_matrix(outcome.confusions, len(classes))
    row |= {"status": "done", **outcome.measures, **metrics.detection(confusion)}
    row["majority_accuracy"] = 100 * outcome.majority_correct / row["tested"]
    if "empty_leaves" in row:
        row["nonempty_nodes"] = row["nodes"] - row["empty_leaves"]
    return row | metrics.by_class(confusion, classes)


def record(experiments: Sequence[Experiment], inputs: Mapping[str, Provenance], settings: RunSettings) -> Recorded:
    """Put the outcomes of finished experiments into the form in which they are stored."""
    rows, details, trees = [], {}, {}
    for experiment in experiments:
        classes = list(inputs[experiment.input.name].summary.classes)
        for cell in experiment.cells:
            outcome = experiment.outcomes[cell.name]
            tree = outcome.tree_with_placeholders if settings.placeholders else outcome.tree
            rows.append(result_row(cell, outcome, classes))
            if outcome.stock_check:
                rows[-1]["verified"] = outcome.stock_check == VERIFIED
            details[cell.name] = _details(cell, outcome, tree)
            if tree:
                trees[tree_file(cell.name)] = tree.text
    javas = {outcome.java for experiment in experiments for outcome in experiment.outcomes.values() if outcome.java}
    run = StoredRun(
        command=settings.command,
        results=results_table(rows),
        inputs=dict(inputs),
        cells=details,
        versions={
            "iptrunc": harness.__version__,
            "Weka": weka_version(),
            "Java": ", ".join(sorted(javas)) or "not used",
        },
        tolerance=settings.tolerance,
        min_hosts=settings.guarantee.min_hosts,
        min_addresses=settings.guarantee.min_addresses,
        placeholders=settings.placeholders,
        not_run=dict(settings.not_run),
        sweep=settings.sweep,
    )
    return Recorded(run, trees)


def _details(cell: Cell, outcome: Outcome, tree: TreeView | None) -> CellDetails:
    return CellDetails(
        confusions=outcome.confusions,
        stock_commands=[portable_command(arguments) for arguments in stock_arguments(cell, ARFF_FOLDER)],
        training_seconds=round(outcome.seconds, 2),
        excerpt=tree.excerpt if tree else "",
        outline=tree.outline if tree else (),
        stock_check=outcome.stock_check,
    )
