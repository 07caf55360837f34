"""The frontier: each scheme's detection against the size of its tree, labelled with what it discloses."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from harness.analysis.recommendation import Recommendation
from harness.analysis.tradeoff import MEASURES, Tradeoff
from harness.report.document import Figure, Gallery
from harness.report.labels import Label, Point, place_labels
from harness.report.plotting import GREY, HOLLOW, WIDTH_INCHES, Style, add_legend, finish, scheme_styles, set_up_axes
from harness.report.words import MEASURE_NAMES

_HALO: Style = {"color": "#ffe680", "marker": "o", "linestyle": ""}


def frontiers(tradeoff: Tradeoff) -> Gallery:
    """Draw the frontier of accuracy and that of macro recall."""
    recommendation = Recommendation(tradeoff)
    return Gallery([_frontier(recommendation, measure) for measure in MEASURES])


def _frontier(recommendation: Recommendation, measure: str) -> Figure:
    tradeoff, winner, measure_name = recommendation.tradeoff, recommendation.winner, MEASURE_NAMES[measure].capitalize()
    points: dict[str, Point] = {
        scheme: (measures["nodes"] if tradeoff.has_trees else place, measures[measure])
        for place, (scheme, measures) in enumerate(tradeoff.by_scheme.items(), start=1)
    }
    canvas = Canvas((WIDTH_INCHES, 4.1))
    axes = canvas.add_axes((0.1, 0.22, 0.88, 0.76))
    set_up_axes(axes, f"{measure_name} (%)", [size for size, _ in points.values()])
    if not tradeoff.has_trees:
        axes.set(xlabel="Schemes (this learner has no single tree)", xticks=[])

    styles = scheme_styles(tradeoff)
    for scheme, point in points.items():
        axes.plot(*point, markersize=7, zorder=3, **styles[scheme])
    legend = dict(HOLLOW) if len(recommendation.candidates) < len(points) else {}
    if winner:
        axes.plot(*points[winner], markersize=15, zorder=2, **_HALO)
        style: Style = {"color": GREY, "linestyle": "--", "linewidth": 0.8}
        axes.axhline(points[recommendation.best(measure)][1] - tradeoff.run.tolerance, **style)
        legend |= {"recommended": {**_HALO, "markersize": 10}, "the best candidate, less the tolerance": style}
    legend |= _draw_majority(axes, tradeoff.majority(measure))
    add_legend(canvas, legend, columns=2)

    winner_first = sorted(points, key=lambda scheme: scheme != winner)
    labels = [
        Label(points[scheme], f"{scheme} [{tradeoff.by_scheme[scheme]['disclosed']:,.0f}]") for scheme in winner_first
    ]
    place_labels(axes, labels, list(points.values()))
    title = (
        f"{tradeoff.title}: {MEASURE_NAMES[measure]} against size. Up and to the left is better. In brackets, how many "
        "hosts, networks or boundaries each scheme discloses."
    )
    return finish(canvas, f"frontier-{measure.replace('_', '-')}-{tradeoff.name}", title)


def _draw_majority(axes: Axes, detection: float) -> dict[str, Style]:
    """Mark what always giving the commonest class achieves. If that is far below, only the legend gives it."""
    label = f"always the commonest class: {detection:.1f} %"
    bottom, top = axes.get_ylim()
    if detection <= bottom - (top - bottom):  # a line so far down would squeeze the schemes together
        return {label: {"color": GREY, "linestyle": ""}}
    style: Style = {"color": GREY, "linestyle": ":"}
    axes.axhline(detection, **style)
    return {label: style}
