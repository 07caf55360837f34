"""The tables of `reproduce --sweep`: how far each assumption moves a result. They change no verdict."""

from collections.abc import Sequence

import pandas as pd

from harness.analysis import numbers
from harness.analysis.claims import judge_claims
from harness.analysis.numbers import Key, spell
from harness.report.document import Block, Entry, Row, Section, Table, number
from harness.results.stored import StoredRun, Variation

_AS_RUN = "(as run)"
_CAUTION = (
    "This is exploration, and changes no verdict. Each row changes one assumption, on the dataset's cheapest split. "
    "Among many tries, one may match the paper by chance, so say what you tried if you report a match."
)


def exploration_section(run: StoredRun) -> Section:
    """Show the sweep of each dataset. The section is empty if there was none."""
    blocks: list[Block] = []
    for dataset, provenance in run.inputs.items():
        variations = [variation for variation in run.sweep if variation.dataset == dataset]
        trained = [cell["train"] for variation in variations for cell in variation.cells]
        if trained:
            results = run.results
            as_run = results[(results.dataset == dataset) & (results.train == trained[0]) & (results.status == "done")]
            cells = {_AS_RUN: as_run} | {v.name: pd.DataFrame(v.cells) for v in variations if v.cells}
            blocks += [
                _movement_table(dataset, provenance.title, cells),
                _claims_table(dataset, provenance.title, cells),
            ]
        blocks += _not_run(variations)
    return Section("Exploration: one assumption changed at a time", [_CAUTION, *blocks] if blocks else [])


def _movement_table(dataset: str, title: str, cells: dict[str, pd.DataFrame]) -> Table:
    as_run = {cell["scheme"]: cell for cell in cells[_AS_RUN].to_dict("records")}
    rows: list[Row] = []
    for setting, table in cells.items():
        for cell in table.to_dict("records"):
            row = [setting, cell["scheme"]]
            for measure, decimals in (("accuracy", 4), ("nodes", 0)):
                before = as_run.get(cell["scheme"]) if setting != _AS_RUN else None
                moved = number(cell[measure] - before[measure], decimals, signed=True) if before else ""
                published = numbers.published().get(Key(dataset, cell["train"], cell["scheme"], measure))
                row += [spell(measure, cell[measure]), moved, published.printed if published else ""]
            rows.append(row)
    header = ["Setting", "Scheme", "Accuracy (%)", "Accuracy moved by", "Paper's accuracy"]
    header += ["Nodes", "Nodes moved by", "Paper's nodes"]
    first = next(table.iloc[0] for table in cells.values() if len(table))
    caption = f"{title}, {first['train']} vs {first['test']}: how far each setting moves the result"
    return Table(caption, header, rows, name=f"sweep-{dataset}", labels=2, row_name="{}, {}")


def _claims_table(dataset: str, title: str, cells: dict[str, pd.DataFrame]) -> Table:
    rows: list[Row] = []
    for setting, table in cells.items():
        rows.append([setting, *(Entry("", verdict=c.finding, remark=c.evidence) for c in judge_claims(table))])
    header = ["Setting", "Smaller trees", "Accuracy kept", "Addresses hidden"]
    caption = f"{title}: the paper's three claims on that split, under each setting"
    return Table(caption, header, rows, name=f"sweep-claims-{dataset}", labels=4)


def _not_run(variations: Sequence[Variation]) -> list[str]:
    return [
        f"{variation.dataset}.{variation.name} did not run in full. {variation.cause}"
        for variation in variations
        if variation.cause
    ]
