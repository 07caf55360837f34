"""The order of a report, and its short form for the terminal."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.analysis.tradeoff import Tradeoff, all_tradeoffs
from harness.analysis.verdicts import compare
from harness.report import figures, reproduction
from harness.report.document import Answer, Block, Code, Figure, Gallery, Section, Table, Tree, number
from harness.report.inputs import understood
from harness.report.measure_tables import class_table, confusion_rows, confusion_table, equivalence_table, summary_table
from harness.report.paper_tables import paper_tables
from harness.report.render import as_csv, as_text, render
from harness.results.stored import StoredRun


class Report(NamedTuple):
    files: dict[str, bytes]
    summary: list[str]


def compose(run: StoredRun) -> Report:
    every = all_tradeoffs(run)
    finished = [series for series in every if series.summary]
    failures = [
        f"Failed: {row['dataset']}, {row['train']} vs {row['test']}, {row['scheme']}, {row['classifier']}. "
        f"{row['cause']}"
        for row in run.results[run.results.status != "done"].to_dict("records")
    ]
    summary = [as_text(summary_table(series, brief=True)) for series in finished] + failures
    files = {"confusion.csv": as_csv(confusion_rows(run))}
    measures: list[Block] = [equivalence_table(run, finished)]
    measures += [
        Section(f"Each class: {series.title}", [class_table(series)], run.command != "study") for series in finished
    ]
    if run.command == "reproduce":
        comparisons = compare(run)
        title, counts, audit = (
            "IP truncation: was the paper reproduced?",
            reproduction.verdict_counts(comparisons),
            reproduction.audit_section(),
        )
        opening: list[Block] = [counts, *failures, reproduction.claims_table(every) if every else "No data was run."]
        tradeoffs = [block for series in finished for block in (summary_table(series), _frontiers(series))]
        sections = [
            reproduction.causes_section(run, comparisons),
            Section("The paper's tables", paper_tables(every, comparisons)),
            _paper_figures(finished),
            audit,
            Section("Past the paper", [*tradeoffs, *measures]),
        ]
        files["comparison.csv"] = as_csv(reproduction.comparison_rows(comparisons))
        summary += ["\n".join(reproduction.not_run_lines(run)), str(audit.blocks[0])]
        summary.append(f"{counts.text} {', '.join(f'{count} {verdict}' for verdict, count in counts.counts)}.")
    else:
        title = "Which anonymisation suits this traffic?"
        advice = [f"{s.cells.classifier.iloc[0]}. " * (len(every) > 1) + s.recommendation() for s in every]
        opening = list(failures)
        for series, sentence in zip(every, advice, strict=True):
            opening.append(Answer(sentence))
            if series.summary:
                opening += [_frontiers(series), summary_table(series)]
        sections = [
            Section("Detection", measures),
            Section("The paper's tables", paper_tables(every, {})),
            _paper_figures(finished),
        ]
        summary += advice
    document = Section(title, [*opening, *filter(lambda s: s.blocks, [*sections, _cells(run), _inputs(run)])])
    return Report(files | render(document), list(filter(None, summary)))


def _frontiers(series: Tradeoff) -> Gallery:
    return Gallery([figures.frontier(series, measure) for measure in ("accuracy", "macro_recall")])


def _paper_figures(finished: Sequence[Tradeoff]) -> Section:
    def drawn(series: Tradeoff) -> Iterator[Figure]:
        cells = series.cells[
            series.cells.train == ("all" if "all" in set(series.cells.train) else series.cells.train.iloc[-1])
        ]
        for figure, scheme in ((1, "original"), (2, "truncate:24")):
            for name, train in cells[cells.scheme == scheme][["cell", "train"]].to_numpy():
                if text := series.run.cells[name].excerpt:
                    title = f"Figure {figure}. Part of the {scheme} tree. {series.title}, trained on {train}."
                    yield figures.excerpt(text, f"figure{figure}-{series.name}", title)
        if not math.isnan(next(iter(series.summary.values()))["nodes"]):
            yield figures.against_nodes(series, "accuracy", "figure5", "Figure 5. Accuracy against nodes.")
            yield figures.against_nodes(series, "train_addresses", "figure6", "Figure 6. Addresses against nodes.")

    return Section("The paper's figures", [Gallery(found) for series in finished if (found := list(drawn(series)))])


def _cells(run: StoredRun) -> Section:
    sections = []
    for row in run.results.to_dict("records"):
        source, details = run.inputs[row["dataset"]], run.cells[row["cell"]]
        title = f"{source.title}, {row['train']} vs {row['test']}, {row['scheme']}, {row['classifier']}: "
        blocks: list[Block] = []
        if row["status"] == "done":
            title += f"{row['correct']} of {row['tested']} correct" + (
                number(row["nodes"]) and f", {row['nodes']} nodes"
            )
            classes = list(source.summary.classes)
            blocks += [Tree(f"trees/{row['cell']}.txt.gz", details.outline)] * bool(details.outline)
            blocks.append(confusion_table(details.matrices(len(classes)).sum(axis=0), classes))
        else:
            title += "failed"
        convert = source.how_to_convert.replace("{scheme}", row["scheme"]).replace("{train}", row["train"])
        blocks += ["To repeat it in stock Weka:", Code("\n".join([convert, *details.stock_commands]))]
        sections.append(Section(title, blocks, folded=True))
    return Section("Each cell: tree, errors and command", sections)


def _inputs(run: StoredRun) -> Section:
    blocks: list[Block] = []
    for name, source in run.inputs.items():
        parts: list[Block] = [*understood(source.summary)]
        if source.settings:
            rows = [[f"{name}.{key}", *described] for key, described in source.settings.items()]
            parts.append(Table("Assumptions", ["Setting", "Value", "Meaning"], rows, labels=3))
        if source.checksums:
            parts.append(Table("Files", ["File", "SHA-256"], list(source.checksums.items()), labels=2))
        blocks.append(Section(source.title, parts))
    versions = ", ".join(f"{name} {version}" for name, version in run.versions.items())
    return Section("Inputs, assumptions and versions", [*blocks, Section("Versions", [versions + "."])])
