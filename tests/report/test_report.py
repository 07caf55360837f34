import csv
import json
import os
import shutil
import subprocess

import pandas as pd
import pytest
from matplotlib.figure import Figure as Canvas

from harness import cli
from tests.support import FIXTURES, NO_JAVA, iptrunc, traffic

LABELS = {"normal": "<script>alert(1)</script>", "scan": "=1+1", "bot": "50%_a&b|\\x{"}


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    frame = traffic().replace(LABELS).rename(columns={"port": "</script>$\\frac$ [0] {1}"})
    frame.to_csv(folder / "flows.csv", index=False)
    iptrunc("study", folder / "flows.csv", "--label", "attack", "--folds", 3, "--out", folder / "out")
    return folder / "out"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (program := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("Chromium is neither on the path nor named in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.mark.parametrize("report", ["hostile", "reproduced"])
def test_the_page_on_a_phone(browser, report, request):
    page, events = browser.new_page(viewport={"width": 375, "height": 667}, color_scheme="dark"), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happened: events.append(happened))
    page.on("request", lambda asked: asked.url.startswith("data:") or events.append(asked.url))
    page.goto(address := (request.getfixturevalue(report) / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator(".answer, .counts").first.bounding_box()["y"] < 300
    cell = page.locator("section > details", has=page.locator(".tree details, .tree")).nth(1)
    cell.locator("summary").first.click()
    cell.locator(".tree > summary").click()
    branch = cell.locator(".tree > details").first
    branch.locator("summary").first.click()
    branch.locator("div, details").first.wait_for()
    if report == "hostile":
        assert all(label in page.inner_text("main") for label in LABELS.values())
        assert LABELS["normal"] in cell.locator(".tree").inner_text()
    branch.locator("summary").first.click()
    assert not branch.locator("div, details").first.is_visible()
    assert events == [address]


def test_labels_stay_text_in_csv_and_markdown(hostile):
    cells = {
        cell for path in hostile.rglob("*.csv") for row in csv.reader(path.read_text().splitlines()) for cell in row
    }
    assert {"'=1+1", LABELS["bot"]} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]
    assert r"| \<script\>alert(1)\</script\> |" in (hostile / "report.md").read_text()


def test_all_tables_compile_as_latex(hostile, reproduced, tmp_path):
    assert r"50\%\_a\&b\textbar{}\textbackslash{}x\{" in (hostile / "tables" / "classes-traffic.tex").read_text()
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    tables = "\\clearpage\n".join(
        path.read_text() for out in (hostile, reproduced) for path in out.glob("tables/*.tex")
    )
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{tables}\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stdout[-2000:]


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
    assert "--strict" in iptrunc("reproduce", "--strict", cwd=tmp_path, status=1, env=NO_JAVA)
    assert "cidds-001 was not run" in iptrunc("reproduce", "--only", "cidds-001", cwd=tmp_path, env=NO_JAVA)
    assert not (tmp_path / "reports/paper/trees").exists()
