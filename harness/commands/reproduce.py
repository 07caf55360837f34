"""`reproduce`: the paper's study on whichever of its datasets are present."""

import io
import shlex
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from harness import defaults
from harness.analysis.verdicts import all_exact, compare
from harness.commands.output import check_report_folder, warm_up_drawing, write_report
from harness.datasets.assumptions import all_settings, changed_settings
from harness.datasets.catalogue import DEMO, DatasetChoices, find_recipe, real_recipes
from harness.datasets.reader import incomparable
from harness.engine.learner import Learner
from harness.execution.resources import Resources
from harness.experiment.cells import Experiment, Input
from harness.experiment.inputs import dataset_input
from harness.experiment.record import RunSettings, record
from harness.experiment.runner import open_runner
from harness.experiment.sweep import sweep
from harness.experiment.verify import verify
from harness.experiment.whole_files import write_whole_files
from harness.outputs import refuse_other_output
from harness.report.paper_comparison import comparison_rows
from harness.report.spreadsheets import as_csv
from harness.results.stored import VERIFIED, Provenance, StoredRun, Variation
from harness.schemes.catalogue import SchemeChoices
from harness.terminal import Say

_VERIFY_IS_SLOW = (
    "--verify repeats every cell in stock Weka, without our shortcuts, which may be slow: darpa98 takes about half an "
    "hour on two cores, and the paper's larger datasets take hours. If you stop it, the next run goes on from there."
)


@dataclass(frozen=True)
class Checks:
    """What `reproduce` does beyond the paper's tables, and how it judges."""

    tolerance: float
    strict: bool = False
    verify: bool = False
    sweep: bool = False


def reproduce(
    datasets: DatasetChoices,
    choices: SchemeChoices,
    checks: Checks,
    out: Path | None,
    arff: Path | None,
    resources: Resources,
    say: Say,
) -> tuple[StoredRun, bool]:
    """Run the datasets, write any report and ARFF files, and return the run and whether it passed all checks."""
    # The folders are checked before the training, so that none is wasted.
    if out:
        check_report_folder(out, "reproduce")
    if arff and not (out and arff.resolve() == out.resolve()):
        refuse_other_output(arff, "convert", option="--arff")
    schemes, selected = choices.schemes(), _select(datasets, say)
    if checks.verify:
        say(_VERIFY_IS_SLOW)
    with open_runner(resources, say) as runner:
        experiments = []
        for source in filter(None, selected.values()):
            say(f"Reading {source.name}")
            experiments.append(runner.plan(source, schemes, [Learner()]))
        if arff:
            write_whole_files(runner, experiments, schemes, arff, say)
        runner.meanwhile = warm_up_drawing
        runner.run(experiments)
        if checks.verify:
            verify(runner, experiments, say)
        variations: list[Variation] = []
        if checks.sweep:
            for recipe in (find_recipe(experiment.input.name) for experiment in experiments):
                variations += sweep(runner, recipe, datasets.settings(recipe), datasets.folder, schemes, say)

        inputs = {experiment.input.name: _provenance(experiment, datasets, choices) for experiment in experiments}
        settings = RunSettings("reproduce", checks.tolerance, choices.guarantee, False, _not_run(selected), variations)
        stored = record(experiments, inputs, settings).files()
        if out:
            write_report(stored, out, "reproduce", runner.cache, say)

    run = StoredRun.parse(stored)
    if checks.strict and not all_exact(compare(run), list(selected)):
        say("\n--strict: not every published number of the selected datasets is exact, or none was compared.")
        return run, False
    outcomes = [outcome for experiment in experiments for outcome in experiment.outcomes.values()]
    all_well = all(not outcome.failure and outcome.stock_check in ("", VERIFIED) for outcome in outcomes)
    return run, all_well


def comparison_table(run: StoredRun) -> pd.DataFrame:
    """Return the table of `comparison.csv`."""
    return pd.read_csv(io.BytesIO(as_csv(comparison_rows(compare(run)))), dtype={"train": str})


def _select(datasets: DatasetChoices, say: Say) -> dict[str, Input | None]:
    """Return the input of each selected dataset, or None where its files are absent."""
    selected = {
        recipe.name: dataset_input(recipe, datasets.settings(recipe), datasets.folder) for recipe in datasets.recipes()
    }
    if not datasets.only and not any(selected.values()):
        say(f"There is no dataset in {datasets.folder}, so the pipeline runs on generated traffic.")
        selected[DEMO] = dataset_input(find_recipe(DEMO), datasets.settings(find_recipe(DEMO)), datasets.folder)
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
        settings={key: [value, all_settings(recipe)[key].meaning] for key, value in datasets.settings(recipe).items()},
        incomparable=reason,
    )


def _convert_command(name: str, datasets: DatasetChoices, schemes: SchemeChoices) -> str:
    """Return the `convert` command with this run's options, and with gaps for a cell's scheme and training set."""
    recipe, folder = find_recipe(name), datasets.folder
    options = [f"--set={assignment}" for assignment in changed_settings(recipe, datasets.settings(recipe))]
    # A folder outside the working one exists only on this machine. Without the option, the default serves.
    if recipe.files and folder != defaults.DATA and not folder.is_absolute() and ".." not in folder.parts:
        options.append(f"--data={folder}")
    options += schemes.portable_options()
    return f"iptrunc convert {name} --scheme {{scheme}} --train {{train}} {shlex.join(options)}".strip()
