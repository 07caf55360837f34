"""The paper's Figures 1 and 2, which show parts of trees."""

from matplotlib.figure import Figure as Canvas

from harness.analysis.numbers import ORIGINAL
from harness.analysis.tradeoff import Tradeoff
from harness.report.document import Figure
from harness.report.plotting import FONT_SIZE, WIDTH_INCHES, finish

_SCHEME_BY_FIGURE = {1: ORIGINAL, 2: "truncate:24"}
_LONGEST_LINE = 90  # characters, which fill the width


def tree_figures(tradeoff: Tradeoff) -> list[Figure]:
    """Draw the two figures, as far as their schemes were run and left a tree."""
    figures = []
    for number, scheme in _SCHEME_BY_FIGURE.items():
        cell = tradeoff.fullest_cell(scheme)
        if cell and (excerpt := tradeoff.run.cells[cell].excerpt):
            title = f"Figure {number}. Part of the {scheme} tree. {tradeoff.title}, {tradeoff.fullest_training}."
            figures.append(_draw_excerpt(excerpt, f"figure{number}-{tradeoff.name}", title))
    return figures


def _draw_excerpt(excerpt: str, name: str, title: str) -> Figure:
    lines = [line if len(line) <= _LONGEST_LINE else line[: _LONGEST_LINE - 3] + "..." for line in excerpt.split("\n")]
    canvas = Canvas((WIDTH_INCHES, 0.15 + len(lines) * FONT_SIZE / 54))
    style = {"family": "monospace", "fontsize": FONT_SIZE, "linespacing": 1.25, "parse_math": False}
    canvas.text(0.015, 0.5, "\n".join(lines), style, va="center")
    return finish(canvas, name, title)
