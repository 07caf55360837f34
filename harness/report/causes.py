"""The part of a reproduction's report that tells why numbers were not reproduced."""

from collections.abc import Sequence

from harness.analysis.numbers import ADDRESS_COUNTS, PRIMARY, spell
from harness.analysis.verdicts import Comparison, Comparisons, Verdict
from harness.datasets.catalogue import recipes
from harness.report.document import Block, Section, Table
from harness.report.words import measure_in_words
from harness.results.stored import Provenance, StoredRun

_COUNTS_SHOWN = 8


def causes_section(run: StoredRun, comparisons: Comparisons) -> Section:
    """Give the evidence on each dataset whose numbers are not all exact, and name those that were not run."""
    blocks: list[Block] = []
    for dataset, provenance in run.inputs.items():
        measured = _measured(dataset, comparisons)
        if any(comparison.verdict is not Verdict.EXACT for comparison in measured):
            evidence = _address_evidence(measured) + _input_evidence(dataset, provenance)
            blocks.append(Section(provenance.title, evidence))
    if not blocks and any(comparison.verdict is Verdict.EXACT for comparison in comparisons.values()):
        blocks.append("Every number that ran is exact.")
    blocks += [f"{_title(name)} was not run. {reason}" for name, reason in run.not_run.items()]
    return Section("What was not reproduced, and why", blocks)


def _title(dataset: str) -> str:
    return recipes()[dataset].title if dataset in recipes() else dataset


def not_run_lines(run: StoredRun) -> list[str]:
    """Name each of the paper's datasets that was not run, with the reason."""
    return [f"{name} was not run. {reason}" for name, reason in run.not_run.items()]


def _measured(dataset: str, comparisons: Comparisons) -> list[Comparison]:
    """Return the comparisons of a dataset's primary numbers that were run."""
    return [
        comparison
        for key, comparison in comparisons.items()
        if key.dataset == dataset and key.measure in PRIMARY and comparison.verdict is not Verdict.NOT_RUN
    ]


def _address_evidence(measured: Sequence[Comparison]) -> list[Block]:
    """Tell from the counts of addresses whether the cause lies in the hosts and the splits, or elsewhere."""
    counts = [comparison for comparison in measured if comparison.number.key.measure in ADDRESS_COUNTS]
    differing = [count for count in counts if count.ours != count.number.value]
    if not differing:
        return [
            "Every address count equals the paper's, so the hosts and the splits agree. The likely cause lies in the "
            "other columns, the class, the order of the rows or the version of Weka."
        ]
    rows = []
    for count in differing[:_COUNTS_SHOWN]:
        key = count.number.key
        rows.append(
            [key.train, key.scheme, measure_in_words(key.measure), spell(key.measure, count.ours), count.number.printed]
        )
    return [
        f"{len(differing)} of {len(counts)} address counts differ from the paper's. They are known before Weka starts, "
        "so the files or their preparation differ from the authors'.",
        Table(
            "The first that differ", ["Train", "Scheme", "Count", "Ours", "Paper"], rows, labels=3, row_name="{}, {}"
        ),
    ]


def _input_evidence(dataset: str, provenance: Provenance) -> list[Block]:
    """Tell how the files differ from the official ones, and what was assumed in reading them."""
    evidence: list[Block] = []
    if provenance.incomparable:
        evidence.append(f"These files are not comparable with the paper: {provenance.incomparable}.")
    official = _official_checksums(dataset)
    if official:
        matching = official.intersection(provenance.checksums.values())
        evidence.append(f"{len(matching)} of {len(official)} files have the official checksum.")
    if provenance.settings:
        assumptions = [f"{dataset}.{setting}={value}" for setting, (value, _) in provenance.settings.items()]
        evidence.append(f"Assumptions that --set can change: {', '.join(assumptions)}.")
        evidence.append(
            "`iptrunc check` tries those that move the address counts, and `iptrunc reproduce --sweep` shows how far "
            "each moves the accuracy and the nodes. `--verify` rules out that iptrunc itself is the cause."
        )
    return evidence


def _official_checksums(dataset: str) -> set[str]:
    recipe = recipes().get(dataset)
    if recipe is None:
        return set()
    return {file.sha256 for file in recipe.files if file.sha256}
