"""The frontier: each scheme's detection against the size of its tree.

Up and to the left is better, and only the filled points hide enough. Each step that draws something returns its lines
of the legend.
"""

from collections.abc import Mapping
from typing import NamedTuple

from matplotlib.axes import Axes

from harness.analysis.recommendation import Recommendation
from harness.analysis.tradeoff import Tradeoff
from harness.report.document import Figure, Gallery
from harness.report.plotting import GREY, Style, add_legend, finish, new_plot, scheme_styles

_MEASURE_NAMES = {"accuracy": "Accuracy", "macro_recall": "Macro recall"}


class _Point(NamedTuple):
    size: float  # the nodes of the tree or, if there is none, the scheme's place in the list
    detection: float


def frontiers(tradeoff: Tradeoff) -> Gallery:
    """Draw the frontier of accuracy and that of macro recall."""
    return Gallery([_frontier(tradeoff, measure) for measure in _MEASURE_NAMES])


def _frontier(tradeoff: Tradeoff, measure: str) -> Figure:
    measure_name = _MEASURE_NAMES[measure]
    points = _points_left_to_right(tradeoff, measure)
    canvas, axes = new_plot(tradeoff.title, f"{measure_name} (%)", [point.size for point in points.values()])
    if not tradeoff.has_trees:
        axes.set(xlabel="Schemes (this learner has no single tree)", xticks=[])

    legend = _draw_schemes(axes, tradeoff, points)
    recommendation = Recommendation(tradeoff)
    if recommendation.winner:
        legend |= _draw_ring(axes, points[recommendation.winner])
    hiding = [point for scheme, point in points.items() if tradeoff.hides(scheme)]
    if len(hiding) < len(points):
        legend["hollow: hides\ntoo little"] = {"linestyle": ""}
    if tradeoff.has_trees:
        legend |= _draw_steps(axes, hiding)
    if recommendation.winner:
        legend |= _draw_least_acceptable(axes, points[recommendation.best(measure)].detection - tradeoff.run.tolerance)
    legend |= _draw_majority(axes, tradeoff.majority(measure))
    add_legend(axes, legend)

    title = (
        f"{measure_name} against size. Filled points keep {tradeoff.run.min_hosts} or more hosts and "
        f"{tradeoff.run.min_addresses:,} or more addresses behind every value."
    )
    return finish(canvas, f"frontier-{measure.replace('_', '-')}-{tradeoff.name}", title)


def _points_left_to_right(tradeoff: Tradeoff, measure: str) -> dict[str, _Point]:
    """Return each scheme's point, from the smallest tree to the largest. Of equal trees, the better comes first."""
    points = {}
    for place, (scheme, measures) in enumerate(tradeoff.by_scheme.items(), start=1):
        size = measures["nodes"] if tradeoff.has_trees else place
        points[scheme] = _Point(size, measures[measure])
    in_order = sorted(points, key=lambda scheme: (points[scheme].size, -points[scheme].detection))
    return {scheme: points[scheme] for scheme in in_order}


def _draw_schemes(axes: Axes, tradeoff: Tradeoff, points: Mapping[str, _Point]) -> dict[str, Style]:
    styles = {scheme: style for scheme, style in scheme_styles(tradeoff).items() if scheme in points}
    for scheme, point in points.items():
        styles[scheme]["fillstyle"] = "full" if tradeoff.hides(scheme) else "none"
        axes.plot(point.size, point.detection, markersize=8, zorder=3, **styles[scheme])
    return styles


def _draw_ring(axes: Axes, recommended: _Point) -> dict[str, Style]:
    ring: Style = {"color": GREY, "marker": "o", "fillstyle": "none", "linestyle": ""}
    axes.plot(recommended.size, recommended.detection, markersize=18, **ring)
    return {"recommended": {**ring, "markersize": 12}}


def _draw_steps(axes: Axes, left_to_right: list[_Point]) -> dict[str, Style]:
    """Join the points that detect better than every one with a smaller tree."""
    steps: list[_Point] = []
    for point in left_to_right:
        if not steps or point.detection > steps[-1].detection:
            steps.append(point)
    if len(steps) < 2:
        return {}
    style: Style = {"color": GREY, "linewidth": 1}
    axes.step([step.size for step in steps], [step.detection for step in steps], where="post", **style)
    return {"frontier": style}


def _draw_least_acceptable(axes: Axes, detection: float) -> dict[str, Style]:
    style: Style = {"color": GREY, "linestyle": "--", "linewidth": 1}
    axes.axhline(detection, **style)
    return {"least acceptable": style}


def _draw_majority(axes: Axes, detection: float) -> dict[str, Style]:
    """Mark what always giving the commonest class achieves. If that is far below, only the legend gives it."""
    label = f"majority: {detection:.1f} %"
    bottom, top = axes.get_ylim()
    height = top - bottom
    if detection <= bottom - height:  # a line so far down would squeeze the schemes together
        return {label: {"color": GREY, "linestyle": ""}}
    style: Style = {"color": GREY, "linestyle": ":"}
    axes.axhline(detection, **style)
    return {label: style}
