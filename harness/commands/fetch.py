"""`fetch`: the only use of the network."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from harness.datasets.catalogue import REAL, find_recipe
from harness.datasets.fetch import fetch_dataset
from harness.engine.java import fetch_java, java_home
from harness.errors import InputError
from harness.terminal import say


def fetch(names: Sequence[str], data: Path, mirror: str | None) -> None:
    recipes = [find_recipe(name) for name in names if name != "java"] if names else REAL
    if "java" in names:
        say(f"Java is in {_java(mirror)}")
    problems = []
    for recipe in recipes:
        if all((data / recipe.name / file.name).is_file() for file in recipe.files):
            say(f"{recipe.name}: already there.")
        elif not recipe.download or (recipe.download.only_when_named and not names):
            say(f"{recipe.name}: not fetched. {recipe.how_to_get}")
        else:
            say(f"{recipe.name}: fetching {recipe.download.size}")
            try:
                fetch_dataset(recipe, recipe.download, data, mirror)
                say(f"{recipe.name}: now in {data / recipe.name}")
            except InputError as error:  # one dead address must not cost the other datasets
                problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))


def _java(mirror: str | None) -> Path:
    if not os.environ.get("JAVA_HOME"):  # a wrong one is to be corrected, not passed over
        with suppress(InputError):
            return java_home()
        fetch_java(mirror)
    return java_home()
