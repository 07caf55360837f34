"""The paper's Figures 1 and 2, which show parts of trees, and 5 and 6, which plot a measure against the nodes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import EngFormatter

from harness.analysis.numbers import ORIGINAL, TOTAL_ADDRESSES, Key, compute, our_primaries, published_primaries, spell
from harness.analysis.tradeoff import Tradeoff
from harness.report.document import Figure, Gallery, Section
from harness.report.plotting import GREY, WIDTH_INCHES, Style, add_legend, finish, new_plot, scheme_styles
from harness.results.splits import CrossValidation, Split

_SCHEME_BY_FIGURE = {1: ORIGINAL, 2: "truncate:24"}
_LONGEST_LINE = 100  # characters of a tree's line
_MOST_ADDRESSES_ON_A_LINEAR_SCALE = 2000


class _Point(NamedTuple):
    nodes: float
    value: float
    scheme: str


class _Line(NamedTuple):
    """The points of one split: ours, or the paper's."""

    split: Split
    points: list[_Point]
    published: bool


def paper_figures_section(tradeoffs: Sequence[Tradeoff]) -> Section:
    """Draw the paper's figures for each trade-off that has trees."""
    galleries = []
    for tradeoff in tradeoffs:
        figures = _tree_figures(tradeoff)
        if tradeoff.has_trees:
            figures += [_accuracy_figure(tradeoff), _addresses_figure(tradeoff)]
        if figures:
            galleries.append(Gallery(figures))
    return Section("The paper's figures", galleries)


def _tree_figures(tradeoff: Tradeoff) -> list[Figure]:
    """Draw Figures 1 and 2, as far as their schemes were run and left a tree."""
    train = _split_with_most_training(tradeoff).train
    cells = tradeoff.cells[tradeoff.cells.train == train]
    figures = []
    for number, scheme in _SCHEME_BY_FIGURE.items():
        for cell in cells.cell[cells.scheme == scheme]:
            excerpt = tradeoff.run.cells[cell].excerpt
            if excerpt:
                title = f"Figure {number}. Part of the {scheme} tree. {tradeoff.title}, trained on {train}."
                figures.append(_draw_excerpt(excerpt, f"figure{number}-{tradeoff.name}", title))
    return figures


def _split_with_most_training(tradeoff: Tradeoff) -> Split:
    for split in tradeoff.splits:
        if isinstance(split, CrossValidation):
            return split
    return tradeoff.splits[-1]


def _draw_excerpt(excerpt: str, name: str, title: str) -> Figure:
    lines = [_shorten(line) for line in excerpt.split("\n")]
    longest = max(len(line) for line in lines)
    font_size = min(9.0, 715 / longest)  # so that the longest line fits the width
    height_inches = 0.5 + len(lines) * font_size / 56  # the title, and then the lines with their spacing
    canvas = Canvas((WIDTH_INCHES, height_inches))
    canvas.text(0.015, 0.98, title, va="top", fontsize=7, color=GREY, parse_math=False)
    text = "\n".join(lines)
    canvas.text(
        0.015, 0.03, text, va="bottom", family="monospace", fontsize=font_size, linespacing=1.25, parse_math=False
    )
    return finish(canvas, name, title)


def _shorten(line: str) -> str:
    if len(line) <= _LONGEST_LINE:
        return line
    return line[: _LONGEST_LINE - len("...")] + "..."


def _accuracy_figure(tradeoff: Tradeoff) -> Figure:
    """Draw Figure 5, in which each rolling split is named at the end of its line."""
    lines = _lines(tradeoff, "accuracy")
    canvas, axes = _plot_lines(tradeoff, lines, "Accuracy (%)")
    for line in lines:
        if not isinstance(line.split, CrossValidation):
            end = max(line.points)
            axes.annotate(
                line.split.train, (end.nodes, end.value), (6, -2), textcoords="offset points", fontsize=7, color=GREY
            )
    add_legend(axes, _legend(tradeoff, lines))
    figure = finish(canvas, f"figure5-{tradeoff.name}", f"Figure 5. Accuracy against nodes. {tradeoff.title}.")
    return replace(figure, points=_as_rows(lines, "accuracy"))


def _addresses_figure(tradeoff: Tradeoff) -> Figure:
    """Draw Figure 6, on a logarithmic scale if there are many addresses."""
    lines = _lines(tradeoff, "train_addresses")
    canvas, axes = _plot_lines(tradeoff, lines, "Addresses in the training set")
    if max(axes.get_ylim()) > _MOST_ADDRESSES_ON_A_LINEAR_SCALE:
        addresses = [point.value for line in lines for point in line.points]
        axes.set_yscale("symlog")  # which, unlike "log", can show a count of zero
        axes.set_ylim(0.7 * min(addresses) - 0.3, 1.5 * max(addresses))
        axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    add_legend(axes, _legend(tradeoff, lines))
    figure = finish(canvas, f"figure6-{tradeoff.name}", f"Figure 6. Addresses against nodes. {tradeoff.title}.")
    return replace(figure, points=_as_rows(lines, "train_addresses"))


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


def _plot_lines(tradeoff: Tradeoff, lines: Sequence[_Line], y_label: str) -> tuple[Canvas, Axes]:
    canvas, axes = new_plot(tradeoff.title, y_label, [point.nodes for line in lines for point in line.points])
    styles = scheme_styles(tradeoff)
    for line in lines:
        _draw_line(axes, line, styles)
    return canvas, axes


def _draw_line(axes: Axes, line: _Line, styles: Mapping[str, Style]) -> None:
    """Draw the schemes of one split, and join them from left to right."""
    if line.published:  # hollow and larger, so that our point shows inside an equal one of the paper's
        linestyle, fillstyle, markersize = ":", "none", 9
    else:
        linestyle, fillstyle, markersize = "-", "full", 6
    left_to_right = sorted(line.points)
    nodes = [point.nodes for point in left_to_right]
    values = [point.value for point in left_to_right]
    axes.plot(nodes, values, color="#b5b5b5", linewidth=0.8, linestyle=linestyle)
    for point in line.points:
        axes.plot(point.nodes, point.value, fillstyle=fillstyle, markersize=markersize, **styles[point.scheme])


def _legend(tradeoff: Tradeoff, lines: Sequence[_Line]) -> dict[str, Style]:
    legend = scheme_styles(tradeoff)
    if any(line.published for line in lines):
        label = "hollow: the paper"
        if tradeoff.provenance.incomparable:
            label += ",\nnot comparable"
        legend[label] = {"color": GREY, "marker": "o", "fillstyle": "none", "linestyle": ":"}
    return legend
