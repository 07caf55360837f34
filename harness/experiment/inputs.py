"""The two kinds of input: a dataset that a recipe describes, and the user's own logs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness import defaults
from harness.datasets.finding import find_files
from harness.datasets.reader import read_dataset
from harness.datasets.recipe import Recipe, Settings
from harness.errors import InputError
from harness.experiment.cells import Declaration, Input
from harness.files import sha256
from harness.flows.choices import ColumnChoices, PeriodChoice
from harness.flows.folders import log_files
from harness.flows.giveaways import without_giveaways
from harness.flows.load import load
from harness.flows.table import FlowTable
from harness.flows.unpacking import require_file
from harness.privacy.screening import screen
from harness.results.splits import CrossValidation


@dataclass(frozen=True)
class Evaluation:
    """How the user's logs are split into training and test rows. Without any choice, they are cross-validated."""

    folds: int | None = None
    test: Sequence[Path] = ()
    periods: PeriodChoice = field(default_factory=PeriodChoice)

    def __post_init__(self) -> None:
        chosen = [self.folds is not None, bool(self.test), self.periods.by_file, self.periods.by_time is not None]
        if chosen.count(True) > 1:
            raise InputError("--folds, --test, --by-file and --by-time are four ways to evaluate. Choose one.")
        if self.folds is not None and self.folds < 2:
            raise InputError("--folds must be 2 or more.")

    @property
    def cross_validation(self) -> CrossValidation | None:
        """The cross-validation, or None where the rows are split by file or by time."""
        if self.test or self.periods != PeriodChoice():
            return None
        return CrossValidation(self.folds or defaults.FOLDS)


def own_input(logs: Sequence[Path], columns: ColumnChoices, evaluation: Evaluation, min_hosts: int) -> Input:
    """Describe the user's own logs. They are screened for copies of the addresses and for rare values."""
    if not logs:
        raise InputError("No file was given. Give one flow log or more.")
    train, test = log_files(logs), log_files(evaluation.test)

    labels = columns.labels.file

    def read() -> FlowTable:
        flows = screen(load(train, test, columns, evaluation.periods), columns, min_hosts)
        return without_giveaways(flows, columns) if columns.has_classes else flows

    return Input(
        name="traffic",
        paths=[*train, *test],
        read=read,
        how_read=(
            columns,
            evaluation.periods,
            len(train),
            min_hosts,
            labels and (labels.name, sha256(require_file(labels))),
        ),
        cross_validation=evaluation.cross_validation,
    )


def dataset_input(recipe: Recipe, settings: Settings, data: Path) -> Input | None:
    """Describe a dataset in the data folder, or return None if its files are absent."""
    folder = data / recipe.name
    paths = find_files(recipe, settings, folder)
    if recipe.files and not paths:
        return None
    return Input(
        name=recipe.name,
        paths=paths,
        read=lambda: read_dataset(recipe, settings, paths, folder),
        how_read=(recipe.name, settings, [path.relative_to(folder) for path in paths]),
        cross_validation=CrossValidation(defaults.FOLDS, int(settings["seed"])) if recipe.cross_validated else None,
        declaration=Declaration(from_all_rows=settings.get("declare") == "all", sort=settings["order"] == "sorted"),
        is_public=True,
    )
