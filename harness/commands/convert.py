"""`convert`: one cell of a dataset as ARFF files, for stock Weka."""

import shlex
from pathlib import Path

from harness.commands.common import open_runner, recipe_dataset
from harness.datasets.recipe import Recipe, Settings
from harness.engine.java import Learner, stock_command
from harness.errors import InputError
from harness.experiment.cells import splits
from harness.experiment.export import export, stock_arguments
from harness.experiment.resources import Resources
from harness.files import refuse_other_output
from harness.schemes.base import Scheme
from harness.terminal import say


def convert(
    recipe: Recipe,
    settings: Settings,
    data: Path,
    scheme: Scheme,
    train: str | None,
    learner: Learner,
    out: Path,
    cache: Path | None,
) -> None:
    if not (dataset := recipe_dataset(recipe, settings, data)):
        raise InputError(f"{data / recipe.name} holds no data. {recipe.how_to_get}")
    choices = [split.train for split in splits(recipe.weeks, dataset.folds)]
    if (train := train or choices[0]) not in choices:
        raise InputError(f"{recipe.name} has no training set '{train}'. Choose --train from: {', '.join(choices)}.")
    refuse_other_output(out, "convert")
    with open_runner(Resources(cache)) as runner:
        cell = next(cell for cell in runner.plan(dataset, [scheme], [learner]).cells if cell.split.train == train)
        export(runner, runner.table(dataset), cell, out)
    commands = [shlex.join(stock_command(arguments)) for arguments in stock_arguments(cell, out)]
    say(f"Wrote {cell} into {out}. Stock Weka gives the same numbers{', summed,' * (len(commands) > 1)} with:")
    say("\n".join(commands))
