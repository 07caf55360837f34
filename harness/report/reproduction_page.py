"""The page of a reproduction, which tells whether the paper's numbers and claims came out again."""

from harness.analysis.audit import audit_paper
from harness.analysis.tradeoff import Tradeoff, with_results
from harness.analysis.verdicts import compare
from harness.report import paper_comparison
from harness.report.appendices import failure_lines
from harness.report.causes import causes_section, not_run_lines
from harness.report.document import Block, Page, Section, Table
from harness.report.equivalence import equivalence_table, our_samples, published_samples
from harness.report.exploration import exploration_section
from harness.report.frontier import frontiers
from harness.report.measure_tables import class_section, summary_table
from harness.report.paper_figures import paper_figures_section
from harness.report.paper_tables import reproduction_tables
from harness.report.render import as_text
from harness.report.spreadsheets import as_csv
from harness.results.stored import StoredRun


def reproduction_page(run: StoredRun, tradeoffs: list[Tradeoff]) -> Page:
    """Arrange a reproduction's page: the verdicts and the claims, then the paper's tables and figures, then ours."""
    comparisons = compare(run)
    counts = paper_comparison.verdict_counts(comparisons)
    audit = audit_paper()
    finished = with_results(tradeoffs)

    changed, verified = paper_comparison.changed_settings_lines(run), paper_comparison.stock_check_lines(run)
    exploration = exploration_section(run)

    opening: list[Block] = [counts, *changed, *verified, *failure_lines(run)]
    if tradeoffs:
        opening.append(paper_comparison.claims_table(tradeoffs))
    else:
        opening.append("No data was run.")

    conclusion = [*_in_the_terminal(exploration), *verified]
    if run.not_run:
        conclusion.append("\n".join(not_run_lines(run)))
    conclusion.append(paper_comparison.audit_summary(audit))
    conclusion.append("\n".join([f"{counts}.", *changed]))

    return Page(
        title="IP truncation: was the paper reproduced?",
        opening=opening,
        sections=[
            causes_section(run, comparisons),
            Section("The paper's tables", reproduction_tables(tradeoffs, comparisons)),
            paper_figures_section(finished),
            paper_comparison.audit_section(audit),
            exploration,
            _past_the_paper_section(run, finished),
        ],
        conclusion=conclusion,
        files={"comparison.csv": as_csv(paper_comparison.comparison_rows(comparisons))},
    )


def _in_the_terminal(exploration: Section) -> list[str]:
    """Return the exploration's paragraphs and its tables of numbers. Its tables of words are too wide for a line."""
    paragraphs = []
    for block in exploration.blocks:
        if isinstance(block, str):
            paragraphs.append(block)
        elif isinstance(block, Table) and block.labels < len(block.header):
            paragraphs.append(as_text(block))
    return paragraphs


def _past_the_paper_section(run: StoredRun, finished: list[Tradeoff]) -> Section:
    blocks: list[Block] = []
    for tradeoff in finished:
        blocks += [summary_table(tradeoff), frontiers(tradeoff)]
    blocks.append(equivalence_table(our_samples(finished) + published_samples(), run.tolerance))
    blocks += [class_section(tradeoff, folded=True) for tradeoff in finished]
    return Section("Past the paper", blocks)
