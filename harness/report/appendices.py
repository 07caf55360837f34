"""The record of a run that the pages share: what failed, each cell in detail, and the inputs."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from harness.report.document import Block, Code, Section, Table, Tree, cell_anchor
from harness.report.inputs import understood
from harness.report.measure_tables import confusion_table
from harness.report.words import counted, listed
from harness.results.metrics import total_matrix
from harness.results.stored import Provenance, StoredRun, tree_file

_ResultRow = Mapping[Hashable, Any]


def failure_lines(run: StoredRun) -> list[str]:
    """Name each cell that failed, with the cause."""
    failed = run.results[run.results.status != "done"]
    return [
        f"Failed: {run.inputs[row['dataset']].title}, {_describe_cell(row)}. {row['cause']}"
        for row in failed.to_dict("records")
    ]


def cells_section(run: StoredRun) -> Section:
    """Show each cell's tree, its confusion matrix and the commands that repeat it."""
    sections = [_cell_section(run, row) for row in run.results.to_dict("records")]
    return Section("Each cell: tree, errors and command", sections)


def inputs_section(run: StoredRun) -> Section:
    """Show how each input was read, and the versions of the software."""
    sections = [_input_section(name, provenance) for name, provenance in run.inputs.items()]
    return Section("Inputs, assumptions and versions", [versions(run), *sections])


def versions(run: StoredRun) -> str:
    """Name the software that made a run."""
    named = [f"{name} {version}" for name, version in run.versions.items()]
    return f"Made with {listed(named)}." if named else "The run does not say which versions made it."


def files_table(provenance: Provenance) -> list[Block]:
    """List an input's files with their checksums, if it has any."""
    table = Table("Files", ["File", "SHA-256"], list(provenance.checksums.items()), labels=2)
    return [Section("The files and their checksums", [table], folded=True)] if table.rows else []


def _describe_cell(row: _ResultRow) -> str:
    return f"{row['train']} vs {row['test']}, {row['scheme']}, {row['classifier']}"


def _describe_outcome(row: _ResultRow) -> str:
    if row["status"] != "done":
        return "failed"
    outcome = f"{row['correct']:,} of {row['tested']:,} correct"
    if pd.notna(row["nodes"]):
        outcome += f", {counted(row['nodes'], 'node')}"
    return outcome


def _cell_section(run: StoredRun, row: _ResultRow) -> Section:
    provenance = run.inputs[row["dataset"]]
    details = run.cells[row["cell"]]
    blocks: list[Block] = []
    if row["status"] == "done":
        if details.outline:
            blocks.append(Tree(tree_file(row["cell"]), details.outline))
        classes = list(provenance.summary.classes)
        all_folds = total_matrix(details.confusions, len(classes))
        blocks.append(confusion_table(all_folds, classes))
    # Not `str.format`: the command holds the user's own words, which may have braces.
    convert = provenance.how_to_convert.replace("{scheme}", row["scheme"]).replace("{train}", row["train"])
    blocks += [_how_to_repeat(provenance), Code("\n".join([convert, *details.stock_commands]))]
    title = f"{provenance.title}, {_describe_cell(row)}: {_describe_outcome(row)}"
    if details.stock_check:
        title += f" ({details.stock_check})"
    return Section(title, blocks, folded=True, anchor=cell_anchor(row["cell"]))


def _how_to_repeat(provenance: Provenance) -> str:
    if provenance.role == "generated":
        return "To repeat it in stock Weka:"
    files = "the logs" if provenance.role == "own" else "the data folder"
    return f"To repeat it in stock Weka, run this beside {files} and any other file that it names:"


def _input_section(name: str, provenance: Provenance) -> Section:
    blocks: list[Block] = [*understood(provenance.summary)]
    if provenance.settings:
        rows = [[f"{name}.{setting}", value, meaning] for setting, (value, meaning) in provenance.settings.items()]
        blocks.append(Table("Assumptions", ["Setting", "Value", "Meaning"], rows, labels=3))
    return Section(provenance.title, [*blocks, *files_table(provenance)])
