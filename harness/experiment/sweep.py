"""Exploring the assumptions: a dataset's cheapest split, run again with one setting changed at a time."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.datasets.assumptions import all_settings
from harness.datasets.recipe import Recipe, Settings
from harness.engine.learner import Learner
from harness.errors import InputError
from harness.experiment.inputs import dataset_input
from harness.experiment.record import result_row
from harness.experiment.runner import Runner
from harness.results.splits import CrossValidation, RollingSplit, Split
from harness.results.stored import Variation
from harness.schemes.base import Scheme
from harness.terminal import Say

_MEASURES = ("train", "test", "scheme", "accuracy", "nodes", "lone_hosts")


def sweep(
    runner: Runner, recipe: Recipe, settings: Settings, data: Path, schemes: Sequence[Scheme], say: Say
) -> Iterator[Variation]:
    """Yield the result of each other choice of each setting, with all else as in `settings`.

    Every scheme is run, because the paper's claims set the truncated trees against the original one.
    """
    for key, setting in all_settings(recipe).items():
        if key == "seed" and recipe.weeks > 1:
            continue  # it does nothing to a rolling split
        for value in setting.choices:
            if value != settings[key]:
                say(f"Exploring {recipe.name}.{key}={value}")
                try:
                    cells, cause = _run_cheapest_split(runner, recipe, {**settings, key: value}, data, schemes)
                except InputError as error:  # a choice may need files that are absent
                    cells, cause = [], str(error).replace(str(data), "data")
                yield Variation(recipe.name, key, value, cells, cause)


def _is_cheapest(split: Split, recipe: Recipe) -> bool:
    """Tell whether a split trains on the first week alone, or is all that the dataset has."""
    if recipe.weeks == 1:
        return isinstance(split, CrossValidation)
    return isinstance(split, RollingSplit) and split.last_trained == 1


def _run_cheapest_split(
    runner: Runner, recipe: Recipe, settings: Settings, data: Path, schemes: Sequence[Scheme]
) -> tuple[list[dict[str, object]], str]:
    """Return the measures of the cells that finished, and the cause if any failed."""
    source = dataset_input(recipe, settings, data)
    assert source  # the dataset has just been run
    try:
        experiment = runner.plan(source, schemes, [Learner()])
        experiment.cells = [cell for cell in experiment.cells if _is_cheapest(cell.split, recipe)]
        runner.run([experiment])
    finally:
        runner.forget(source)
    classes = list(experiment.summary.classes)
    rows = [result_row(cell, experiment.outcomes[cell.name], classes) for cell in experiment.cells]
    finished = [{name: row[name] for name in _MEASURES} for row in rows if row["status"] == "done"]
    return finished, next((row["cause"] for row in rows if row["status"] != "done"), "")
