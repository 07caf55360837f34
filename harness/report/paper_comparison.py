"""The parts of a report that judge the paper: the verdicts on its numbers, its claims, and its audit."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from harness.analysis.audit import Audit, Slip
from harness.analysis.claims import judge_claims
from harness.analysis.numbers import ALL_DATASETS, Key, spell
from harness.analysis.tradeoff import Tradeoff
from harness.analysis.verdicts import Comparison, Comparisons, Verdict
from harness.datasets.assumptions import changed_settings
from harness.datasets.catalogue import recipes
from harness.report.document import Answer, Entry, Section, Table
from harness.report.words import measure_in_words
from harness.results.stored import VERIFIED, Provenance, StoredRun

_CAVEAT_BY_ROLE = {
    "stand-in": "not one of the paper's datasets, so no evidence for or against it",
    "generated": "generated, so no evidence for or against the paper",
}


def verdict_counts(comparisons: Comparisons) -> Answer:
    """Count the published numbers that got each verdict."""
    counts = Counter(comparison.verdict for comparison in comparisons.values())
    text = f"The {len(comparisons)} numbers that Chew et al. (2022) published:"
    return Answer(text, [(verdict, counts[verdict]) for verdict in Verdict])


def changed_settings_lines(run: StoredRun) -> list[str]:
    """Warn that the verdicts rest on other assumptions than the defaults. The list is empty if they do not."""
    changed = []
    for name, provenance in run.inputs.items():
        if name in recipes():
            changed += changed_settings(
                recipes()[name], {key: value for key, (value, _) in provenance.settings.items()}
            )
    if not changed:
        return []
    return [f"These verdicts are not those of the default assumptions. Changed: {', '.join(changed)}."]


def stock_check_lines(run: StoredRun) -> list[str]:
    """Say what `--verify` found, and name each cell that it did not confirm. The list is empty without `--verify`."""
    checks = {name: cell.stock_check for name, cell in run.cells.items() if cell.stock_check}
    if not checks:
        return []
    others = [f"{name}: {check}" for name, check in checks.items() if check != VERIFIED]
    verified = f"{len(checks) - len(others)} of {len(checks)} cells are verified"
    return [f"{verified}: stock command-line Weka gives the same counts and the same tree.", *others]


def claims_table(tradeoffs: Sequence[Tradeoff]) -> Table:
    """Show how the paper's three claims fare on each dataset that was run."""
    rows = []
    for tradeoff in tradeoffs:
        data = Entry(tradeoff.title, remark=_caveat(tradeoff.provenance))
        findings = [
            Entry("", verdict=claim.finding, remark=claim.evidence) for claim in judge_claims(tradeoff.compared)
        ]
        rows.append([data, *findings])
    title = "The paper's three claims, on the data that was run"
    header = ["Data", "Smaller trees", "Accuracy kept", "Addresses hidden"]
    note = (
        "Each truncated cell is set against the original of its split. Smaller: fewer nodes. Kept: at most 2 points "
        "lost, the paper's own bound. Hidden: no host is alone behind its prefix."
    )
    return Table(title, header, rows, name="claims", note=note, labels=4)


def _caveat(provenance: Provenance) -> str:
    """Say why results on this data are no evidence about the paper. The text is empty if they are."""
    if provenance.incomparable:
        return provenance.incomparable
    return _CAVEAT_BY_ROLE.get(provenance.role, "")


def audit_summary(audit: Audit) -> str:
    """Say how many of the paper's derived numbers agree with its primary ones, and name the misprints."""
    agreeing = audit.checked - len(audit.disagreements)
    kinds = Counter(disagreement.kind for disagreement in audit.disagreements)
    summary = (
        f"Of the paper's {audit.checked} derived numbers, recomputed from its primary ones, {agreeing} agree. "
        f"Off by rounding: {kinds[Slip.ROUNDING]}. Misprints: {kinds[Slip.MISPRINT]}"
    )
    misprints = []
    for number, recomputed, kind in audit.disagreements:
        if kind is Slip.MISPRINT:
            misprints.append(f"Table {number.table} prints {number.key.measure} = {number.printed} for {recomputed}")
    if misprints:
        summary += f" ({'; '.join(misprints)})"
    return f"{summary}."


def audit_section(audit: Audit) -> Section:
    """Show each derived number of the paper that does not follow from its primary ones."""
    rows = []
    for number, recomputed, kind in audit.disagreements:
        dataset, train, scheme, measure = number.key
        where = ["all datasets", "all splits"] if dataset == ALL_DATASETS else [recipes()[dataset].title, train]
        rows.append(
            [f"Table {number.table}", *where, scheme, measure_in_words(measure), kind, number.printed, recomputed]
        )
    header = ["Table", "Dataset", "Train", "Scheme", "Measure", "Kind", "Printed", "Recomputed"]
    table = Table("Derived numbers that disagree", header, rows, name="audit", labels=6, row_name="{}, {}, {}, {}")
    return Section("The paper against itself", [audit_summary(audit), table])


def comparison_rows(comparisons: Comparisons) -> Iterator[Sequence[object]]:
    """Yield the header and the rows of `comparison.csv`: each published number beside ours."""
    yield ["table", *Key._fields, "published", "ours", "difference", "verdict", "reason"]
    for key, comparison in comparisons.items():
        number = comparison.number
        ours = spell(key.measure, comparison.ours)
        yield [number.table, *key, number.printed, ours, _difference(comparison), comparison.verdict, comparison.reason]


def _difference(comparison: Comparison) -> str:
    """Write our number minus the paper's, both as they are printed."""
    number = comparison.number
    measure = number.key.measure
    if math.isnan(comparison.ours) or measure == "result":
        return ""
    decimals = number.decimals
    if measure == "w":  # tied ranks can make it end in a half
        decimals = max(decimals, 1)
    ours_as_printed = float(spell(measure, comparison.ours))
    return f"{ours_as_printed - number.value:z.{decimals}f}"
