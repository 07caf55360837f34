"""The tables of measures that the paper lacks: each scheme's exposure, and detection by class."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from harness.analysis.tradeoff import Tradeoff
from harness.flows.table import Array
from harness.report.document import Entry, Row, Table, cell_anchor, number
from harness.results import metrics
from harness.results.stored import StoredRun


class _Column(NamedTuple):
    measure: str
    title: str
    decimals: int = 0


_DETECTION_COLUMNS = [
    _Column("accuracy", "Accuracy (%)", decimals=2),
    _Column("macro_recall", "Macro recall (%)", decimals=2),
]
_BRIEF_COLUMNS = [
    *_DETECTION_COLUMNS,
    _Column("nodes", "Nodes"),
    _Column("smallest_group", "Smallest group"),
    _Column("lone_hosts", "Lone hosts"),
    _Column("disclosed", "Disclosed"),
]
_FULL_COLUMNS = [
    *_BRIEF_COLUMNS,
    _Column("nonempty_nodes", "Without empty leaves"),
    _Column("depth", "Depth"),
]
_EXEMPT_COLUMN = _Column("exempt_hosts", "Exempt hosts")
_CLASSES_SHOWN = 12


def summary_table(tradeoff: Tradeoff) -> Table:
    """Set the schemes side by side: how well each detects, how large its tree is and how much it hides."""
    columns = list(_FULL_COLUMNS)
    if any(measures["exempt_hosts"] for measures in tradeoff.by_scheme.values()):
        columns.append(_EXEMPT_COLUMN)
    return _schemes_table(tradeoff, columns)


def brief_summary_table(tradeoff: Tradeoff) -> Table:
    """Set the schemes side by side, in few enough columns for a terminal."""
    return _schemes_table(tradeoff, _BRIEF_COLUMNS)


def _schemes_table(tradeoff: Tradeoff, columns: Sequence[_Column]) -> Table:
    majority = {column.measure: tradeoff.majority(column.measure) for column in _DETECTION_COLUMNS}
    rows: list[Row] = []
    for name, measures in [*tradeoff.by_scheme.items(), ("majority class", majority)]:
        values = [number(measures.get(column.measure), column.decimals) for column in columns]
        rows.append([Entry(name, link=cell_anchor(tradeoff.fullest_cell(name))), *values])
    note = (
        "Smallest group: the fewest training hosts behind one value. Lone hosts: those alone behind theirs. "
        "Both are the worst of any split. Disclosed: the hosts, networks or boundaries of ranges that a release would "
        "name. The majority class is a detector that always gives the commonest class."
    )
    if "cryptopan" in tradeoff.by_scheme:
        note += " cryptopan only renames hosts: it neither prunes the tree nor groups them."
    header = ["Scheme", *[column.title for column in columns]]
    title = f"{tradeoff.title}: {describe_splits(tradeoff)}"
    return Table(title, header, rows, name=f"schemes-{tradeoff.name}", note=note)


def describe_splits(tradeoff: Tradeoff) -> str:
    """Say how the schemes were evaluated."""
    if tradeoff.by_folds:
        return "cross-validated"
    splits = tradeoff.compared.train.nunique()
    return f"mean of {splits} splits" if splits > 1 else "one split"


def class_table(tradeoff: Tradeoff) -> Table:
    """Show each class's recall and precision under each scheme, with the commonest class first."""
    pooled = {scheme: tradeoff.pooled(scheme) for scheme in tradeoff.by_scheme}
    columns = {}
    for scheme, matrix in pooled.items():
        columns[f"{scheme} recall"] = 100 * metrics.recall(matrix)
        columns[f"{scheme} precision"] = 100 * metrics.precision(matrix)

    classes = list(tradeoff.provenance.summary.classes)
    any_matrix = next(iter(pooled.values()))  # every scheme is tested on the same rows
    tested = any_matrix.sum(axis=1)
    rows = []
    for code in commonest_first(any_matrix):
        if tested[code] > 0:
            percentages = [number(float(column[code]), decimals=1) for column in columns.values()]
            rows.append([classes[code], str(tested[code]), *percentages])

    title = f"{tradeoff.title}: recall and precision (%)"
    note = "All folds or splits together. The majority class would recall all of one class and none of the others."
    return Table(title, ["Class", "Tested", *columns], rows, name=f"classes-{tradeoff.name}", note=note)


def commonest_first(matrix: Array) -> list[int]:
    """List the codes of a confusion matrix's classes, from the most tested rows to the fewest."""
    tested = matrix.sum(axis=1)
    return sorted(range(len(tested)), key=lambda code: tested[code], reverse=True)


def confusion_table(matrix: Array, classes: Sequence[str]) -> Table:
    """Show a confusion matrix, with the commonest classes by themselves and the rest as one."""
    shown = sorted(commonest_first(matrix)[:_CLASSES_SHOWN])
    others = sorted(set(range(len(classes))) - set(shown))
    right = np.zeros(len(classes), np.int64)
    right[others] = matrix.diagonal()[others]
    columns = {classes[code]: matrix[:, code] for code in shown}
    extra = {
        "(others), rightly": right,
        "(others), wrongly": matrix[:, others].sum(axis=1) - right,
        "(no answer)": matrix[:, -1],
    }
    titled = [*columns.items(), *((title, counts) for title, counts in extra.items() if counts.any())]
    rows = [[classes[code], *(str(counts[code]) for _, counts in titled)] for code in shown]
    if matrix[others].any():
        rows.append(["(others)", *(str(counts[others].sum()) for _, counts in titled)])
    return Table(
        "The test rows of each class (down), by the class they were given (across)",
        ["Class", *(title for title, _ in titled)],
        rows,
    )


def confusion_rows(run: StoredRun) -> Iterator[Sequence[object]]:
    """Yield the header and the rows of `confusion.csv`: each count of each cell that is not zero."""
    cell_columns = ["dataset", "train", "test", "scheme", "classifier"]
    yield [*cell_columns, "actual", "predicted", "rows"]
    for row in run.results.to_dict("records"):
        cell = [row[column] for column in cell_columns]
        classes = list(run.inputs[row["dataset"]].summary.classes)
        answers = [*classes, ""]  # the last column counts the rows that got no answer
        matrix = metrics.total_matrix(run.cells[row["cell"]].confusions, len(classes))
        for actual, predicted in np.argwhere(matrix):
            yield [*cell, classes[actual], answers[predicted], matrix[actual, predicted]]
