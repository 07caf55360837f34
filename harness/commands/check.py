"""`check`: files, rows and address counts against the paper, without a JVM."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from harness import defaults
from harness.analysis import numbers
from harness.analysis.numbers import Key
from harness.analysis.verdicts import compare_number
from harness.datasets.catalogue import DatasetChoices
from harness.datasets.finding import find_files
from harness.datasets.reader import incomparable, read_variants
from harness.datasets.recipe import Recipe, Settings
from harness.errors import InputError
from harness.experiment.cells import Declaration
from harness.experiment.prepare import prepare
from harness.files import sha256
from harness.flows.table import FlowTable, TableSummary
from harness.report.document import Entry, Row, Table
from harness.report.render import as_text
from harness.results.splits import ALL_ROWS, CrossValidation, all_splits
from harness.schemes.catalogue import parse_scheme
from harness.terminal import say

# The address counts that the paper gives, with the titles of their columns.
_IN_TABLE_1 = {"source_addresses": "Source", "destination_addresses": "Destination"}
_IN_TABLE_7 = {"train_addresses": "Train", "test_addresses": "Test"}


class _Counted(NamedTuple):
    """A dataset under one combination of settings."""

    settings: Settings
    summary: TableSummary
    addresses: dict[Key, int]

    @property
    def gaps(self) -> list[float]:
        """How far each count that the paper gives lies from it, as a share of the paper's."""
        published = numbers.published()
        return [abs(count / published[key].value - 1) for key, count in self.addresses.items() if key in published]


def check(datasets: DatasetChoices) -> None:
    """Print what is known of each dataset before any training."""
    for recipe in datasets.recipes():
        folder, settings = datasets.folder / recipe.name, datasets.settings(recipe)
        if recipe.files and not find_files(recipe, settings, folder):
            say(f"{recipe.name}: absent. {recipe.how_to_get}\n")
            continue
        combinations = _combinations(recipe, settings)
        paths = _paths_by_combination(recipe, combinations, folder)
        present = [combination for combination, found in zip(combinations, paths, strict=True) if found is not None]
        all_paths = list(dict.fromkeys(path for found in paths for path in found or ()))
        tables = read_variants(recipe, present, all_paths, folder)
        counted = [_count(recipe, combination, flows) for combination, flows in zip(present, tables, strict=True)]

        _print_chosen(recipe, counted[0], paths[0] or [])
        if counted[0].gaps:
            _print_search(recipe, counted, absent=len(combinations) - len(present))


def _combinations(recipe: Recipe, chosen: Settings) -> list[Settings]:
    """List every combination of the settings that can move the counts, with the chosen one first."""
    moving = {key: setting.choices for key, setting in recipe.settings.items() if setting.moves_counts}
    combinations = [{**chosen, **dict(zip(moving, values, strict=True))} for values in product(*moving.values())]
    return [chosen, *(combination for combination in combinations if combination != chosen)]


def _paths_by_combination(recipe: Recipe, combinations: Sequence[Settings], folder: Path) -> list[list[Path] | None]:
    """Find the files of each combination. It gets None if it needs one that is absent."""
    paths: list[list[Path] | None] = []
    for combination in combinations:
        try:
            paths.append(find_files(recipe, combination, folder))
        except InputError:
            paths.append(None)
    return paths


def _count(recipe: Recipe, settings: Settings, flows: FlowTable) -> _Counted:
    addresses = {}
    for split in all_splits(recipe.weeks, CrossValidation(defaults.FOLDS) if recipe.cross_validated else None):
        train, test = split.rows(flows)
        for scheme in defaults.PAPER_SCHEMES:
            counts = prepare(flows, parse_scheme(scheme), train, Declaration(from_all_rows=True)).measures(train, test)
            for measure in _IN_TABLE_1 if isinstance(split, CrossValidation) else _IN_TABLE_7:
                addresses[Key(recipe.name, split.train, scheme, measure)] = counts.get(measure) or 0
    return _Counted(settings, flows.summary, addresses)


def _print_chosen(recipe: Recipe, counted: _Counted, paths: Sequence[Path]) -> None:
    reason = incomparable(recipe, counted.summary)
    if reason:
        standing = f"not comparable: {reason}"
    else:
        standing = "as many as the official files" if recipe.role == "paper" else recipe.role
    say(f"{recipe.name}: {counted.summary.rows:,} rows, {standing}")
    for line in _files(recipe, counted, paths):
        say(f"  {line}")

    by_cell: dict[tuple[str, str], list[Entry]] = {}
    for key, count in counted.addresses.items():
        by_cell.setdefault((key.train, key.scheme), []).append(_beside_the_paper(key, count, reason))
    rows: list[Row] = [[*cell, *entries] for cell, entries in by_cell.items()]
    for titles, of_table in (
        (_IN_TABLE_1, [row for row in rows if row[0] == ALL_ROWS]),
        (_IN_TABLE_7, [row for row in rows if row[0] != ALL_ROWS]),
    ):
        if of_table:
            say(
                as_text(Table("  Distinct addresses", ["Train", "Scheme", *titles.values()], of_table, labels=2)) + "\n"
            )


def _files(recipe: Recipe, counted: _Counted, paths: Sequence[Path]) -> Iterator[str]:
    files = recipe.needs(counted.settings)
    checksums = {sha256(path) for path in paths} if any(file.sha256 for file in files) else set()
    for file in files:
        facts = [f"{counted.summary.rows_read[file.name]:,} rows"]
        if file.rows:
            facts.append(f"officially {file.rows:,}")
        if file.sha256:
            facts.append("checksum matches" if file.sha256 in checksums else "checksum differs, or is packed")
        yield f"{file.name}: {', '.join(facts)}"


def _beside_the_paper(key: Key, count: int, incomparable_because: str) -> Entry:
    published = numbers.published().get(key)
    if published is None:
        return Entry(str(count))
    verdict = compare_number(published, {key: count}, {}, {key.dataset: incomparable_because}).verdict
    return Entry(str(count), published.printed, verdict)


def _print_search(recipe: Recipe, counted: list[_Counted], absent: int) -> None:
    """Rank the combinations by how near their address counts come to the paper's."""
    moving = [key for key, setting in recipe.settings.items() if setting.moves_counts]
    if not moving:
        say("  No setting moves the rows or the address counts of this dataset.\n")
        return

    def as_options(combination: _Counted) -> str:
        return " ".join(f"--set {recipe.name}.{key}={combination.settings[key]}" for key in moving)

    ranked = sorted(counted, key=lambda combination: sum(combination.gaps))
    rows = [
        [
            as_options(c),
            f"{c.summary.rows:,}",
            f"{c.gaps.count(0)} of {len(c.gaps)}",
            f"{sum(c.gaps) / len(c.gaps):.1%}",
        ]
        for c in ranked
    ]
    title = "  The settings that move these counts, the nearest to the paper's first"
    say(as_text(Table(title, ["Settings", "Rows", "Equal counts", "Mean gap"], rows)))
    nearest = [combination for combination in ranked if sum(combination.gaps) == sum(ranked[0].gaps)]
    if len(nearest) == len(ranked) > 1:
        say("  All come equally near, so the address counts cannot choose between them.")
    else:
        say(f"  Nearest: {', or '.join(map(as_options, nearest))}")
    if absent:
        say(f"  Not tried, as they need files that are absent: {absent} combinations. {recipe.how_to_get}")
    say()
