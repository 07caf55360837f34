"""`reproduce`: the paper's study on whichever of its datasets are present."""

import shlex
from pathlib import Path

from harness import defaults
from harness.analysis.verdicts import all_exact, compare
from harness.commands.output import check_report_folder, write_report
from harness.datasets.catalogue import DEMO, DatasetChoices, find_recipe, real_recipes
from harness.datasets.reader import incomparable
from harness.engine.learner import Learner
from harness.execution.resources import Resources
from harness.experiment.cells import Experiment, Input
from harness.experiment.inputs import dataset_input
from harness.experiment.record import RunSettings, record
from harness.experiment.runner import open_runner
from harness.results.stored import Provenance, StoredRun
from harness.schemes.catalogue import SchemeChoices
from harness.terminal import say


def reproduce(
    datasets: DatasetChoices, schemes: SchemeChoices, tolerance: float, strict: bool, out: Path, resources: Resources
) -> int:
    """Run the datasets, write the report, and return the exit status."""
    check_report_folder(out, "reproduce")  # before the training, so that none is wasted
    chosen_schemes = schemes.schemes()
    selected = _select(datasets)
    with open_runner(resources) as runner:
        experiments = []
        for source in filter(None, selected.values()):
            say(f"Reading {source.name}")
            experiments.append(runner.plan(source, chosen_schemes, [Learner()]))
        runner.run(experiments)
        inputs = {experiment.input.name: _provenance(experiment, datasets, schemes) for experiment in experiments}
        settings = RunSettings(
            "reproduce", tolerance, schemes.guarantee, placeholders=False, not_run=_not_run(selected)
        )
        stored = record(experiments, inputs, settings)
        write_report(stored, out, "reproduce", runner.cache, say)
    if strict and not all_exact(compare(StoredRun.parse(stored)), list(selected)):
        say("\n--strict: not every published number of the selected datasets is exact, or none was compared.")
        return 1
    return 1 if any(experiment.failed for experiment in experiments) else 0


def _select(datasets: DatasetChoices) -> dict[str, Input | None]:
    """Return the input of each selected dataset, or None where its files are absent."""
    selected = {
        recipe.name: dataset_input(recipe, datasets.settings(recipe), datasets.folder) for recipe in datasets.recipes()
    }
    if not datasets.only and not any(selected.values()):
        say(f"There is no dataset in {datasets.folder}, so the pipeline runs on generated traffic.")
        selected[DEMO] = dataset_input(find_recipe(DEMO), {}, datasets.folder)
    return selected


def _not_run(selected: dict[str, Input | None]) -> dict[str, str]:
    """Say why a dataset does not run, for those that were selected and for the paper's own."""
    reasons = {}
    for recipe in real_recipes():
        if recipe.name in selected and selected[recipe.name] is None:
            reasons[recipe.name] = recipe.how_to_get
        elif recipe.name not in selected and recipe.role == "paper":
            reasons[recipe.name] = "--only left it out."
    return reasons


def _provenance(experiment: Experiment, datasets: DatasetChoices, schemes: SchemeChoices) -> Provenance:
    recipe = find_recipe(experiment.input.name)
    files = [path.relative_to(datasets.folder).as_posix() for path in experiment.input.paths]
    reason = incomparable(recipe, experiment.summary)
    return Provenance(
        title=f"{recipe.title} (not the full data)" if reason else recipe.title,
        role=recipe.role,
        summary=experiment.summary,
        checksums=dict(zip(files, experiment.checksums, strict=True)),
        how_to_convert=_convert_command(recipe.name, datasets, schemes),
        settings={key: [value, recipe.settings[key].meaning] for key, value in datasets.settings(recipe).items()},
        incomparable=reason,
    )


def _convert_command(name: str, datasets: DatasetChoices, schemes: SchemeChoices) -> str:
    """Return the `convert` command with this run's options, and with gaps for a cell's scheme and training set."""
    recipe = find_recipe(name)
    options = ["--data", str(datasets.folder)] if recipe.files else []
    for key, value in datasets.settings(recipe).items():
        if value != recipe.settings[key].choices[0]:
            options.append(f"--set={name}.{key}={value}")
    if schemes.exempt:
        options.append(f"--exempt={schemes.exempt}")
    if schemes.key_file:
        options.append(f"--key-file={schemes.key_file}")
    if schemes.guarantee.min_addresses != defaults.MIN_ADDRESSES:
        options.append(f"--min-addresses={schemes.guarantee.min_addresses}")
    return f"iptrunc convert {name} --scheme {{scheme}} --train {{train}} {shlex.join(options)}".strip()
