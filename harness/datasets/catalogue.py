"""The registry of all recipes, and the user's choices among them.

To add a dataset, write its recipe in a module of its own and list it in `_BUILT_IN`. Another package adds one through
an entry point: see `harness.extensions`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness import extensions
from harness.datasets.assumptions import all_settings
from harness.datasets.cidds import CIDDS_001
from harness.datasets.darpa98 import DARPA98
from harness.datasets.demo import GENERATED_DEMO
from harness.datasets.gurekddcup import GUREKDDCUP, GUREKDDCUP_6_PERCENT
from harness.datasets.recipe import Recipe, Settings
from harness.datasets.unsw_nb15 import UNSW_NB15
from harness.errors import InputError, suggest

DEMO = GENERATED_DEMO.name
_BUILT_IN = [GUREKDDCUP_6_PERCENT, GUREKDDCUP, UNSW_NB15, CIDDS_001, DARPA98, GENERATED_DEMO]
_ASSIGNMENT = re.compile(r"(?P<dataset>[^.=]+)\.(?P<key>[^=]+)=(?P<value>.*)")


@cache
def recipes() -> dict[str, Recipe]:
    """Return every recipe by its name. An extension cannot take a built-in name."""
    registry: dict[str, Recipe] = {}
    for recipe in [*_BUILT_IN, *extensions.load_extensions(extensions.DATASETS)]:
        registry.setdefault(recipe.name, recipe)
    return registry


def real_recipes() -> list[Recipe]:
    """List the recipes of the datasets that are not generated."""
    return [recipe for recipe in recipes().values() if recipe.role != "generated"]


def names_a_dataset(text: str) -> bool:
    """Tell whether a word is meant as the name of a dataset, even a mistyped one, and not as a path."""
    return text.lower() in recipes() or not (re.search(r"[./]", text) or Path(text).exists())


def find_recipe(name: str) -> Recipe:
    """Return the recipe that the user named, in any letter case."""
    if name.lower() not in recipes():
        raise InputError(f"There is no dataset '{name}'. {suggest(name, recipes())}")
    return recipes()[name.lower()]


@dataclass(frozen=True)
class DatasetChoices:
    """Where the datasets are, which of them the user wants, and the assumptions that the user changes.

    Parameters
    ----------
    folder
        The data folder, which has one folder for each dataset.
    only
        The names of the wanted datasets. Without any, all that are not generated are wanted.
    assignments
        The changed settings, each written `DATASET.KEY=VALUE`.
    """

    folder: Path
    only: Sequence[str] = ()
    assignments: Sequence[str] = ()

    def __post_init__(self) -> None:
        # A mistyped name is refused before any work.
        self.recipes()
        choose_settings(self.assignments)

    def recipes(self) -> list[Recipe]:
        """List the datasets that the user named, or else all that are not generated."""
        if self.only:
            return [find_recipe(name) for name in self.only]
        return real_recipes()

    def settings(self, recipe: Recipe) -> Settings:
        """Return the value of each assumption of one dataset."""
        return choose_settings(self.assignments)[recipe.name]


def choose_settings(assignments: Sequence[str]) -> dict[str, dict[str, str]]:
    """Return the settings of every dataset: the defaults, changed by assignments written `DATASET.KEY=VALUE`."""
    chosen = {}
    for name, recipe in recipes().items():
        chosen[name] = {key: setting.default for key, setting in all_settings(recipe).items()}
    for assignment in assignments:
        parts = _ASSIGNMENT.fullmatch(assignment)
        if parts is None:
            raise InputError(f"--set {assignment}: write DATASET.KEY=VALUE, such as cidds-001.class=attackType.")
        recipe = find_recipe(parts["dataset"])
        _check_setting(recipe, parts["key"], parts["value"])
        chosen[recipe.name][parts["key"]] = parts["value"]
    return chosen


def _check_setting(recipe: Recipe, key: str, value: str) -> None:
    settings = all_settings(recipe)
    if key not in settings:
        raise InputError(f"{recipe.name} has no setting '{key}'. {suggest(key, settings)}")
    if settings[key].any_number:
        if not re.fullmatch(r"0|[1-9][0-9]{0,8}", value):
            raise InputError(f"{recipe.name}.{key} cannot be '{value}'. Give a whole number of up to nine digits.")
    elif value not in settings[key].choices:
        raise InputError(f"{recipe.name}.{key} cannot be '{value}'. Choose from: {', '.join(settings[key].choices)}.")
