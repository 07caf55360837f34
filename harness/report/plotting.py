"""What the figures share: the axes, the look of each scheme, the legend and the two formats."""

import io
import warnings
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter

from harness.analysis.tradeoff import Tradeoff
from harness.report.document import Figure

Style = dict[str, Any]  # keyword arguments of matplotlib's `Line2D`

GREY = "#777777"
WIDTH_INCHES = 6.2
FONT_SIZE = 8
# In every figure, a hollow marker means this and nothing else.
HOLLOW = {"hollow: hides too little": {"linestyle": ""}}
# Okabe and Ito's colours, each with its own shape, so that the figures also read in grey.
_COLOURS = ["#000000", "#0072b2", "#009e73", "#e69f00", "#d55e00", "#cc79a7", "#56b4e9"]
_SHAPES = ["o", "s", "^", "D", "v", "P", "X", "<", ">", "h"]


def scheme_styles(tradeoff: Tradeoff) -> dict[str, Style]:
    """Give each scheme the colour and the shape that it has in every figure, hollow unless it meets the guarantee."""
    styles = {}
    for scheme, colour, shape in zip(tradeoff.run.results.scheme.unique(), cycle(_COLOURS), cycle(_SHAPES)):
        hides = scheme in tradeoff.by_scheme and tradeoff.hides(scheme)
        styles[scheme] = {"color": colour, "marker": shape, "linestyle": "", "fillstyle": "full" if hides else "none"}
    return styles


def set_up_axes(axes: Axes, y_label: str, nodes: Sequence[float]) -> None:
    """Prepare a plot against the size of the tree, on a logarithmic scale if `nodes` lie far apart."""
    axes.set_xlabel("Nodes in the tree", fontsize=FONT_SIZE + 1)
    axes.set_ylabel(y_label, fontsize=FONT_SIZE + 1)
    axes.tick_params(labelsize=FONT_SIZE)
    axes.ticklabel_format(useOffset=False, style="plain")
    if max(nodes) > 10 * min(nodes):
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(LogLocator(subs=[1]))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e6e6")
    axes.margins(0.2, 0.16)


def add_legend(canvas: Canvas, legend: Mapping[str, Style], columns: int) -> None:
    """Put a legend at the foot of a figure, with an entry for each label and its style."""
    handles = [Line2D([], [], label=label, **style) for label, style in legend.items()]
    canvas.legend(
        handles=handles, loc="lower center", ncols=columns, frameon=False, fontsize=FONT_SIZE, columnspacing=1.2
    )


def finish(canvas: Canvas, name: str, title: str) -> Figure:
    """Turn a drawing into a PNG and a PDF, whose bytes are the same on each run."""
    png, pdf = io.BytesIO(), io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # a glyph that the font lacks is drawn as a box
        canvas.savefig(png, format="png", dpi=160, pil_kwargs={"compress_level": 3})
        canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Figure(name, title, png.getvalue(), pdf.getvalue())
