"""The settings that datasets have in common, each a point that the paper leaves open, and what they do to a table."""

from collections.abc import Sequence
from dataclasses import replace

from harness.datasets.layouts import ArffLayout
from harness.datasets.recipe import Recipe, Setting, Settings
from harness.flows.table import ColumnKind, FlowTable

_SEED = Setting(("1", "2", "3"), "the seed with which cross-validation shuffles the rows", any_number=True)
_ORDER = Setting(("file", "sorted"), "the order of nominal values: as they first appear in the files, or sorted")
_ARFF_ORDER = Setting(
    ("file", "sorted", "rows"),
    "the order of nominal values: as the header declares them, sorted, or as they first appear in the rows",
)
_DECLARE = Setting(("train", "all"), "the rows from which a split's nominal values are declared")
_PORTS = Setting(("numeric", "nominal"), "whether the ports are numbers or names")
_TIME = Setting(("keep", "drop"), "whether the tree may use the time of a flow")
_IDENTIFIER = Setting(("keep", "drop"), "whether the tree may use the numbers that identify a connection")


def all_settings(recipe: Recipe) -> dict[str, Setting]:
    """Return a recipe's own settings, and then those of the common ones that apply to it."""
    settings = dict(recipe.settings)
    for key, setting, applies in (
        ("ports", _PORTS, recipe.ports),
        ("time", _TIME, recipe.times),
        ("identifier", _IDENTIFIER, recipe.identifiers),
        ("order", _ARFF_ORDER if isinstance(recipe.layout, ArffLayout) else _ORDER, True),
        ("declare", _DECLARE, recipe.weeks > 1),
        ("seed", _SEED, recipe.cross_validated),
    ):
        if applies:
            settings.setdefault(key, setting)
    return settings


def changed_settings(recipe: Recipe, settings: Settings) -> list[str]:
    """List the settings that are not at their default, each as `--set` takes it."""
    known = all_settings(recipe)
    return [
        f"{recipe.name}.{key}={value}"
        for key, value in settings.items()
        if key in known and value != known[key].default
    ]


def apply_settings(flows: FlowTable, recipe: Recipe, settings: Settings) -> FlowTable:
    """Change a table as the common settings say. Those of the seed and of declaring act later, on each split."""
    columns, kinds, left_out = dict(flows.columns), dict(flows.summary.kinds), dict(flows.summary.left_out)
    if settings.get("ports") == "nominal":
        for name in _names(flows, recipe.ports):
            columns[name], kinds[name] = columns[name].as_text(), ColumnKind.NOMINAL
    for key, positions in (("time", recipe.times), ("identifier", recipe.identifiers)):
        if settings.get(key) == "drop":
            for name in _names(flows, positions):
                del columns[name], kinds[name]
                left_out[name] = f"{recipe.name}.{key} is drop"

    label = flows.summary.label
    if settings.get("order") == "rows":
        columns = {name: replace(column, declared=False).tidy() for name, column in columns.items()}
    elif settings.get("order") == "sorted":
        # The other columns are sorted for each cell, once the scheme has given the addresses their values.
        columns[label] = columns[label].recode(columns[label].names, sorted(columns[label].names))
    classes = {name: flows.summary.classes[name] for name in columns[label].names}
    summary = replace(flows.summary, kinds=kinds, left_out=left_out, classes=classes)
    return replace(flows, columns=columns, summary=summary)


def _names(flows: FlowTable, columns: Sequence[str | int]) -> list[str]:
    """Return the names of columns that a recipe gives by name or by position."""
    names = list(flows.columns)
    return [names[column] if isinstance(column, int) else column for column in columns]
