"""What a reader of the reproduction's page must be told: the paper, the answer, and the page's terms."""

from collections import Counter

from harness.analysis.verdicts import Comparisons, Verdict
from harness.report.document import Answer, Citation, Entry, Row, Section, Table

PAPER = Citation(
    "The paper is Chew, Ooi, Wong, Pang and Lee (2022), Adoption of IP Truncation in a Privacy-Based Decision Tree "
    "Pruning Design: A Case Study in Network Intrusion Detection System, Electronics 11(5), 805.",
    "10.3390/electronics11050805",
)
_VERDICTS = {
    Verdict.EXACT: "Our number, rounded as the paper prints it, is the published one.",
    Verdict.CLOSE: "A count is within 1 %. An accuracy or a rate is within 0.05 points and 5 % of the published error.",
    Verdict.DIFFERS: "It is further off. A derived number takes the worst verdict of those that it is computed from.",
    Verdict.NOT_COMPARABLE: "We have a number, but from other data than the paper's, such as a sample.",
    Verdict.NOT_RUN: "The data is absent, the scheme was not chosen, or the cell failed.",
}
_TERMS = {
    "original": "The addresses as they are. Each way of treating them is a scheme.",
    "truncate:16": "The last 16 bits of each address are zeroed, so that it names a network.",
    "1~2 vs 3~4": "A split: the tree is trained on weeks 1 and 2, and tested on weeks 3 and 4.",
    "all vs 10-fold": "Cross-validation: each tenth of the rows is tested on a tree that was trained on the others.",
    "cell": "One scheme on one split. It gives one tree, and each number in a table leads to its cell.",
    "nodes": "The size of a tree: its tests and its leaves.",
    "scan (52.0/4.0)": "A leaf. It gives the class scan; 52 training rows reach it, and 4 of them have another class.",
}


def one_sentence(comparisons: Comparisons) -> Answer:
    """Answer whether the paper was reproduced."""
    counts, total = Counter(comparison.verdict for comparison in comparisons.values()), len(comparisons)
    exact, close, differing = counts[Verdict.EXACT], counts[Verdict.CLOSE], counts[Verdict.DIFFERS]
    checked = exact + close + differing
    if exact == total:
        return Answer(f"Yes: all {total} published numbers came out exactly.")
    if not checked:
        return Answer(
            f"This run cannot tell: it has no full dataset of the paper's, so it checks none of the {total} numbers."
        )
    if exact == checked:
        return Answer(
            f"In part: {checked} of the {total} published numbers could be checked, and all of those are exact."
        )
    verdict = "Not exactly" if differing else "Nearly"
    of_what = f"the {total} published numbers" if checked == total else f"the {checked} numbers that could be checked"
    return Answer(f"{verdict}: of {of_what}, {exact} came out exactly, {close} close and {differing} otherwise.")


def terms_section() -> Section:
    """Explain the verdicts and the page's other terms."""
    rows: list[Row] = [[Entry("", verdict=verdict), meaning] for verdict, meaning in _VERDICTS.items()]
    rows += [[term, meaning] for term, meaning in _TERMS.items()]
    return Section("Terms", [Table("How to read this page", ["Term", "Meaning"], rows, labels=2)])
