"""How well a release fits the flows that it was given, in words."""

from collections.abc import Iterator
from statistics import fmean

from harness.flows.table import ColumnKind
from harness.flows.text import class_key
from harness.releases.scoring import Totals
from harness.report.document import Table, number
from harness.report.render import as_text
from harness.report.words import MUCH_RECALL, listed
from harness.schemes.scope import HOME


def what_was_read(totals: Totals) -> Iterator[str]:
    """Say what in the flows the model could not use."""
    manifest = totals.manifest
    yield from totals.notes
    for name, count in totals.odd_cells.items():
        yield f"'{name}' is numeric; cells that are no number and count as missing: {count:,}"
    if empty := [column.name for column in manifest.features if not totals.filled[column.name]]:
        yield f"The model's columns that no row fills, and that count as missing: {', '.join(empty)}"
    listing = [column.name for column in manifest.features if column.values is not None and totals.filled[column.name]]
    if listing:
        shares = [f"{name} {_percentage(totals.unseen[name], totals.filled[name])}" for name in listing]
        yield f"Values that the model has never seen: {', '.join(shares)}. (Any number is known.)"
    knows_home = any(
        column.type is ColumnKind.ADDRESS and HOME in (column.values or ()) for column in manifest.features
    )
    if knows_home and not totals.rows_at_home:
        yield "No host of these flows is at home, so the answers are likely wrong. Name your networks with --home."
    ranged = [
        column.name for column in manifest.features if column.type is ColumnKind.ADDRESS and column.values is None
    ]
    if bounded := [repr(name) for name in ranged if manifest.prefixes[name]]:
        yield (
            f"Every address in {listed(bounded)} falls into one of the maker's ranges, so new hosts cannot be counted. "
            "At another site those ranges mean nothing: ask for a release made with --portable."
        )


def _percentage(part: int, whole: int) -> str:
    share = 100 * part / whole
    return "under 0.1 %" if 0 < share < 0.1 else f"{share:.1f} %"


def how_it_did(totals: Totals) -> Iterator[str]:
    """Set the detection of each class beside the release's own, and beside always giving the commonest class."""
    labelled, stated = totals.labelled, totals.manifest.quality
    if not labelled:
        return
    rows, losses = [], []
    for name in dict.fromkeys([*(name for name, _ in labelled.most_common()), *(totals.manifest.label.values or ())]):
        recall, stated_recall = totals.recall(name), stated.get(f"recall:{class_key(name)}")
        shares = [recall, totals.precision(name), stated_recall, stated.get(f"precision:{class_key(name)}")]
        rows.append([name, f"{labelled[name]:,}", *(number(share, decimals=1) for share in shares)])
        if recall is not None and stated_recall is not None and stated_recall - recall >= MUCH_RECALL:
            losses.append(f"'{name}' ({recall:.0f} % in place of {stated_recall:.0f} %)")
    header = ["Class", "Rows", "Recall (%)", "Precision (%)", "Release's recall", "Release's precision"]
    yield as_text(Table("Each class", header, rows))
    if losses:
        yield f"Much less is found here than the release states of {listed(losses)}."

    macro_recall = fmean(totals.recall(name) or 0 for name in labelled)
    [(commonest, its_rows)] = labelled.most_common(1)
    yield (
        f"Macro recall: {macro_recall:.2f} %. The release states {stated['macro_recall']:.2f} %, and an accuracy of "
        f"{stated['accuracy']:.2f} %."
    )
    yield (
        f"Always giving '{commonest}' would have {100 / len(labelled):.2f} % macro recall, and "
        f"{100 * its_rows / labelled.total():.2f} % accuracy."
    )
    correct, total = totals.correct, labelled.total()
    yield f"Accuracy: {100 * correct / total:.4f} % ({correct} of {total} labelled rows)"
