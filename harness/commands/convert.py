"""`convert`: cells of a dataset as ARFF files, for stock Weka."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from harness.datasets.catalogue import DatasetChoices
from harness.engine.learner import Learner
from harness.engine.stock import stock_command
from harness.errors import InputError
from harness.execution.resources import Resources
from harness.experiment.export import export, stock_arguments
from harness.experiment.inputs import dataset_input
from harness.experiment.runner import open_runner
from harness.outputs import refuse_other_output
from harness.results.splits import all_splits
from harness.schemes.catalogue import SchemeChoices
from harness.terminal import say


def convert(
    datasets: DatasetChoices,
    schemes: SchemeChoices,
    trains: Sequence[str],
    classifier: str,
    out: Path,
    resources: Resources,
) -> None:
    """Write the files of each scheme on each named training set, by default the first, and print Weka's commands."""
    [recipe], learner = datasets.recipes(), Learner.parse(classifier)
    refuse_other_output(out, "convert")
    source = dataset_input(recipe, datasets.settings(recipe), datasets.folder)
    if source is None:
        raise InputError(f"{datasets.folder / recipe.name} holds no data. {recipe.how_to_get}")
    training_sets = [split.train for split in all_splits(recipe.weeks, source.cross_validation)]
    trains = trains or training_sets[:1]
    for train in trains:
        if train not in training_sets:
            raise InputError(f"{recipe.name} has no training set '{train}'. Choose from: {', '.join(training_sets)}.")

    with open_runner(resources) as runner:
        for cell in runner.plan(source, schemes.schemes(), [learner]).cells:
            if cell.split.train in trains:
                export(runner, source, cell, out)
                commands = [shlex.join(stock_command(arguments)) for arguments in stock_arguments(cell, out)]
                numbers = "the same numbers, summed," if len(commands) > 1 else "the same numbers"
                say("\n".join([f"Wrote {cell} into {out}. Stock Weka gives {numbers} with:", *commands]))
