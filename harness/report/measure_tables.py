"""The tables that go past the paper: exposure, detection by class, and equivalence."""

from collections.abc import Iterator, Sequence

import numpy as np

from harness.analysis.numbers import compute, published, published_primaries
from harness.analysis.statistics import interval
from harness.analysis.tradeoff import Tradeoff
from harness.datasets.catalogue import recipes
from harness.defaults import PAPER_SCHEMES
from harness.flows.table import Array
from harness.report.document import Table, number
from harness.results import metrics
from harness.results.stored import StoredRun

_SUMMARY = {
    "accuracy": ("Accuracy (%)", 2),
    "macro_recall": ("Macro recall (%)", 2),
    "nodes": ("Nodes", 0),
    "smallest_group": ("Smallest group", 0),
    "lone_hosts": ("Lone hosts", 0),
    "nonempty_nodes": ("Without empty leaves", 0),
    "depth": ("Depth", 0),
    "named_addresses": ("Address values named", 0),
    "exempt_hosts": ("Exempt hosts", 0),
}
_CLASSES_SHOWN = 12


def summary_table(series: Tradeoff, brief: bool = False) -> Table:
    exempt = any(row["exempt_hosts"] for row in series.summary.values())
    measures = list(_SUMMARY)[: 5 if brief else None if exempt else -1]
    first = next(iter(series.summary.values()), {})
    baseline = {measure: first.get(f"majority_{measure}", np.nan) for measure in measures}
    rows = [
        [scheme, *(number(row[measure], _SUMMARY[measure][1]) for measure in measures)]
        for scheme, row in [*series.summary.items(), ("majority class", baseline)]
    ]
    count = series.compared.train.nunique()
    how = "cross-validated" if series.by_folds else f"mean of {count} splits" if count > 1 else "one split"
    note = (
        "Smallest group: the fewest training hosts behind one value. Lone hosts: those alone behind theirs. "
        "Both are the worst of any split. The majority class is a detector that always gives the commonest class."
    )
    if "cryptopan" in series.summary:
        note += " cryptopan only renames hosts: it neither prunes the tree nor groups them."
    header = ["Scheme", *(_SUMMARY[measure][0] for measure in measures)]
    return Table(f"{series.title}: {how}", header, rows, f"schemes-{series.name}", note)


def class_table(series: Tradeoff) -> Table:
    pooled = {scheme: series.matrices(scheme).sum(axis=0) for scheme in series.summary}
    tested = next(iter(pooled.values())).sum(axis=1)
    columns = [100 * measure(matrix) for matrix in pooled.values() for measure in (metrics.recall, metrics.precision)]
    rows = [
        [label, str(tested[code]), *(number(float(column[code]), 1) for column in columns)]
        for code, label in enumerate(series.source.summary.classes)
        if tested[code]
    ]
    header = ["Class", "Tested", *(f"{scheme} {word}" for scheme in pooled for word in ("recall", "precision"))]
    note = "All folds or splits together. The majority class would recall all of one class and none of the others."
    rows.sort(key=lambda row: -int(row[1]))
    return Table(f"{series.title}: recall and precision (%)", header, rows, f"classes-{series.name}", note)


def confusion_table(matrix: Array, classes: Sequence[str]) -> Table:
    """The commonest classes by themselves, and the rest as one."""
    common = sorted(np.argsort(-matrix.sum(axis=1), kind="stable")[:_CLASSES_SHOWN].tolist())
    group = np.full(len(classes) + 1, len(common))
    group[common] = range(len(common))
    grouped = np.zeros((len(common) + 1,) * 2, np.int64)
    np.add.at(grouped, (group[:-1, None], group[None, :]), matrix)
    names = [classes[code] for code in common] + ["(others)"] * bool(grouped[-1].any() or grouped[:, -1].any())
    rows = [[name, *map(str, grouped[at, : len(names)])] for at, name in enumerate(names)]
    return Table("Confusion matrix", ["Actual, against predicted", *names], rows)


def confusion_rows(run: StoredRun) -> Iterator[Sequence[object]]:
    keys = ["dataset", "train", "test", "scheme", "classifier"]
    yield [*keys, "actual", "predicted", "rows"]
    for row in run.results.to_dict("records"):
        classes = [*run.inputs[row["dataset"]].summary.classes, ""]
        matrix = run.cells[row["cell"]].matrices(len(classes) - 1).sum(axis=0)
        for actual, predicted in zip(*matrix.nonzero(), strict=True):
            yield [*(row[key] for key in keys), classes[actual], classes[predicted], matrix[actual, predicted]]


def equivalence_table(run: StoredRun, all_tradeoffs: Sequence[Tradeoff]) -> Table:
    samples = [
        (series.title, scheme, differences, series.by_folds)
        for series in all_tradeoffs
        for scheme, differences in series.differences().items()
    ]
    if run.command == "reproduce":
        primaries = published_primaries()
        changes = {key: compute(key, primaries) for key in published() if key.measure == "accuracy_change"}
        groups = {
            f"{recipe.title}, as published": [name] for name, recipe in recipes().items() if recipe.role == "paper"
        }
        for title, names in (groups | {"All four, as published": list(recipes())}).items():
            for scheme in PAPER_SCHEMES[1:]:
                found = [value for key, value in changes.items() if key.dataset in names and key.scheme == scheme]
                samples.append((title, scheme, found, False))
    rows = []
    for title, scheme, differences, by_folds in samples:
        bounds = interval(differences, by_folds)
        reading = bounds.reading(run.tolerance)
        rows.append(
            [title, scheme, reading, str(len(differences)), *(number(bound, 3, signed=True) for bound in bounds)]
        )
    header = ["Data", "Scheme", "Against original", "Splits", "Mean difference", "95 % from", "to"]
    note = (
        f"Equivalent: the whole interval lies within {run.tolerance:g} points of zero. The interval is corrected for "
        "the overlap between training sets (Nadeau and Bengio), and needs three splits or more."
    )
    return Table("Equivalence of accuracy (points)", header, rows, "equivalence", note, labels=3)
