import csv
import json
import shutil

import pandas as pd
import pytest
from matplotlib.figure import Figure as Canvas

from harness import cli
from tests.report.conftest import LABELS
from tests.support import FIXTURES, NO_JAVA, iptrunc


def test_labels_stay_text_in_csv_and_markdown(hostile):
    cells = {
        cell for path in hostile.rglob("*.csv") for row in csv.reader(path.read_text().splitlines()) for cell in row
    }
    assert {"'=1+1", LABELS["bot"]} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]
    assert r"| \<script\>alert(1)\</script\> |" in (hostile / "report.md").read_text()
    assert r"50\%\_a\&b\textbar{}\textbackslash{}x\{" in (hostile / "tables" / "classes-traffic.tex").read_text()


def test_redrawing_needs_no_data_and_no_java(reproduced, tmp_path):
    for name in ("results.csv", "run.json"):
        shutil.copy(reproduced / name, tmp_path)
    iptrunc("report", tmp_path, env=NO_JAVA)
    drawn = [path.relative_to(reproduced) for path in reproduced.rglob("[!.]*.*") if path.parent.name != "trees"]
    assert [name for name in drawn if (tmp_path / name).read_bytes() != (reproduced / name).read_bytes()] == []


@pytest.mark.parametrize("fixture", ["results-1", "results-2", "results-3"])
def test_stored_results_of_every_format_open(tmp_path, fixture):
    assert "Use truncate:8" in iptrunc("report", FIXTURES / fixture, "--out", tmp_path, env=NO_JAVA)
    assert (tmp_path / "results.csv").read_bytes() == (FIXTURES / fixture / "results.csv").read_bytes()
    stored = json.loads((tmp_path / "run.json").read_text())
    (tmp_path / "run.json").write_text(json.dumps(stored | {"format": 99}))
    assert "Upgrade iptrunc" in iptrunc("report", tmp_path, status=2)
    (tmp_path / "run.json").write_text("{")
    assert "damaged" in iptrunc("report", tmp_path, status=2)


def edits(stored):
    """Yield a stored run's two files, each time with one part emptied, mistyped or removed."""
    table, details = pd.read_csv(stored / "results.csv", dtype=str), json.loads((stored / "run.json").read_text())
    yield table[:0], details
    yield pd.concat([table, table[:1]]), details
    for name in table.columns[: table.columns.get_loc("cell") + 1]:
        for value in (None, "x", "-1", "0"):
            yield table.assign(**{name: [value, *table[name][1:]]}), details
    cell, source = next(iter(details["cells"])), details["sources"]["traffic"]
    for part in (details, details["cells"][cell], source, source["about"]):
        for name, original in list(part.items()):
            for value in (None, "x", [], {}, [[[9, 9, 9]]]):
                part[name] = value
                yield table, details
            part[name] = original


def test_edited_results_give_a_report_or_a_message(tmp_path, monkeypatch):
    monkeypatch.setattr(Canvas, "savefig", lambda *_, **__: None)  # it takes most of the time
    for table, details in edits(FIXTURES / "results-3"):
        table.to_csv(tmp_path / "results.csv", index=False)
        (tmp_path / "run.json").write_text(json.dumps(details))
        assert cli.run(["report", str(tmp_path), "--out", str(tmp_path / "out")]) in (0, 2)


def test_table_4_has_the_papers_shape(reproduced):
    table, cells = pd.read_csv(reproduced / "tables" / "table4.csv"), pd.read_csv(reproduced / "results.csv")
    assert list(table) == ["Dataset", "Train", "Test", "original", "truncate:8", "truncate:16", "truncate:24"]
    assert list(table["truncate:8"]) == list(cells.query("scheme == 'truncate:8' and train != 'all'").nodes)


def test_without_data_it_audits_and_runs_on_generated_traffic(tmp_path):
    printed = iptrunc("reproduce", cwd=tmp_path)
    assert all(words in printed for words in ("generated traffic", "iptrunc fetch cidds-001", "-0.5331", "440 not run"))
    assert set(pd.read_csv(tmp_path / "reports/paper/results.csv").test) == {"10-fold", "2~4", "3~4", "4"}
    assert "generated" not in (tmp_path / "reports/paper/tables/table3.csv").read_text().lower()
    assert len(pd.read_csv(tmp_path / "reports/paper/tables/table3-generated-demo.csv")) == 3
    assert "--strict" in iptrunc("reproduce", "--strict", cwd=tmp_path, status=1, env=NO_JAVA)
    assert "cidds-001 was not run" in iptrunc("reproduce", "--only", "cidds-001", cwd=tmp_path, env=NO_JAVA)
    assert not (tmp_path / "reports/paper/trees").exists()
