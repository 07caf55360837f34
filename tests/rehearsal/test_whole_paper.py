"""A rehearsal of the whole paper on small generated files, with independently worked out numbers as the published."""

import csv
from dataclasses import replace

import pandas as pd
import pytest

from benchmarks import generated, traffic
from harness.analysis import numbers
from harness.analysis.numbers import Key, Published
from harness.datasets.catalogue import recipes
from tests.rehearsal.independent import BITS, TRUNCATIONS, printed_numbers, run_cells
from tests.support import iptrunc

SCHEMES = list(BITS)
TITLES = {
    "gurekddcup-6percent": "6 Percent-GureKDDCup'99",
    "gurekddcup": "GureKDDCup'99",
    "unsw-nb15": "UNSW-NB15",
    "cidds-001": "CIDDS-001",
}
WEEKS = {"gurekddcup": 7, "unsw-nb15": 4, "cidds-001": 2}


@pytest.fixture
def data(tmp_path, monkeypatch):
    """The four datasets, with numbers that say little of the class, so that the trees use the addresses."""
    monkeypatch.setattr(traffic, "_LOG_STEP", 0.1)
    generated.gure_6percent(tmp_path / "data", 1000)
    generated.gure(tmp_path / "data", 50)
    generated.unsw(tmp_path / "data", [400] * 4)
    generated.cidds(tmp_path / "data", [900, 400], external_rows=200)
    return tmp_path / "data"


def test_the_rehearsal(data, tmp_path, monkeypatch):
    """One test, because every step needs the 44 runs of stock Weka."""
    cells = run_cells(data, tmp_path)
    theirs = printed_numbers(cells)
    assert {(key, table) for key, (table, _) in theirs.items()} == {
        (tuple(key), number.table) for key, number in numbers.published().items()
    }
    assert len(theirs) == 440
    for name in TITLES:  # the generated files are to count as the official ones
        recipe = recipes()[name]
        small = replace(recipe, rows=None, files=[file._replace(rows=None) for file in recipe.files])
        monkeypatch.setitem(recipes(), name, small)

    def reproduce(changes, *options, status):
        published = {
            Key(*key): Published(table, Key(*key), changes.get(key, text)) for key, (table, text) in theirs.items()
        }
        monkeypatch.setattr(numbers, "published", lambda: published)
        for drawn in (tmp_path / "cache").glob("results/*"):
            if b"report.html" in drawn.read_bytes():  # the cache cannot know that the published numbers changed
                drawn.unlink()
        folders = ["--data", data, "--out", tmp_path / "out", "--cache", tmp_path / "cache"]
        printed = iptrunc("reproduce", "--strict", *folders, *options, status=status)
        comparison = pd.read_csv(tmp_path / "out" / "comparison.csv", dtype=str, keep_default_na=False)
        return printed, comparison.set_index(["dataset", "train", "scheme", "measure"])

    printed, comparison = reproduce({}, status=0)
    assert "440 exact, 0 close, 0 differs" in printed and "not those of the default" not in printed
    assert comparison.ours.to_dict() == {key: text for key, (_, text) in theirs.items()}
    assert "Every number that ran is exact." in (tmp_path / "out" / "report.md").read_text()
    check_tables(tmp_path / "out", {key: text for key, (_, text) in theirs.items()})
    check_claims(tmp_path / "out", cells)
    check_figures(tmp_path / "out", cells)
    assert "Nearest: --set cidds-001.preparation=A --set cidds-001.names=keep\n" in iptrunc(
        "check", "--data", data, "--only", "cidds-001"
    )

    check_disturbed(reproduce, cells, tmp_path / "out")

    printed, comparison = reproduce({}, "--only", "cidds-001", "--set", "cidds-001.preparation=C", status=1)
    assert "not those of the default assumptions. Changed: cidds-001.preparation=C." in printed
    assert comparison.verdict["cidds-001", "1", "original", "train_addresses"] in ("close", "differs")


def table(out, name):
    return list(csv.reader((out / name).read_text().splitlines()))[1:]


def check_tables(out, theirs):
    measures = ["accuracy", "accuracy_change", "tpr", "fpr", "tnr", "fnr"]
    measures += [f"{size}{part}" for size in ("nodes", "leaves") for part in ("", "_reduction", "_reduction_percent")]
    measures += ["source_addresses", "destination_addresses", "addresses"]
    measures += ["addresses_reduction", "addresses_reduction_percent"]
    assert [row[1:] for row in table(out, "tables/table1.csv")] == [
        [theirs.get(("gurekddcup-6percent", "all", scheme, measure), "") for scheme in SCHEMES] for measure in measures
    ]

    def span(first, last):
        return str(first) if first == last else f"{first}~{last}"

    splits = [(name, span(1, cut), span(cut + 1, last)) for name, last in WEEKS.items() for cut in range(1, last)]
    changes = [f"{side}_addresses_change{unit}" for side in ("train", "test") for unit in ("", "_percent")]
    for number, schemes, measures in [
        (2, [], []),
        (3, SCHEMES, ["accuracy"]),
        (4, SCHEMES, ["nodes"]),
        (5, TRUNCATIONS, ["accuracy_change"]),
        (6, TRUNCATIONS, ["nodes_change", "nodes_change_percent"]),
        (7, SCHEMES, ["train_addresses", "test_addresses"]),
        (8, TRUNCATIONS, changes),
    ]:
        assert table(out, f"tables/table{number}.csv") == [
            [TITLES[name], train, test, *(theirs[name, train, s, measure] for s in schemes for measure in measures)]
            for name, train, test in splits
        ]
    assert [row[1:] for row in table(out, "tables/table9.csv")] == [
        [scheme, *(theirs["all", "all", scheme, measure] for measure in ("result", "z", "w"))] for scheme in TRUNCATIONS
    ]


def check_claims(out, cells):
    def finding(truths):
        return "holds" if all(truths) else "partly" if any(truths) else "fails"

    expected = []
    for dataset, title in TITLES.items():
        pairs = [
            (cell, cells[name, train, "original"])
            for (name, train, scheme), cell in cells.items()
            if name == dataset and scheme != "original"
        ]
        smaller = [cell["nodes"] < original["nodes"] for cell, original in pairs]
        kept = [cell["accuracy"] >= original["accuracy"] - 2 for cell, original in pairs]
        expected.append(
            [title, finding(smaller), finding(kept), finding([not cell["lone_hosts"] for cell, _ in pairs])]
        )
    assert table(out, "tables/claims.csv") == expected
    assert len({finding for row in expected for finding in row[1:]}) == 3


def check_figures(out, cells):
    for dataset in TITLES:
        for figure, measure, spell in ((5, "accuracy", "{:.4f}".format), (6, "train_addresses", str)):
            points = [
                [train, scheme, str(cell["nodes"]), spell(cell[measure])]
                for (name, train, scheme), cell in cells.items()
                if name == dataset
            ]
            drawn = table(out, f"figures/figure{figure}-{dataset}.csv")
            assert drawn == [[source, *point] for source in ("ours", "paper") for point in points]


def check_disturbed(reproduce, cells, out):
    near, far, hosts = (
        ("unsw-nb15", "1", "truncate:8"),
        ("unsw-nb15", "1~2", "original"),
        ("gurekddcup", "1", "original"),
    )
    changes = {
        (*near, "accuracy"): f"{cells[near]['accuracy'] - 0.002:.4f}",
        (*far, "nodes"): str(2 * cells[far]["nodes"]),
        (*hosts, "test_addresses"): str(cells[hosts]["test_addresses"] + 100),
    }
    printed, comparison = reproduce(changes, status=1)
    assert "--strict: not every published number" in printed
    close = {(*near, "accuracy"), (*near, "accuracy_change")}
    close |= {("all", "all", "truncate:8", measure) for measure in ("result", "z", "w")}
    differs = {(*far, "nodes"), (*hosts, "test_addresses")}
    for cell, measure in ((far, "nodes"), (hosts, "test_addresses")):
        differs |= {(*cell[:2], s, f"{measure}_change{unit}") for s in TRUNCATIONS for unit in ("", "_percent")}
    assert set(comparison.index[comparison.verdict == "close"]) == close
    assert set(comparison.index[comparison.verdict == "differs"]) == differs
    assert comparison.difference[(*hosts, "test_addresses")] == "-100"

    causes = (out / "report.md").read_text().partition("## What was not reproduced, and why")[2].partition("\n## ")[0]
    of_gure, of_unsw = causes.split("### ")[1:]
    assert "1 of 48 address counts differ" in of_gure and "preparation differ" in of_gure
    assert "Every address count equals the paper's" in of_unsw and "unsw-nb15.ports=numeric" in of_unsw
