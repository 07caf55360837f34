"""The paper's Figures 1, 2, 5 and 6, and the frontier."""

import io
import math
import warnings
from collections.abc import Mapping
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from harness.analysis.numbers import Key, compute, our_primaries, published_primaries
from harness.analysis.tradeoff import Tradeoff
from harness.report.document import Figure

# Okabe and Ito's colours, each with its own shape, so that the figures also read in grey.
_COLOURS = ["#000000", "#0072b2", "#009e73", "#e69f00", "#d55e00", "#cc79a7", "#56b4e9"]
_SHAPES = "os^DvPX<>h"
_GREY = "#777777"
_AXES = {
    "accuracy": "Accuracy (%)",
    "macro_recall": "Macro recall (%)",
    "train_addresses": "Addresses in the training set",
}


def _finish(canvas: Canvas, name: str, title: str) -> Figure:
    png, pdf = io.BytesIO(), io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # a glyph that the font lacks is drawn as a box
        canvas.savefig(png, format="png", dpi=160, pil_kwargs={"compress_level": 3})
        canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Figure(name, title, png.getvalue(), pdf.getvalue())


def _styles(series: Tradeoff) -> dict[str, dict[str, Any]]:
    looks = zip(series.cells.scheme.unique(), cycle(_COLOURS), cycle(_SHAPES))
    return {scheme: {"color": colour, "marker": shape, "linestyle": ""} for scheme, colour, shape in looks}


def _plot(series: Tradeoff, measure: str, nodes: list[float]) -> tuple[Canvas, Axes]:
    canvas = Canvas((6.2, 3.7))
    axes = canvas.add_axes((0.13, 0.14, 0.6, 0.77))
    axes.set(xlabel="Nodes in the tree", ylabel=_AXES[measure])
    axes.ticklabel_format(useOffset=False, style="plain")
    if max(nodes) > 10 * min(nodes):
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(LogLocator(subs=[1]))
        axes.xaxis.set_minor_formatter(NullFormatter())
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_title(series.title, loc="left", fontsize=11, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e6e6")
    axes.margins(0.08)
    return canvas, axes


def _legend(axes: Axes, styles: Mapping[str, dict[str, Any]]) -> None:
    handles = [Line2D([], [], label=label, **style) for label, style in styles.items()]
    axes.legend(handles=handles, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, fontsize=8.5)


def against_nodes(series: Tradeoff, measure: str, name: str, title: str) -> Figure:
    """A line joins the schemes of one split. The paper's points are hollow."""
    dataset, styles = series.cells.dataset.iloc[0], _styles(series)
    sides = {"full": our_primaries(series.cells), "none": published_primaries()}
    for key in [key for key in sides["none"] if key.measure == "source_addresses"]:  # Table 1 has them by end
        sides["none"][key._replace(measure="train_addresses")] = compute(
            key._replace(measure="addresses"), sides["none"]
        )
    points = {
        (fill, train): [
            (numbers[key], compute(key._replace(measure=measure), numbers), scheme)
            for scheme in styles
            if (key := Key(dataset, train, scheme, "nodes")) in numbers
        ]
        for fill, numbers in sides.items()
        for train in series.cells.train.unique()
    }
    canvas, axes = _plot(series, measure, [nodes for line in points.values() for nodes, _, _ in line])
    for (fill, train), line in points.items():
        if line:
            x, y, _ = zip(*sorted(line), strict=True)
            axes.plot(x, y, color="#b5b5b5", linewidth=0.8, linestyle="-" if fill == "full" else ":")
            if measure == "accuracy" and train != "all":
                axes.annotate(train, (x[-1], y[-1]), (6, -2), textcoords="offset points", fontsize=7, color=_GREY)
        for nodes, value, scheme in line:
            axes.plot(nodes, value, fillstyle=fill, markersize=6 if fill == "full" else 9, **styles[scheme])
    if measure == "train_addresses" and max(axes.get_ylim()) > 2000:
        axes.set_yscale("symlog")
        values = [value for line in points.values() for _, value, _ in line]
        axes.set_ylim(0.7 * min(values) - 0.3, 1.5 * max(values))
        axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    if any(line for (fill, _), line in points.items() if fill == "none"):
        label = "hollow: the paper" + (",\nnot comparable" if series.source.incomparable else "")
        styles[label] = {"color": _GREY, "marker": "o", "fillstyle": "none", "linestyle": ":"}
    _legend(axes, styles)
    return _finish(canvas, f"{name}-{series.name}", f"{title} {series.title}.")


def frontier(series: Tradeoff, measure: str) -> Figure:
    """Size against detection. Up and left is better, and only filled points hide enough."""
    sized = not math.isnan(next(iter(series.summary.values()))["nodes"])
    across = {s: row["nodes"] if sized else position + 1 for position, (s, row) in enumerate(series.summary.items())}
    canvas, axes = _plot(series, measure, list(across.values()))
    if not sized:
        axes.set(xlabel="Schemes (this learner has no single tree)", xticks=[])
    styles = {scheme: style for scheme, style in _styles(series).items() if scheme in series.summary}
    steps: list[tuple[float, float]] = []
    for scheme in sorted(across, key=lambda s: (across[s], -series.summary[s][measure])):
        point = across[scheme], series.summary[scheme][measure]
        styles[scheme]["fillstyle"] = "full" if series.hides(scheme) else "none"
        axes.plot(*point, markersize=8, zorder=3, **styles[scheme])
        if series.hides(scheme) and (not steps or point[1] > steps[-1][1]):
            steps.append(point)
        if scheme == series.recommended:
            styles["recommended"] = {
                "color": _GREY,
                "marker": "o",
                "fillstyle": "none",
                "linestyle": "",
                "markersize": 12,
            }
            axes.plot(*point, **styles["recommended"])[0].set_markersize(18)
    if not all(map(series.hides, series.summary)):
        styles["hollow: hides\ntoo little"] = {"linestyle": ""}
    if sized and len(steps) > 1:
        styles["frontier"] = {"color": _GREY, "linewidth": 1}
        axes.step(*zip(*steps, strict=True), where="post", **styles["frontier"])
    if "original" in series.summary:
        styles["least acceptable"] = {"color": _GREY, "linestyle": "--", "linewidth": 1}
        axes.axhline(series.summary["original"][measure] - series.run.tolerance, **styles["least acceptable"])
    baseline = next(iter(series.summary.values()))[f"majority_{measure}"]
    low, high = axes.get_ylim()
    styles[f"majority: {baseline:.1f} %"] = {"color": _GREY, "linestyle": ":" if baseline > 2 * low - high else ""}
    if baseline > 2 * low - high:  # farther down, it would squeeze the schemes into one line
        axes.axhline(baseline, color=_GREY, linestyle=":")
    _legend(axes, styles)
    title = (
        f"{_AXES[measure][:-4]} against size. "
        f"Filled points keep {series.run.min_hosts} or more hosts and {series.run.min_addresses:,} or more addresses "
        "behind every value."
    )
    return _finish(canvas, f"frontier-{measure.replace('_', '-')}-{series.name}", title)


def excerpt(text: str, name: str, title: str) -> Figure:
    lines = [line if len(line) <= 100 else line[:97] + "..." for line in text.split("\n")]
    size = min(9.0, 715 / max(map(len, lines)))
    canvas = Canvas((6.2, 0.5 + len(lines) * size / 56))
    canvas.text(0.015, 0.98, title, va="top", fontsize=7, color=_GREY, parse_math=False)
    canvas.text(
        0.015,
        0.03,
        "\n".join(lines),
        va="bottom",
        family="monospace",
        fontsize=size,
        linespacing=1.25,
        parse_math=False,
    )
    return _finish(canvas, name, title)
