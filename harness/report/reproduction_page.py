"""The page of a reproduction, which tells whether the paper's numbers and claims came out again."""

from harness.analysis.audit import audit_paper
from harness.analysis.tradeoff import Tradeoff, with_results
from harness.analysis.verdicts import compare
from harness.report import paper_comparison
from harness.report.appendices import cells_section, failure_lines, inputs_section
from harness.report.causes import causes_section, not_run_lines
from harness.report.document import Block, Page, Section, Table
from harness.report.equivalence import equivalence_table, our_samples, published_samples
from harness.report.exploration import exploration_section
from harness.report.frontier import frontiers
from harness.report.measure_tables import class_table, summary_table
from harness.report.paper_figures import paper_figures
from harness.report.paper_tables import other_tables, reproduction_tables
from harness.report.render import as_text
from harness.report.spreadsheets import as_csv
from harness.report.terms import PAPER, one_sentence, terms_section
from harness.results.stored import StoredRun

_ON_TABLES = (
    "This page has the rows of the datasets that were run. The files in the folder tables have all the paper's rows."
)
_ON_FIGURES = (
    "The figures are drawn for those of the paper's datasets that were run. Its Figures 3 and 4 hold no data: they "
    "are a diagram and the pseudocode of the method."
)


def reproduction_page(run: StoredRun, tradeoffs: list[Tradeoff]) -> Page:
    """Arrange a reproduction's page: the verdicts and the claims, then the paper's tables and figures, then ours."""
    comparisons = compare(run)
    counts = paper_comparison.verdict_counts(comparisons)
    audit = audit_paper()
    finished = with_results(tradeoffs)

    changed, verified = paper_comparison.changed_settings_lines(run), paper_comparison.stock_check_lines(run)
    exploration = exploration_section(run)

    opening: list[Block] = [one_sentence(comparisons), PAPER, counts, *changed, *verified, *failure_lines(run)]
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
            terms_section(),
            causes_section(run, comparisons),
            Section("The paper's tables", [*reproduction_tables(tradeoffs, comparisons, only_run=True), _ON_TABLES]),
            Section(
                "The paper's figures",
                [paper_figures([each for each in finished if each.provenance.role == "paper"]), _ON_FIGURES],
            ),
            paper_comparison.audit_section(audit),
            exploration,
            _other_data_section([each for each in finished if each.provenance.role != "paper"]),
            _past_the_paper_section(run, finished),
            cells_section(run),
            inputs_section(run),
        ],
        conclusion=conclusion,
        filed=reproduction_tables(tradeoffs, comparisons, only_run=False),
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


def _other_data_section(others: list[Tradeoff]) -> Section:
    blocks: list[Block] = []
    if others:
        blocks.append("This data is not the paper's, so it is no evidence for or against its numbers.")
        blocks += [Section(f"{each.title}, in the paper's tables", other_tables(each), folded=True) for each in others]
        blocks.append(paper_figures(others, suffix="-other"))
    return Section("Other data", blocks)


def _past_the_paper_section(run: StoredRun, finished: list[Tradeoff]) -> Section:
    blocks: list[Block] = []
    for tradeoff in finished:
        blocks += [summary_table(tradeoff), frontiers(tradeoff)]
    blocks.append(equivalence_table(our_samples(finished) + published_samples(), run.tolerance))
    blocks += [Section(f"Each class: {tradeoff.title}", [class_table(tradeoff)], folded=True) for tradeoff in finished]
    return Section("Past the paper", blocks)
