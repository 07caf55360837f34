"""The parts of a report that set a run against the paper."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from harness.analysis.numbers import PRIMARY, Key, spell
from harness.analysis.tradeoff import Tradeoff
from harness.analysis.verdicts import VERDICTS, Comparison, audit_paper
from harness.datasets.catalogue import recipes
from harness.report.document import Answer, Block, Entry, Section, Table
from harness.results.stored import StoredRun

Comparisons = Mapping[Key, Comparison]
_CAVEATS = {
    "stand-in": "not one of the paper's datasets, so no evidence for or against it",
    "generated": "generated, so no evidence for or against the paper",
}


def verdict_counts(comparisons: Comparisons) -> Answer:
    counts = Counter(comparison.verdict for comparison in comparisons.values())
    text = f"The {len(comparisons)} numbers that Chew et al. (2022) published:"
    return Answer(text, [(verdict, counts[verdict]) for verdict in VERDICTS])


def claims_table(all_tradeoffs: Sequence[Tradeoff]) -> Table:
    rows = [
        [
            Entry(series.title, remark=series.source.incomparable or _CAVEATS.get(series.source.role, "")),
            *(Entry("", verdict=claim.finding, remark=claim.evidence) for claim in series.claims()),
        ]
        for series in all_tradeoffs
    ]
    note = (
        "Each truncated cell is set against the original of its split. Smaller: fewer nodes. Kept: at most 2 points "
        "lost, the paper's own bound. Hidden: no host is alone behind its prefix."
    )
    header = ["Data", "Smaller trees", "Accuracy kept", "Addresses hidden"]
    return Table("The paper's three claims, on the data that was run", header, rows, "claims", note, labels=4)


def audit_section() -> Section:
    checked, found = audit_paper()
    rows = [
        [f"Table {number.table}", *number.key, kind, number.printed, recomputed] for number, recomputed, kind in found
    ]
    kinds = Counter(kind for _, _, kind in found)
    summary = (
        f"Of the paper's {checked} derived numbers, recomputed from its primary ones, {checked - len(found)} agree. "
        f"Off by rounding: {kinds['rounding']}. Misprints: {kinds['misprint']}"
    )
    misprints = [
        f"Table {n.table} prints {n.key.measure} = {n.printed} for {value}" for n, value, k in found if k == "misprint"
    ]
    header = ["Table", "Dataset", "Train", "Scheme", "Measure", "Kind", "Printed", "Recomputed"]
    table = Table("Derived numbers that disagree", header, rows, "audit", labels=6)
    return Section("The paper against itself", [summary + (f" ({'; '.join(misprints)})." if misprints else "."), table])


def not_run_lines(run: StoredRun) -> list[str]:
    return [f"{name} was not run. {reason}" for name, reason in run.not_run.items()]


def causes_section(run: StoredRun, comparisons: Comparisons) -> Section:
    blocks: list[Block] = []
    for name, source in run.inputs.items():
        primary = [c for key, c in comparisons.items() if key.dataset == name and key.measure in PRIMARY]
        if any(comparison.verdict not in ("exact", "not run") for comparison in primary):
            blocks.append(Section(source.title, list(_evidence(run, name, primary))))
    return Section(
        "What was not reproduced, and why", [*blocks, *not_run_lines(run)] or ["Every number that ran is exact."]
    )


def _evidence(run: StoredRun, name: str, primary: Sequence[Comparison]) -> Iterator[Block]:
    source = run.inputs[name]
    counts = [c for c in primary if c.number.key.measure.endswith("addresses") and c.verdict != "not run"]
    if other := [c for c in counts if c.ours != c.number.value]:
        yield (
            f"{len(other)} of {len(counts)} address counts differ from the paper's. They are known before Weka starts, "
            "so the files or their preparation differ from the authors'."
        )
        rows = [[*c.number.key[1:], spell(c.number.key, c.ours), c.number.printed] for c in other[:8]]
        yield Table("The first that differ", ["Train", "Scheme", "Count", "Ours", "Paper"], rows, labels=3)
    else:
        yield (
            "Every address count equals the paper's, so the hosts and the splits agree. The likely cause lies in the "
            "other columns, the class, the order of the rows or the version of Weka."
        )
    if source.incomparable:
        yield f"These files are not comparable with the paper: {source.incomparable}."
    official = {file.sha256 for file in recipes()[name].files if file.sha256} if name in recipes() else set()
    if official:
        yield f"{len(official & set(source.checksums.values()))} of {len(official)} files have the official checksum."
    if source.settings:
        yield (
            "Assumptions that --set can change: "
            + ", ".join(f"{name}.{k}={v[0]}" for k, v in source.settings.items())
            + "."
        )


def comparison_rows(comparisons: Comparisons) -> Iterator[Sequence[object]]:
    yield ["table", *Key._fields, "published", "ours", "difference", "verdict", "reason"]
    for key, (number, ours, verdict, reason) in comparisons.items():
        text = spell(key, ours)
        difference = (
            text
            and key.measure != "result"
            and f"{float(text) - number.value:z.{max(number.decimals, int(key.measure == 'w'))}f}"
        )
        yield [number.table, *key, number.printed, text, difference or "", verdict, reason]
