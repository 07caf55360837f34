"""The paper's Figures 5 and 6, which plot a measure against the nodes, with a panel for each dataset."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from string import ascii_lowercase
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import EngFormatter, MaxNLocator

from harness.analysis.numbers import TOTAL_ADDRESSES, Key, compute, our_primaries, published_primaries, spell
from harness.analysis.tradeoff import Tradeoff
from harness.report.document import Figure, Gallery
from harness.report.labels import Label, place_labels
from harness.report.plotting import (
    FONT_SIZE,
    HOLLOW,
    WIDTH_INCHES,
    Style,
    add_legend,
    finish,
    scheme_styles,
    set_up_axes,
)
from harness.report.tree_figures import tree_figures
from harness.results.splits import CrossValidation, Split

_MOST_ADDRESSES_ON_A_LINEAR_SCALE = 2000
_PAPERS: Style = {"color": "#c4c4c4", "fillstyle": "full", "markersize": 10}  # ours shows on top of an equal one
_PANEL_INCHES = 2.7
_LEGEND_COLUMNS = 4
_TITLE_WIDTH = 76  # characters across the figure


class _Plotted(NamedTuple):
    number: int
    measure: str
    axis: str
    caption: str


_FIGURES = [
    _Plotted(5, "accuracy", "Accuracy (%)", "Accuracy"),
    _Plotted(6, "train_addresses", "Addresses in the training set", "Addresses in the training set"),
]


class _Point(NamedTuple):
    nodes: float
    value: float
    scheme: str


class _Line(NamedTuple):
    """The points of one split: ours, or the paper's."""

    split: Split
    points: list[_Point]
    published: bool


def paper_figures(tradeoffs: Sequence[Tradeoff], suffix: str = "") -> Gallery:
    """Draw Figures 1 and 2 for each trade-off, and 5 and 6 for all together, with `suffix` in their files' names."""
    figures = [figure for tradeoff in tradeoffs for figure in tree_figures(tradeoff)]
    with_trees = [tradeoff for tradeoff in tradeoffs if tradeoff.has_trees]
    if with_trees:
        figures += [_figure(plotted, with_trees, suffix) for plotted in _FIGURES]
    return Gallery(figures)


def _figure(plotted: _Plotted, tradeoffs: Sequence[Tradeoff], suffix: str) -> Figure:
    lines = [_lines(tradeoff, plotted.measure) for tradeoff in tradeoffs]
    legend = _legend(tradeoffs, has_papers=any(line.published for of_panel in lines for line in of_panel))
    columns = min(len(tradeoffs), 2)
    rows = math.ceil(len(tradeoffs) / columns)
    foot = 0.65 + 0.17 * math.ceil(len(legend) / _LEGEND_COLUMNS)
    height = rows * _PANEL_INCHES + foot
    canvas = Canvas((WIDTH_INCHES, height))
    margins = {"left": 0.115, "right": 0.97, "bottom": foot / height, "top": 1 - 0.4 / height}
    grid = canvas.add_gridspec(rows, columns, wspace=0.33, hspace=0.48, **margins)
    for number, (tradeoff, of_panel) in enumerate(zip(tradeoffs, lines, strict=True)):
        axes = canvas.add_subplot(grid[number])
        letter = ascii_lowercase[number % len(ascii_lowercase)]
        axes.set_title(
            textwrap.fill(f"({letter}) {tradeoff.title}", _TITLE_WIDTH // columns),
            loc="left",
            fontsize=FONT_SIZE,
            parse_math=False,
        )
        _draw_panel(axes, plotted, of_panel, scheme_styles(tradeoff))
    add_legend(canvas, legend, _LEGEND_COLUMNS)

    title = f"Figure {plotted.number}. {plotted.caption} against nodes. A line joins the schemes of one training set."
    if any(tradeoff.provenance.incomparable for tradeoff in tradeoffs):
        title += " Where the data is not the full one, the paper's points are not comparable with ours."
    points = {
        f"figure{plotted.number}-{tradeoff.name}": _as_rows(of_panel, plotted.measure)
        for tradeoff, of_panel in zip(tradeoffs, lines, strict=True)
    }
    return replace(finish(canvas, f"figure{plotted.number}{suffix}", title), points=points)


def _draw_panel(axes: Axes, plotted: _Plotted, lines: Sequence[_Line], styles: Mapping[str, Style]) -> None:
    points = [point for line in lines for point in line.points]
    set_up_axes(axes, plotted.axis, [point.nodes for point in points])
    for line in lines:
        left_to_right = sorted(line.points)
        nodes, values = [point.nodes for point in left_to_right], [point.value for point in left_to_right]
        axes.plot(nodes, values, color="#b5b5b5", linewidth=0.8, linestyle=":" if line.published else "-", zorder=1)
        for point in line.points:
            look = styles[point.scheme] | (_PAPERS if line.published else {"markersize": 5})
            axes.plot(point.nodes, point.value, zorder=2 if line.published else 3, **look)
    if plotted.measure != "accuracy":
        addresses = [point.value for point in points]
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        if max(addresses) > _MOST_ADDRESSES_ON_A_LINEAR_SCALE:
            axes.set_yscale("symlog")  # which, unlike "log", can show a count of zero
            axes.set_ylim(0.7 * min(addresses) - 0.3, 2 * max(addresses))
            axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    rolling = [line for line in lines if not isinstance(line.split, CrossValidation)]
    labels = [Label(max(line.points)[:2], line.split.train + " (paper)" * line.published) for line in rolling]
    place_labels(axes, labels, [(point.nodes, point.value) for point in points])


def _legend(tradeoffs: Sequence[Tradeoff], has_papers: bool) -> dict[str, Style]:
    styles = [scheme_styles(tradeoff) for tradeoff in tradeoffs]
    legend = {}
    for scheme, style in styles[0].items():
        is_ever_filled = any(of_panel[scheme]["fillstyle"] == "full" for of_panel in styles)
        legend[scheme] = style | {"fillstyle": "full" if is_ever_filled else "none"}
    return legend | HOLLOW | ({"grey: the paper": _PAPERS | {"marker": "o", "linestyle": ":"}} if has_papers else {})


def _as_rows(lines: Sequence[_Line], measure: str) -> list[list[str]]:
    """List the points that are drawn, under a header."""
    rows = [["source", "train", "scheme", "nodes", measure]]
    for line in lines:
        source = "paper" if line.published else "ours"
        for nodes, value, scheme in line.points:
            rows.append([source, line.split.train, scheme, spell("nodes", nodes), spell(measure, value)])
    return rows


def _lines(tradeoff: Tradeoff, measure: str) -> list[_Line]:
    """Return a line for each split that has points: first ours, and then the paper's."""
    ours, papers = our_primaries(tradeoff.cells), _papers_numbers()
    lines = [_Line(split, _points(tradeoff, split, measure, ours), published=False) for split in tradeoff.splits]
    lines += [_Line(split, _points(tradeoff, split, measure, papers), published=True) for split in tradeoff.splits]
    return [line for line in lines if line.points]


def _papers_numbers() -> dict[Key, float]:
    """Return the paper's primary numbers, with `train_addresses` for Table 1 too, which gives the two ends apart."""
    primaries = published_primaries()
    totals = {}
    for key in primaries:
        if key.measure == "source_addresses":
            totals[key._replace(measure="train_addresses")] = compute(key._replace(measure=TOTAL_ADDRESSES), primaries)
    return primaries | totals


def _points(tradeoff: Tradeoff, split: Split, measure: str, primaries: Mapping[Key, float]) -> list[_Point]:
    points = []
    for scheme in tradeoff.schemes:
        nodes_key = Key(tradeoff.dataset, split.train, scheme, "nodes")
        if nodes_key in primaries:
            value = compute(nodes_key._replace(measure=measure), primaries)
            points.append(_Point(primaries[nodes_key], value, scheme))
    return points
