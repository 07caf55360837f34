"""The recommended tree on a study's page: what it would disclose, and its rules."""

from collections import Counter

from harness.analysis.tradeoff import Tradeoff
from harness.report.advice import disclosure
from harness.report.document import Block, Section, Table, Tree
from harness.report.rules import Outline, columns_tested, rules_of
from harness.report.words import counted, listed
from harness.results.stored import tree_file

_RULES_OF_A_CLASS = 5
_MOST_RULES = 40
_COLUMNS_LISTED = 20


def _outline(tradeoff: Tradeoff, scheme: str) -> Outline:
    return tradeoff.run.cells[tradeoff.fullest_cell(scheme)].outline


def disclosure_section(tradeoff: Tradeoff, scheme: str) -> Section:
    """Say what a reader of the released tree would learn."""
    run, measures = tradeoff.run, tradeoff.by_scheme[scheme]
    addresses = f"A release under {scheme} would name {disclosure(tradeoff, scheme)}."
    if measures["disclosed"]:
        addresses += (
            f" Each value stands for at least {counted(measures['smallest_group'], 'training host')} and "
            f"{counted(run.min_addresses, 'address', 'addresses')}."
        )
        addresses += " This page has placeholders for them, such as net#3/24 or boundary#2." if run.placeholders else ""
    if measures["exempt_hosts"]:
        addresses += f" It would also name {counted(measures['exempt_hosts'], 'exempt host')}."
    blocks: list[Block] = [addresses]
    if columns := columns_tested(_outline(tradeoff, scheme)):
        blocks.append(
            f"Its busiest rules test {listed(columns, _COLUMNS_LISTED)}. Their thresholds, which are training values, "
            "their common text values, the names of the classes and each rule's number of rows are in clear."
        )
    blocks.append(
        "This is grouping, not differential privacy: a rule may rest on the rows of one host. `iptrunc release` says "
        "how many do, and `iptrunc audit` lists all that a release discloses."
    )
    return Section("What the tree discloses", blocks)


def rules_section(tradeoff: Tradeoff, scheme: str) -> Section:
    """Show the busiest rules of each class, and the tree. The section is empty for a learner other than J48."""
    outline = _outline(tradeoff, scheme)
    if not outline:
        return Section("The rules", [])
    classes = tradeoff.provenance.summary.classes
    rules, shown = rules_of(outline, classes), Counter[str]()
    rows = []
    for rule in sorted(rules, key=lambda rule: (classes[rule.label], rule.label)):  # the rare classes say most
        shown[rule.label] += 1
        if shown[rule.label] <= _RULES_OF_A_CLASS:
            wrong = f" ({rule.wrong:,.0f}\N{NO-BREAK SPACE}wrong)" if rule.wrong >= 1 else ""
            rows.append([rule.label, rule.when, f"{rule.rows:,.0f}{wrong}"])
    is_all = len(rows[:_MOST_RULES]) == len(rules) and not any(line.startswith("... ") for _, line in outline)
    title = (
        f"{'The rules' if is_all else 'The busiest rules for each class'} under {scheme}, {tradeoff.fullest_training}"
    )
    table = Table(title, ["Class", "When", "Training rows"], rows[:_MOST_RULES], labels=3)
    return Section("The rules", [table, Tree(tree_file(tradeoff.fullest_cell(scheme)), outline)])
