"""The page of a study, which tells the owner of some traffic which scheme to use."""

from dataclasses import replace

from harness.analysis.recommendation import Recommendation
from harness.analysis.tradeoff import Tradeoff, with_results
from harness.report.advice import advice, rule
from harness.report.appendices import cells_section, failure_lines, files_table, versions
from harness.report.chosen_tree import disclosure_section, rules_section
from harness.report.document import Answer, Block, Code, Page, Section
from harness.report.equivalence import equivalence_table, our_samples
from harness.report.frontier import frontiers
from harness.report.inputs import deciding_columns, understood
from harness.report.measure_tables import class_table, summary_table
from harness.report.paper_figures import paper_figures
from harness.report.paper_tables import study_tables
from harness.report.study_tables import choice_table, classes_beside_original
from harness.results.stored import Provenance, StoredRun


def study_page(run: StoredRun, tradeoffs: list[Tradeoff]) -> Page:
    """Arrange a study's page: the answer, the evidence for it, the tree, and how it was all made."""
    [provenance] = run.inputs.values()
    warnings = deciding_columns(provenance.summary)
    opening: list[Block] = []
    sections, answers = [], []
    for tradeoff in tradeoffs:
        recommendation = Recommendation(tradeoff)
        start = f"{tradeoff.classifier}. " if len(tradeoffs) > 1 else ""
        sentence, *remarks = advice(recommendation)
        opening += [Answer(start + sentence), *remarks]
        answers.append("\n".join([start + sentence, *remarks]))
        sections += [replace(section, title=start + section.title) for section in _evidence(recommendation)]

    finished = with_results(tradeoffs)
    filed: list[Block] = [*study_tables(tradeoffs), paper_figures(finished)]
    filed += [equivalence_table(our_samples(finished), run.tolerance)]
    filed += [table(tradeoff) for tradeoff in finished for table in (summary_table, class_table)]
    return Page(
        title="Which anonymisation suits this traffic?",
        opening=[*opening, *failure_lines(run), *warnings, rule(run)],
        sections=[
            *sections,
            Section("What was read and left out", [*understood(provenance.summary), *files_table(provenance)]),
            _command_section(run, provenance),
            cells_section(run),
        ],
        conclusion=[*warnings, *answers],
        filed=filed,
    )


def _evidence(recommendation: Recommendation) -> list[Section]:
    tradeoff, scheme = recommendation.tradeoff, recommendation.winner or recommendation.nearest
    if scheme is None:
        return []
    choice: list[Block] = [choice_table(recommendation), frontiers(tradeoff)]
    if samples := our_samples([tradeoff]):
        equivalence = replace(equivalence_table(samples, tradeoff.run.tolerance), name="")
        choice.append(Section("How sure is the difference from original?", [equivalence], folded=True))
    sections = [Section("The schemes", choice), Section("Each class", [classes_beside_original(tradeoff, scheme)])]
    if recommendation.winner:
        sections += [disclosure_section(tradeoff, scheme), rules_section(tradeoff, scheme)]
    return sections


def _command_section(run: StoredRun, provenance: Provenance) -> Section:
    # Results of the first formats have only the command for one scheme.
    schemes = " --scheme ".join(run.results.scheme.unique())
    command = provenance.command or provenance.how_to_convert.replace("{scheme}", schemes)
    where = "Run this beside the logs and any other file that it names."
    if "[address]" in command:
        where += " Put your own in place of each [address]."
    files = "The paper's tables and figures for this traffic are in the folders tables and figures."
    return Section("The command", [where, Code(command), versions(run), files])
