"""`reproduce`: the paper's study on whichever of its datasets are present."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from harness.analysis.verdicts import all_exact, compare
from harness.commands.common import check_report_folder, open_runner, recipe_dataset, write_report
from harness.datasets.catalogue import REAL, RECIPES
from harness.datasets.reader import incomparable
from harness.datasets.recipe import Recipe, Settings
from harness.engine.java import Learner
from harness.experiment.resources import Resources
from harness.experiment.results import Run, Source, store
from harness.experiment.runner import Study
from harness.privacy.guarantee import Guarantee
from harness.schemes.base import Scheme
from harness.terminal import say


def reproduce(
    data: Path,
    only: Sequence[Recipe],
    settings: Mapping[str, Settings],
    schemes: Sequence[Scheme],
    scheme_options: Sequence[str],
    out: Path,
    resources: Resources,
    strict: bool,
    tolerance: float,
    guarantee: Guarantee,
) -> int:
    check_report_folder(out, "reproduce")
    selected = {recipe.name: recipe_dataset(recipe, settings[recipe.name], data) for recipe in only or REAL}
    if not only and not any(selected.values()):
        say(f"There is no dataset in {data}, so the pipeline runs on generated traffic.")
        selected["generated-demo"] = recipe_dataset(RECIPES["generated-demo"], {}, data)
    not_run = {
        recipe.name: recipe.how_to_get if recipe.name in selected else "--only left it out."
        for recipe in REAL
        if not selected.get(recipe.name) and (recipe.role == "paper" or recipe.name in selected)
    }
    with open_runner(resources) as runner:
        studies, sources = [], {}
        for dataset in filter(None, selected.values()):
            say(f"Reading {dataset.name}")
            studies.append(study := runner.plan(dataset, schemes, [Learner()]))
            sources[dataset.name] = _source(study, settings[dataset.name], data, scheme_options)
        runner.run(studies)
        stored = store(
            studies, sources, True, command="reproduce", tolerance=tolerance, not_run=not_run, **asdict(guarantee)
        )
        write_report(stored, out, "reproduce", runner.cache, say)
    if strict and not all_exact(compare(Run.parse(stored)), list(selected)):
        say("\n--strict: not every published number of the selected datasets is exact, or none was compared.")
        return 1
    return int(any(outcome.failure for study in studies for outcome in study.outcomes.values()))


def _source(study: Study, settings: Settings, data: Path, scheme_options: Sequence[str]) -> Source:
    recipe = RECIPES[study.dataset.name]
    changed = [
        f"--set={recipe.name}.{key}={value}"
        for key, value in settings.items()
        if value != recipe.settings[key].choices[0]
    ]
    options = shlex.join([*(["--data", str(data)] if recipe.files else []), *changed, *scheme_options])
    reason = incomparable(recipe, study.about)
    return Source(
        recipe.title + " (not the full data)" * bool(reason),
        recipe.role,
        study.about,
        {
            path.relative_to(data).as_posix(): checksum
            for path, checksum in zip(study.dataset.paths, study.checksums, strict=True)
        },
        f"iptrunc convert {recipe.name} --scheme {{scheme}} --train {{train}} {options}".strip(),
        {key: [value, recipe.settings[key].meaning] for key, value in settings.items()},
        reason,
    )
