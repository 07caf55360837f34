"""What the figures share: the axes, the look of each scheme, the legend and the two formats."""

import io
import warnings
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from harness.analysis.tradeoff import Tradeoff
from harness.report.document import Figure

Style = dict[str, Any]  # keyword arguments of matplotlib's `Line2D`

GREY = "#777777"
WIDTH_INCHES = 6.2
# Okabe and Ito's colours, each with its own shape, so that the figures also read in grey.
_COLOURS = ["#000000", "#0072b2", "#009e73", "#e69f00", "#d55e00", "#cc79a7", "#56b4e9"]
_SHAPES = ["o", "s", "^", "D", "v", "P", "X", "<", ">", "h"]


def scheme_styles(tradeoff: Tradeoff) -> dict[str, Style]:
    """Give each scheme the colour and the shape that it has in every figure."""
    looks = zip(tradeoff.schemes, cycle(_COLOURS), cycle(_SHAPES))
    return {scheme: {"color": colour, "marker": shape, "linestyle": ""} for scheme, colour, shape in looks}


def new_plot(title: str, y_label: str, nodes: Sequence[float]) -> tuple[Canvas, Axes]:
    """Start an empty plot against the size of the tree, on a logarithmic scale if `nodes` lie far apart."""
    canvas = Canvas((WIDTH_INCHES, 3.7))
    axes = canvas.add_axes((0.13, 0.14, 0.6, 0.77))  # the legend goes to their right
    axes.set(xlabel="Nodes in the tree", ylabel=y_label)
    axes.ticklabel_format(useOffset=False, style="plain")
    if max(nodes) > 10 * min(nodes):
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(LogLocator(subs=[1]))
        axes.xaxis.set_minor_formatter(NullFormatter())
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_title(title, loc="left", fontsize=11, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e6e6")
    axes.margins(0.08)
    return canvas, axes


def add_legend(axes: Axes, legend: Mapping[str, Style]) -> None:
    """Put a legend beside the axes, with a line for each label and its style."""
    handles = [Line2D([], [], label=label, **style) for label, style in legend.items()]
    axes.legend(handles=handles, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, fontsize=8.5)


def finish(canvas: Canvas, name: str, title: str) -> Figure:
    """Turn a drawing into a PNG and a PDF, whose bytes are the same on each run."""
    png, pdf = io.BytesIO(), io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # a glyph that the font lacks is drawn as a box
        canvas.savefig(png, format="png", dpi=160, pil_kwargs={"compress_level": 3})
        canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Figure(name, title, png.getvalue(), pdf.getvalue())
