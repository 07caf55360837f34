"""A whole report: its files, and its short form for the terminal."""

from typing import NamedTuple

from harness.analysis.tradeoff import all_tradeoffs, with_results
from harness.report.appendices import failure_lines
from harness.report.document import Section
from harness.report.measure_tables import brief_summary_table, confusion_rows
from harness.report.render import as_text, render
from harness.report.reproduction_page import reproduction_page
from harness.report.spreadsheets import as_csv
from harness.report.study_page import study_page
from harness.results.stored import StoredRun


class Report(NamedTuple):
    """A finished report, ready to be written."""

    files: dict[str, bytes]  # by their path in the report's folder
    summary: list[str]  # paragraphs for the terminal


def compose(run: StoredRun) -> Report:
    """Draw the report of a study or a reproduction."""
    tradeoffs = all_tradeoffs(run)
    page = reproduction_page(run, tradeoffs) if run.command == "reproduce" else study_page(run, tradeoffs)

    filled_sections = [section for section in page.sections if section.blocks]
    document = Section(page.title, [*page.opening, *filled_sections])
    files = {"confusion.csv": as_csv(confusion_rows(run)), **page.files, **render(document, page.filed)}

    summary = [as_text(brief_summary_table(tradeoff)) for tradeoff in with_results(tradeoffs)]
    summary += failure_lines(run)
    summary += page.conclusion
    return Report(files, summary)
