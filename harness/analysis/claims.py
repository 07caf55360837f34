"""The paper's three claims: that truncation makes the tree smaller, keeps its accuracy and hides the addresses."""

from enum import StrEnum
from typing import NamedTuple

import pandas as pd

from harness.analysis.numbers import ORIGINAL
from harness.defaults import PAPER_SCHEMES

TRUNCATIONS = tuple(scheme for scheme in PAPER_SCHEMES if scheme != ORIGINAL)
_PAPERS_WORST_LOSS = 2.0  # points; the paper calls a loss of "at most 2%" not significant


class Finding(StrEnum):
    """In how many of the truncated cells a claim is true: all, some or none."""

    HOLDS = "holds"
    PARTLY = "partly"
    FAILS = "fails"
    NOT_RUN = "not run"


class Claim(NamedTuple):
    """What was found about one claim, and the numbers behind it in words."""

    finding: Finding
    evidence: str


def judge_claims(finished: pd.DataFrame) -> list[Claim]:
    """Judge the three claims on every truncated cell: smaller trees, accuracy kept and addresses hidden."""
    cells = _truncated_beside_original(finished)
    if cells.empty:
        not_run = Claim(Finding.NOT_RUN, "it needs original and a truncation")
        return [not_run, not_run, not_run]
    return [_smaller_trees(cells), _accuracy_kept(cells), _addresses_hidden(cells)]


def _truncated_beside_original(cells: pd.DataFrame) -> pd.DataFrame:
    """Return the truncated cells, each with the original's measures of the same split, such as `nodes_original`."""
    truncated = cells[cells.scheme.isin(TRUNCATIONS)]
    original = cells[cells.scheme == ORIGINAL]
    return truncated.merge(original, on="train", suffixes=("", "_original"))


def _smaller_trees(cells: pd.DataFrame) -> Claim:
    change = 100 * (cells.nodes / cells.nodes_original - 1)
    return _claim(change < 0, f"nodes change by {change.min():+z.1f}% to {change.max():+z.1f}%")


def _accuracy_kept(cells: pd.DataFrame) -> Claim:
    change = cells.accuracy - cells.accuracy_original
    evidence = f"accuracy moves by {change.min():+z.2f} to {change.max():+z.2f} points"
    return _claim(change >= -_PAPERS_WORST_LOSS, evidence)


def _addresses_hidden(cells: pd.DataFrame) -> Claim:
    return _claim(cells.lone_hosts == 0, f"hosts alone behind a prefix: up to {cells.lone_hosts.max():,}")


def _claim(true_in_cell: "pd.Series[bool]", evidence: str) -> Claim:
    if true_in_cell.all():
        finding = Finding.HOLDS
    elif true_in_cell.any():
        finding = Finding.PARTLY
    else:
        finding = Finding.FAILS
    return Claim(finding, f"true in {true_in_cell.sum()} of {len(true_in_cell)} cells; {evidence}")
