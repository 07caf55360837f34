"""Tables 1 to 9, in the paper's shapes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from harness.analysis.claims import TRUNCATIONS
from harness.analysis.numbers import (
    ALL_DATASETS,
    DIFFERENCES,
    ORIGINAL,
    WILCOXON_MEASURES,
    Key,
    compute,
    our_primaries,
    spell,
)
from harness.analysis.statistics import wilcoxon
from harness.analysis.tradeoff import Tradeoff
from harness.analysis.verdicts import Comparison, Comparisons, Verdict
from harness.datasets.catalogue import recipes
from harness.defaults import FOLDS, PAPER_SCHEMES
from harness.report.document import Entry, Row, Table, cell_anchor
from harness.results.splits import ALL_ROWS, CrossValidation, Split, all_splits

# The rows of Table 1: each measure, with the paper's name for it.
_CRITERIA = {
    "accuracy": "Classification Accuracy (%)",
    "accuracy_change": "Accuracy Degradation",
    "tpr": "True Positive Rate",
    "fpr": "False Positive Rate",
    "tnr": "True Negative Rate",
    "fnr": "False Negative Rate",
    "nodes": "Number of Nodes",
    "nodes_reduction": "Reduction in Number of Nodes",
    "nodes_reduction_percent": "Reduction in Nodes (%)",
    "leaves": "Number of Leaves",
    "leaves_reduction": "Reduction in Number of Leaves",
    "leaves_reduction_percent": "Reduction in Leaves (%)",
    "source_addresses": "Number of Source IP Addresses",
    "destination_addresses": "Number of Destination IP Addresses",
    "addresses": "Total Number of IP Addresses",
    "addresses_reduction": "Reduction in Number of IP Addresses",
    "addresses_reduction_percent": "Reduction in Number of IP Addresses (%)",
}


class _Shape(NamedTuple):
    """One of Tables 2 to 8, which have a row for each split and the same columns for each scheme."""

    number: int
    title: str
    measures: Mapping[str, str]  # each with the words that follow the scheme in its column's heading


_TABLES_BY_SPLIT = [
    _Shape(2, "Training and test sets", {}),
    _Shape(3, "Classification accuracy (%)", {"accuracy": ""}),
    _Shape(4, "Number of nodes", {"nodes": ""}),
    _Shape(5, "Accuracy minus that of the original tree (points)", {"accuracy_change": ""}),
    _Shape(6, "Nodes minus those of the original tree", {"nodes_change": "nodes", "nodes_change_percent": "%"}),
    _Shape(7, "Distinct addresses, sources plus destinations", {"train_addresses": "train", "test_addresses": "test"}),
    _Shape(
        8,
        "Distinct addresses minus the original's",
        {
            "train_addresses_change": "train",
            "train_addresses_change_percent": "train %",
            "test_addresses_change": "test",
            "test_addresses_change_percent": "test %",
        },
    ),
]


@dataclass(frozen=True)
class _SplitNumbers:
    """What the tables show for one split of one dataset."""

    name: str  # of the data, for the names of files
    title: str
    dataset: str
    split: Split
    primaries: Mapping[Key, float]  # ours, for data that the paper did not use
    comparisons: Comparisons  # for data that it did
    tradeoff: Tradeoff | None  # None if the data was not run

    def entry(self, scheme: str, measure: str) -> Entry:
        """Return our number, beside the paper's if it has one."""
        key = Key(self.dataset, self.split.train, scheme, measure)
        link = cell_anchor(self.tradeoff.cell(scheme, self.split)) if self.tradeoff else ""
        if key in self.comparisons:
            return _beside_published(self.comparisons[key])._replace(link=link)
        if _is_original_against_itself(scheme, measure):
            return Entry("")
        return Entry(spell(measure, compute(key, self.primaries)), link=link)


def study_tables(tradeoffs: Sequence[Tradeoff]) -> list[Table]:
    """Fill the paper's tables with the schemes and the splits of a study."""
    schemes = tradeoffs[0].schemes  # every classifier has the same ones
    splits = _our_splits(tradeoffs)
    tables = _cross_validation_tables(splits, schemes)
    tables += [_table_by_split(shape, splits, schemes) for shape in _TABLES_BY_SPLIT]
    tables.append(_wilcoxon_table(_our_wilcoxon_rows(tradeoffs, schemes)))
    return tables


def reproduction_tables(tradeoffs: Sequence[Tradeoff], comparisons: Comparisons, only_run: bool) -> list[Table]:
    """Fill the paper's tables with its own datasets: with all of them, or with only those that were run."""
    splits = [numbers for numbers in _papers_splits(tradeoffs, comparisons) if numbers.tradeoff or not only_run]
    wilcoxon_ran = any(
        key.dataset == ALL_DATASETS and found.verdict is not Verdict.NOT_RUN for key, found in comparisons.items()
    )
    return _in_the_papers_shapes(splits, _papers_wilcoxon_rows(comparisons) if wilcoxon_ran or not only_run else [])


def other_tables(tradeoff: Tradeoff) -> list[Table]:
    """Make tables in the shapes of the paper's for data that it did not use."""
    tables = _in_the_papers_shapes(_our_splits([tradeoff]), _our_wilcoxon_rows([tradeoff], PAPER_SCHEMES))
    return [replace(table, name=f"{table.name}-{tradeoff.name}", title=f"As {table.title}") for table in tables]


def _in_the_papers_shapes(splits: Sequence[_SplitNumbers], wilcoxon_rows: Sequence[Row]) -> list[Table]:
    # The paper has its cross-validation in Table 1 alone.
    rolling = [numbers for numbers in splits if not isinstance(numbers.split, CrossValidation)]
    tables = _cross_validation_tables(splits, PAPER_SCHEMES)
    tables += [_table_by_split(shape, rolling, PAPER_SCHEMES) for shape in _TABLES_BY_SPLIT]
    return [table for table in [*tables, _wilcoxon_table(wilcoxon_rows)] if table.rows]


def _papers_splits(tradeoffs: Sequence[Tradeoff], comparisons: Comparisons) -> list[_SplitNumbers]:
    by_dataset = {tradeoff.dataset: tradeoff for tradeoff in tradeoffs}
    splits = []
    for name, recipe in recipes().items():
        if recipe.role != "paper":
            continue
        cross_validation = CrossValidation(FOLDS) if recipe.cross_validated else None
        for split in all_splits(recipe.weeks, cross_validation):
            splits.append(_SplitNumbers(name, recipe.title, name, split, {}, comparisons, by_dataset.get(name)))
    return splits


def _our_splits(tradeoffs: Sequence[Tradeoff]) -> list[_SplitNumbers]:
    splits = []
    for tradeoff in tradeoffs:
        ours = our_primaries(tradeoff.cells)
        for split in tradeoff.splits:
            splits.append(_SplitNumbers(tradeoff.name, tradeoff.title, tradeoff.dataset, split, ours, {}, tradeoff))
    return splits


def _beside_published(comparison: Comparison) -> Entry:
    number = comparison.number
    return Entry(spell(number.key.measure, comparison.ours), number.printed, comparison.verdict)


def _is_original_against_itself(scheme: str, measure: str) -> bool:
    return scheme == ORIGINAL and measure in DIFFERENCES


def _cross_validation_tables(splits: Sequence[_SplitNumbers], schemes: Sequence[str]) -> list[Table]:
    """Make a Table 1 for each split that is a cross-validation."""
    tables: list[Table] = []
    for numbers in splits:
        if not isinstance(numbers.split, CrossValidation):
            continue
        rows: list[Row] = []
        for measure, criterion in _CRITERIA.items():
            rows.append([criterion, *[numbers.entry(scheme, measure) for scheme in schemes]])
        title = f"Table 1. {numbers.title}, by {numbers.split.test} cross-validation"
        is_first = not tables
        name = "table1" if is_first else f"table1-{numbers.name}"
        tables.append(Table(title, ["Criteria", *schemes], rows, name=name))
    return tables


def _table_by_split(shape: _Shape, splits: Sequence[_SplitNumbers], schemes: Sequence[str]) -> Table:
    header = ["Dataset", "Train", "Test"]
    columns = []
    for scheme in schemes:
        for measure, words in shape.measures.items():
            if not _is_original_against_itself(scheme, measure):
                header.append(f"{scheme} {words}".strip())
                columns.append((scheme, measure))
    rows: list[Row] = []
    for numbers in splits:
        entries = [numbers.entry(scheme, measure) for scheme, measure in columns]
        rows.append([numbers.title, numbers.split.train, numbers.split.test, *entries])
    return Table(
        f"Table {shape.number}. {shape.title}",
        header,
        rows,
        name=f"table{shape.number}",
        labels=3,
        row_name="{}, {} vs {}",
    )


def _papers_wilcoxon_rows(comparisons: Comparisons) -> list[Row]:
    rows: list[Row] = []
    for scheme in TRUNCATIONS:
        row: list[Entry | str] = ["The paper's four datasets", scheme]
        for measure in WILCOXON_MEASURES:
            key = Key(ALL_DATASETS, ALL_ROWS, scheme, measure)
            row.append(_beside_published(comparisons[key]) if key in comparisons else "")
        rows.append(row)
    return rows


def _our_wilcoxon_rows(tradeoffs: Sequence[Tradeoff], schemes: Sequence[str]) -> list[Row]:
    rows: list[Row] = []
    for tradeoff in tradeoffs:
        for scheme, differences in tradeoff.differences().items():
            if scheme in schemes:
                test = wilcoxon(differences)
                outcome = [spell(measure, getattr(test, measure)) for measure in WILCOXON_MEASURES]
                rows.append([f"{tradeoff.title} (n = {len(differences)})", scheme, *outcome])
    return rows


def _wilcoxon_table(rows: Sequence[Row]) -> Table:
    header = ["Accuracy pairs", "Original against", "Result", "z", "W"]
    note = (
        "Two-sided, at the 0.05 level, on the accuracies of each split or fold. Not significant does not mean "
        "equal, least of all with few pairs: see the equivalence table."
    )
    return Table(
        "Table 9. Wilcoxon signed-rank test", header, rows, name="table9", note=note, labels=2, row_name="{}, {}"
    )
