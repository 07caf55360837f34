"""`check`: files, rows and address counts against the paper, without a JVM."""

from collections.abc import Iterator

from harness.analysis import numbers
from harness.analysis.numbers import Key
from harness.analysis.verdicts import compare_number
from harness.datasets.catalogue import DatasetChoices
from harness.datasets.reader import incomparable
from harness.datasets.recipe import Recipe, Settings
from harness.defaults import PAPER_SCHEMES
from harness.experiment.cells import Input
from harness.experiment.inputs import dataset_input
from harness.experiment.prepare import prepare
from harness.files import sha256
from harness.flows.table import FlowTable
from harness.report.document import Entry, Table
from harness.report.render import as_text
from harness.results.splits import CrossValidation, Split, all_splits
from harness.schemes.catalogue import parse_scheme
from harness.terminal import say

# The address counts that the paper gives, with the titles of their columns.
_IN_TABLE_1 = {"source_addresses": "Source", "destination_addresses": "Destination"}
_IN_TABLE_7 = {"train_addresses": "Train", "test_addresses": "Test"}


def check(datasets: DatasetChoices) -> None:
    """Print what is known of each dataset before any training."""
    for recipe in datasets.recipes():
        settings = datasets.settings(recipe)
        source = dataset_input(recipe, settings, datasets.folder)
        if source is None:
            say(f"{recipe.name}: absent. {recipe.how_to_get}\n")
            continue
        flows = source.read()
        say(f"{recipe.name}: {flows.summary.rows:,} rows, {_standing(recipe, flows)}")
        for line in _files(recipe, settings, source, flows):
            say(f"  {line}")
        splits = all_splits(recipe.weeks, source.cross_validation)
        for counted, of_this_kind in (
            (_IN_TABLE_1, [split for split in splits if isinstance(split, CrossValidation)]),
            (_IN_TABLE_7, [split for split in splits if not isinstance(split, CrossValidation)]),
        ):
            rows = [row for split in of_this_kind for row in _address_counts(recipe, flows, split, list(counted))]
            if rows:
                header = ["Train", "Scheme", *counted.values()]
                say(as_text(Table("  Distinct addresses", header, rows, labels=2)) + "\n")


def _standing(recipe: Recipe, flows: FlowTable) -> str:
    reason = incomparable(recipe, flows.summary)
    if reason:
        return f"not comparable: {reason}"
    return "as many as the official files" if recipe.role == "paper" else recipe.role


def _files(recipe: Recipe, settings: Settings, source: Input, flows: FlowTable) -> Iterator[str]:
    checksums = {sha256(path) for path in source.paths}
    for file in recipe.needs(settings):
        facts = [f"{flows.summary.rows_read[file.name]:,} rows"]
        if file.rows:
            facts.append(f"officially {file.rows:,}")
        if file.sha256:
            facts.append("checksum matches" if file.sha256 in checksums else "checksum differs, or is packed")
        yield f"{file.name}: {', '.join(facts)}"


def _address_counts(recipe: Recipe, flows: FlowTable, split: Split, measures: list[str]) -> Iterator[list[Entry | str]]:
    """Yield a row for each of the paper's schemes, with our counts beside the published ones."""
    train, test = split.rows(flows)
    reasons = {recipe.name: incomparable(recipe, flows.summary)}
    for scheme in PAPER_SCHEMES:
        prepared = prepare(flows, parse_scheme(scheme), train, whole_file=isinstance(split, CrossValidation))
        counts = prepared.measures(train, test)
        row: list[Entry | str] = [split.train, scheme]
        for measure in measures:
            key, count = Key(recipe.name, split.train, scheme, measure), counts.get(measure) or 0
            if key in numbers.published():
                verdict = compare_number(numbers.published()[key], {key: count}, {}, reasons).verdict
                row.append(Entry(str(count), numbers.published()[key].printed, verdict))
            else:
                row.append(str(count))
        yield row
