import math
import re

import pytest

from harness.analysis import numbers
from harness.analysis.audit import audit_paper
from harness.analysis.numbers import Key, Published, published, published_primaries
from harness.analysis.statistics import Interval, interval
from harness.analysis.verdicts import all_exact, compare_number
from tests.support import shared

PAPER = ["gurekddcup-6percent", "gurekddcup", "unsw-nb15", "cidds-001"]


def verdicts(ours, incomparable=None):
    return {key: compare_number(number, ours, {}, incomparable or {}) for key, number in published().items()}


def numbers_in_table(paper, table):
    """List the numbers of one table in the paper's text, row by row."""
    rows = re.search(rf"(?s)\nTable {table}\.\n.*?(?=\nTable {table + 1}\.\n|$)", paper)[0].splitlines()
    label_columns = 1 if table in (1, 9) else 2
    cells = []
    for row in rows:
        if row.startswith("|"):
            cells += [cell.strip() for cell in row.removeprefix("|").split("|")[label_columns:]]
    return [cell for cell in cells if re.fullmatch(r"-?\d+(\.\d+)?", cell)]


def test_the_data_file_holds_the_papers_tables_in_order():
    paper = shared("paper.txt").read_text().replace("\u2212", "-").replace(",", "")
    for table in {number.table for number in published().values()}:
        printed = [
            number.printed
            for number in published().values()
            if number.table == table and number.key.measure != "result"
        ]
        assert numbers_in_table(paper, table) == printed


def test_the_published_numbers_can_be_replaced(monkeypatch):
    key = Key("mine", "1", "original", "nodes")
    number = Published(4, key, "7")
    monkeypatch.setattr(numbers, "published", lambda: {key: number})
    assert published_primaries() == {key: 7}
    assert compare_number(number, {key: 7}, {}, {}).verdict == "exact"
    assert audit_paper().checked == 0


def test_the_audit_computes_the_misprint_and_the_rounding():
    _, found = audit_paper()
    assert [(n.table, n.printed, value) for n, value, kind in found if kind == "misprint"] == [
        (9, "-0.05331", "-0.5331")
    ]
    assert [number.table for number, _, kind in found if kind == "rounding"] == [5] * 6


def test_the_papers_own_numbers_are_all_exact_despite_its_slips():
    found = verdicts(published_primaries())
    assert all_exact(found, PAPER)
    assert [found[Key("all", "all", f"truncate:{bits}", "w")].ours for bits in (8, 16, 24)] == [17, 14, 18]


@pytest.mark.parametrize(
    ("dataset", "train", "measure", "ours", "verdict"),
    [
        ("cidds-001", "1", "accuracy", 94.45394, "exact"),
        ("cidds-001", "1", "accuracy", 94.5, "close"),
        ("cidds-001", "1", "accuracy", 94.51, "differs"),
        ("gurekddcup-6percent", "all", "accuracy", 99.946, "close"),
        ("gurekddcup-6percent", "all", "accuracy", 99.95, "differs"),  # within 0.05 points, but a tenth of the error
        ("gurekddcup-6percent", "all", "fpr", 0.0141, "close"),
        ("gurekddcup-6percent", "all", "fpr", 0.0143, "differs"),
        ("gurekddcup-6percent", "all", "tpr", 0.9991, "differs"),
        ("cidds-001", "1", "nodes", 8853, "close"),
        ("cidds-001", "1", "nodes", 8854, "differs"),
    ],
)
def test_verdicts(dataset, train, measure, ours, verdict):
    key = Key(dataset, train, "original", measure)
    found = verdicts(published_primaries() | {key: ours})
    assert found[key].verdict == verdict
    assert all_exact(found, PAPER) == (verdict == "exact")
    if derived := found.get(key._replace(scheme="truncate:8", measure=f"{measure}_change")):
        assert derived.verdict == verdict


def test_absent_and_incomparable_data():
    ours = {key: value for key, value in published_primaries().items() if key.dataset != "cidds-001"}
    found = verdicts(ours, {"unsw-nb15": "a sample"})
    assert {(key.dataset, comparison.verdict) for key, comparison in found.items()} == {
        ("gurekddcup-6percent", "exact"),
        ("gurekddcup", "exact"),
        ("unsw-nb15", "not comparable"),
        ("cidds-001", "not run"),
        ("all", "not run"),
    }
    assert all_exact(found, PAPER[:2])
    assert not all_exact(found, PAPER[:3])
    assert not all_exact(found, ["darpa98"])


def test_the_interval_is_widened_for_overlap():
    differences = [1, -1] * 5  # variance 10/9; t is 2.262 at 9 degrees of freedom
    assert interval(differences, folds=True).high == pytest.approx(
        2.262 * math.sqrt((1 / 10 + 1 / 9) * 10 / 9), rel=1e-3
    )
    assert interval(differences, folds=False).low == pytest.approx(-2.262 * math.sqrt(1.1 * 10 / 9), rel=1e-3)
    assert interval([0, 0], folds=False).reading(0.5) == "too few splits to tell"
    bounds = [(-0.4, 0.4), (-0.4, 3), (-0.6, 0.1), (-2, -0.6)]
    assert [Interval(0, *pair).reading(0.5) for pair in bounds] == ["equivalent", "no worse", "undecided", "worse"]
