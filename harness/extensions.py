"""Schemes and datasets that other installed packages add, through entry points."""

import sys
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

SCHEMES = "iptrunc.schemes"  # each entry point names a subclass of `Scheme`
DATASETS = "iptrunc.datasets"  # each entry point names a `Recipe`


@cache
def load_extensions(group: str) -> list[Any]:
    """Import and return the objects that the entry points of one group name."""
    return [entry.load() for entry in entry_points(group=group)]


def extension_files() -> list[Path]:
    """List the source files of the modules that the entry points name."""
    files = set()
    for group in (SCHEMES, DATASETS):
        load_extensions(group)
        files |= {sys.modules[entry.module].__file__ for entry in entry_points(group=group)}
    return sorted(Path(file) for file in files if file)
