"""Tables 1 to 9, in the paper's shapes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from harness.analysis.numbers import Key, compute, our_primaries, spell
from harness.analysis.statistics import Wilcoxon, wilcoxon
from harness.analysis.tradeoff import Tradeoff
from harness.analysis.verdicts import Comparison
from harness.datasets.catalogue import recipes
from harness.defaults import FOLDS, PAPER_SCHEMES
from harness.report.document import Entry, Table
from harness.results.splits import CrossValidation, all_splits

CRITERIA = {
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
# Each has a row for each split, and these columns for each scheme.
_BY_SPLIT = {
    2: ("Training and test sets", {}),
    3: ("Classification accuracy (%)", {"accuracy": ""}),
    4: ("Number of nodes", {"nodes": ""}),
    5: ("Accuracy minus that of the original tree (points)", {"accuracy_change": ""}),
    6: ("Nodes minus those of the original tree", {"nodes_change": "nodes", "nodes_change_percent": "%"}),
    7: ("Distinct addresses, sources plus destinations", {"train_addresses": "train", "test_addresses": "test"}),
    8: (
        "Distinct addresses minus the original's",
        {
            "train_addresses_change": "train",
            "train_addresses_change_percent": "train %",
            "test_addresses_change": "test",
            "test_addresses_change_percent": "test %",
        },
    ),
}


class _Row(NamedTuple):
    name: str
    title: str
    dataset: str
    train: str
    test: str
    ours: Mapping[Key, float]


def paper_tables(all_tradeoffs: Sequence[Tradeoff], comparisons: Mapping[Key, Comparison]) -> list[Table]:
    """With `comparisons`, the paper's datasets and schemes are all there, run or not."""
    rows, schemes = [], list(PAPER_SCHEMES if comparisons else all_tradeoffs[0].cells.scheme.unique())
    for name, recipe in recipes().items():
        if comparisons and recipe.role == "paper":
            planned = all_splits(recipe.weeks, CrossValidation(FOLDS) if recipe.cross_validated else None)
            rows += [_Row(name, recipe.title, name, split.train, split.test, {}) for split in planned]
    others = [series for series in all_tradeoffs if series.source.role != "paper"]
    for series in others:
        ours, planned_cells = our_primaries(series.cells), series.cells[["dataset", "train", "test"]].drop_duplicates()
        rows += [_Row(series.name, series.title, d, train, test, ours) for d, train, test in planned_cells.to_numpy()]

    def entry(key: Key, ours: Mapping[Key, float]) -> Entry:
        if found := comparisons.get(key):
            return Entry(spell(key, found.ours), found.number.printed, found.verdict)
        against_itself = key.scheme == "original" and ("change" in key.measure or "reduction" in key.measure)
        return Entry("" if against_itself else spell(key, compute(key, ours)))

    tables: list[Table] = []
    body: list[list[Entry | str]]
    for row in (row for row in rows if row.train == "all"):
        body = [
            [criterion, *(entry(Key(row.dataset, "all", scheme, measure), row.ours) for scheme in schemes)]
            for measure, criterion in CRITERIA.items()
        ]
        title = f"Table 1. {row.title}, by {row.test} cross-validation"
        tables.append(Table(title, ["Criteria", *schemes], body, f"table1-{row.name}" if tables else "table1"))
    rows = [row for row in rows if row.train != "all"] if comparisons else rows
    for number, (title, measures) in _BY_SPLIT.items():
        columns = [(s, m) for s in schemes for m in measures if s != "original" or "change" not in m]
        header = ["Dataset", "Train", "Test", *(f"{scheme} {measures[measure]}".strip() for scheme, measure in columns)]
        body = [
            [row.title, row.train, row.test, *(entry(Key(row.dataset, row.train, s, m), row.ours) for s, m in columns)]
            for row in rows
        ]
        tables.append(Table(f"Table {number}. {title}", header, body, f"table{number}", labels=3))

    tests: list[list[Entry | str]] = [
        ["The paper's four datasets", scheme, *(entry(Key("all", "all", scheme, m), {}) for m in ("result", "z", "w"))]
        for scheme in (schemes[1:] if comparisons else ())
    ]
    for series in others:
        for scheme, differences in series.differences().items():
            if scheme in schemes:
                test: Wilcoxon = wilcoxon(differences)
                spelled = (spell(Key("", "", scheme, m), getattr(test, m)) for m in ("result", "z", "w"))
                tests.append([f"{series.title} (n = {len(differences)})", scheme, *spelled])
    note = (
        "Two-sided, at the 0.05 level, on the accuracies of each split or fold. Not significant does not mean "
        "equal, least of all with few pairs: see the equivalence table."
    )
    header = ["Accuracy pairs", "Original against", "Result", "z", "W"]
    return [*tables, Table("Table 9. Wilcoxon signed-rank test", header, tests, "table9", note, labels=2)]
