"""`fetch`: the only use of the network."""

import os
from collections.abc import Sequence
from pathlib import Path

from harness.datasets.catalogue import find_recipe, real_recipes
from harness.datasets.fetch import fetch_dataset
from harness.datasets.recipe import Recipe
from harness.engine.java import fetch_java, java_home
from harness.errors import InputError
from harness.terminal import say


def fetch(names: Sequence[str], data: Path, mirror: str | None) -> None:
    """Download the named datasets or Java; without names, all datasets but the very large."""
    recipes = [find_recipe(name) for name in names if name != "java"] if names else real_recipes()
    if "java" in names:
        say(f"Java is in {_find_or_fetch_java(mirror)}")
    problems = []
    for recipe in recipes:
        try:
            _fetch_recipe(recipe, data, mirror, is_named=bool(names))
        except InputError as error:  # one dead address must not cost the other datasets
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))


def _fetch_recipe(recipe: Recipe, data: Path, mirror: str | None, is_named: bool) -> None:
    if all((data / recipe.name / file.name).is_file() for file in recipe.files):
        say(f"{recipe.name}: already there.")
    elif not recipe.download or (recipe.download.only_when_named and not is_named):
        say(f"{recipe.name}: not fetched. {recipe.how_to_get}")
    else:
        say(f"{recipe.name}: fetching {recipe.download.size}")
        fetch_dataset(recipe, recipe.download, data, mirror)
        say(f"{recipe.name}: now in {data / recipe.name}")


def _find_or_fetch_java(mirror: str | None) -> Path:
    try:
        return java_home()
    except InputError:
        if os.environ.get("JAVA_HOME"):  # a wrong one is to be corrected, not passed over
            raise
    say("Fetching Java")
    fetch_java(mirror)
    return java_home()
