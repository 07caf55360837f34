"""The size of the type, and whether anything is lost, in the printed page and the compiled LaTeX."""

import csv
import io
import re
import shutil
import subprocess
from collections import Counter

import pytest
from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage

from harness.report.document import Table
from harness.report.latex import as_latex
from tests.report.conftest import STATES

NUMBER = re.compile(r"\d+\.\d+|\d\d+")
POINTS_A_MILLIMETRE = 72 / 25.4


def characters(pdf):
    """Yield each character of a PDF, in the order drawn, with the width of its page."""
    resources = PDFResourceManager()
    device = PDFPageAggregator(resources)
    for page in PDFPage.get_pages(io.BytesIO(pdf)):
        PDFPageInterpreter(resources, device).process_page(page)
        layout = device.get_result()
        yield from ((item, layout.width) for item in layout if isinstance(item, LTChar))


def numbers_in(drawn):
    text, previous = [], None
    for character, _ in drawn:
        is_apart = previous and (abs(character.y0 - previous.y0) > 2 or abs(character.x0 - previous.x1) > 1.5)
        text.append(" " * bool(is_apart) + character.get_text())
        previous = character
    return Counter(NUMBER.findall("".join(text)))


@pytest.mark.parametrize("state", STATES)
def test_the_printed_page(browser, state, request):
    page = browser.new_page()
    page.goto((request.getfixturevalue(state) / "report.html").as_uri())
    cells = page.eval_on_selector_all(
        "td:not(.words)", "cells => cells.map((cell) => cell.firstChild?.textContent ?? '')"
    )
    drawn = list(characters(page.pdf(format="A4")))
    assert min(character.size for character, _ in drawn) >= 8
    assert max(character.x1 - width for character, width in drawn) <= -11 * POINTS_A_MILLIMETRE
    assert not Counter(NUMBER.findall(" ".join(cells))) - numbers_in(drawn)


@pytest.mark.parametrize("state", [*STATES, "reproduced"])
def test_the_tables_in_latex(state, request, tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    paths = sorted(request.getfixturevalue(state).glob("tables/*.tex"))
    tables = [path.read_text() for path in paths]
    assert all(
        rf"\label{{tab:{path.stem}}}" in table and r"\caption{" in table
        for path, table in zip(paths, tables, strict=True)
    )
    body = "\\clearpage\n".join(tables)
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,longtable}}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL
    )
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-2000:]
    assert not re.findall(r"(?:Overfull|Float too large|multiply).*", log)
    drawn = list(characters((tmp_path / "all.pdf").read_bytes()))
    # 8 of TeX's points are 7.97 of PDF's. Its bitmap fonts, of a few symbols, state no size.
    assert min(character.size for character, _ in drawn if character.get_text().isalnum()) >= 7.9
    values = [
        cell for path in paths for row in csv.reader(path.with_suffix(".csv").read_text().splitlines()) for cell in row
    ]
    assert not Counter(cell.lstrip("+-") for cell in values if NUMBER.fullmatch(cell.lstrip("+-"))) - numbers_in(drawn)


def test_latex_breaks_a_long_name_at_its_hyphen_and_a_heading_not_at_all():
    row = [*["Percent-GureKDDCup"] * 3, "7"]
    table = as_latex(Table("Sizes", ["Dataset", "Train", "Test", "Splits"], [row], name="sizes", labels=3))
    assert "Splits" in table
    assert r"Percent-\allowbreak{}GureKDDCup" in table
