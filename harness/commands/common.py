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
from harness.files import LEDGER, check_output, publish
from harness.flows.addresses import mask
from harness.flows.load import Choices, load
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


def own_dataset(train: Sequence[Path], test: Sequence[Path], choices: Choices, folds: int) -> Dataset:
    if not train:
        raise InputError("No file was given. Give one flow log or more.")
    return Dataset("traffic", [*train, *test], lambda: load(train, test, choices), (choices, len(train)), folds)


def check_report_folder(out: Path) -> None:
    """Before the training, not after it."""
    check_output(out, ["results.csv", "run.json", "report.html", "report.md", "confusion.csv", "comparison.csv"])


def write_report(
    stored: Mapping[str, bytes], out: Path, cache: Cache | None, tell: Callable[[str], None], in_place: bool = False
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
    # A run that is redrawn where it lies is ours, even if it was copied there without its hidden list of files.
    publish(out, {**stored, **files}, claim=in_place and not (out / LEDGER).exists())
    tell("\n" + "\n\n".join([f"The report is {out / 'report.html'}", *summary]))
