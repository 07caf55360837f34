"""The steps that several commands share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from harness.datasets.reader import locate, read_dataset
from harness.datasets.recipe import Recipe, Settings
from harness.defaults import FOLDS
from harness.errors import InputError
from harness.experiment.cache import Cache, key
from harness.experiment.cells import Dataset
from harness.experiment.resources import Resources
from harness.experiment.runner import Runner
from harness.files import check_output, publish
from harness.flows.load import Choices, load
from harness.flows.table import Flows
from harness.privacy.screening import screen
from harness.privacy.search import mask
from harness.terminal import say


@contextmanager
def open_runner(resources: Resources, tell: Callable[[str], None] = say) -> Iterator[Runner]:
    cache = Cache(resources.cache)
    with cache.scratch() as scratch:
        yield Runner(resources, cache, scratch, tell)


@contextmanager
def discreetly(show_addresses: bool = False, quiet: bool = False) -> Iterator[Callable[[str], None]]:
    """Yields a `say` that hides addresses, and hides them in error messages too."""
    hide = str if show_addresses else mask
    try:
        yield lambda text: None if quiet else say(hide(text))
    except (InputError, OSError) as error:
        raise InputError(hide(str(error))) from None


def recipe_dataset(recipe: Recipe, settings: Settings, data: Path) -> Dataset | None:
    """None if its files are absent."""
    folder = data / recipe.name
    paths = locate(recipe, settings, folder)
    if recipe.files and not paths:
        return None
    how = recipe.name, settings, [path.relative_to(folder) for path in paths]
    return Dataset(
        recipe.name, paths, lambda: read_dataset(recipe, settings, paths, folder), how, FOLDS * recipe.cross_validated
    )


def own_dataset(train: Sequence[Path], test: Sequence[Path], choices: Choices, folds: int, min_hosts: int) -> Dataset:
    if not train:
        raise InputError("No file was given. Give one flow log or more.")

    def read() -> Flows:
        return screen(load(train, test, choices), min_hosts, choices.keep)

    return Dataset("traffic", [*train, *test], read, (choices, len(train), min_hosts), folds)


def check_report_folder(out: Path, command: str) -> None:
    """Refuse an output folder that holds someone else's files, or another command's."""
    check_output(
        out, command, ["results.csv", "run.json", "report.html", "report.md", "confusion.csv", "comparison.csv"]
    )


def write_report(
    stored: Mapping[str, bytes], out: Path, command: str, cache: Cache | None, tell: Callable[[str], None]
) -> None:
    """Drawing takes longer than all the rest of a repeated run, so its result is cached too."""
    name = key("report", [sha256(stored[file]).digest() for file in ("run.json", "results.csv")])
    if not (drawn := cache and cache.get(name)):
        from harness.experiment.results import Run
        from harness.report.compose import compose

        drawn = tuple(compose(Run.parse(stored)))
        if cache:
            cache.put(name, drawn)
    files, summary = drawn
    publish(out, command, {**stored, **files})
    tell("\n" + "\n\n".join([f"The report is {out / 'report.html'}", *summary]))
