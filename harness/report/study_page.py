"""The page of a study, which tells the owner of some traffic which scheme to use."""

from harness.analysis.recommendation import Recommendation
from harness.analysis.tradeoff import Tradeoff, with_results
from harness.report.advice import advice
from harness.report.appendices import failure_lines
from harness.report.document import Answer, Block, Page, Section
from harness.report.equivalence import equivalence_table, our_samples
from harness.report.frontier import frontiers
from harness.report.inputs import deciding_columns
from harness.report.measure_tables import class_section, summary_table
from harness.report.paper_figures import paper_figures_section
from harness.report.paper_tables import study_tables
from harness.results.stored import StoredRun


def study_page(run: StoredRun, tradeoffs: list[Tradeoff]) -> Page:
    """Arrange a study's page: the recommendation for each classifier with its evidence, and then the details."""
    opening: list[Block] = [*failure_lines(run)]
    recommendations = []
    warnings = [line for source in run.inputs.values() for line in deciding_columns(source.summary)]
    for tradeoff in tradeoffs:
        sentence, *remarks = advice(Recommendation(tradeoff))
        if len(tradeoffs) > 1:
            sentence = f"{tradeoff.classifier}. {sentence}"
        recommendations.append("\n".join([sentence, *remarks]))
        opening += [Answer(sentence), *remarks, *warnings]
        if tradeoff.by_scheme:
            opening += [frontiers(tradeoff), summary_table(tradeoff)]

    finished = with_results(tradeoffs)
    return Page(
        title="Which anonymisation suits this traffic?",
        opening=opening,
        sections=[
            _detection_section(run, finished),
            Section("The paper's tables", study_tables(tradeoffs)),
            paper_figures_section(finished),
        ],
        conclusion=[*warnings, *recommendations],
    )


def _detection_section(run: StoredRun, finished: list[Tradeoff]) -> Section:
    blocks: list[Block] = [equivalence_table(our_samples(finished), run.tolerance)]
    blocks += [class_section(tradeoff, folded=False) for tradeoff in finished]
    return Section("Detection", blocks)
