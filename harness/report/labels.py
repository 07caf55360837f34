"""Writing labels beside the points of a plot, where they cover no point and no other label."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from harness.flows.table import Array
from harness.report.plotting import FONT_SIZE, GREY

Point = tuple[float, float]

_MARKER_RADIUS = 6  # all lengths are in typographic points
_CHARACTER_WIDTH = 0.6 * FONT_SIZE
_LINE_HEIGHT = 1.25 * FONT_SIZE
_DISTANCES = (8, 18, 30, 45, 65, 90)
_TRIES = 4
_DIRECTIONS = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)]


class Label(NamedTuple):
    """A text for one point, which is in the units of the data."""

    point: Point
    text: str


class _Place(NamedTuple):
    """Where one label stands, and how much it covers there."""

    box: Bbox
    distance: float  # from its point
    cost: float


def place_labels(axes: Axes, labels: Sequence[Label], markers: Sequence[Point]) -> None:
    """Write the labels, the first ones at the best places. Points that coincide get one label, with a line for each."""
    axes.autoscale_view()
    axes.set_autoscale_on(False)
    to_points = 72 / axes.figure.dpi

    def position(point: Point) -> Point:
        x, y = axes.transData.transform(point) * to_points
        return float(x), float(y)

    groups: dict[Point, list[str]] = {}
    for point, text in labels:
        near = (other for other in groups if math.dist(position(other), position(point)) < _MARKER_RADIUS)
        groups.setdefault(next(near, point), []).append(text)

    sizes = {
        position(point): (_CHARACTER_WIDTH * max(map(len, lines)), _LINE_HEIGHT * len(lines))
        for point, lines in groups.items()
    }
    places = _best_arrangement(sizes, list(map(position, markers)), Bbox(axes.bbox.get_points() * to_points))
    for point, lines in groups.items():
        _write(axes, Label(point, "\n".join(lines)), position(point), places[position(point)])


def _best_arrangement(sizes: Mapping[Point, Point], markers: Sequence[Point], inside: Bbox) -> dict[Point, _Place]:
    """Place the labels in their order. If some are left with a bad place, try again with those first."""
    order, tried = list(sizes), []
    for _ in range(_TRIES):
        places = _arrangement({point: sizes[point] for point in order}, markers, inside)
        tried.append(places)
        badly_placed = [point for point in order if places[point].cost]
        if not badly_placed:
            break
        order = list(dict.fromkeys([*badly_placed, *order]))
    return min(tried, key=lambda places: sum(place.cost for place in places.values()))


def _arrangement(sizes: Mapping[Point, Point], markers: Sequence[Point], inside: Bbox) -> dict[Point, _Place]:
    """Give each label in turn the nearest of the best places that are left."""
    taken = [Bbox([marker] * 2).padded(_MARKER_RADIUS) for marker in markers]
    leaders: list[Path] = []
    places = {}
    for point, size in sizes.items():
        options = (_Place(box, far, _cost(point, box, inside, taken, leaders)) for far, box in _places(point, size))
        places[point] = min(options, key=lambda place: place.cost)
        taken.append(places[point].box.padded(1))
        leaders.append(_leader(point, places[point].box))
    return places


def _write(axes: Axes, label: Label, position: Point, place: _Place) -> None:
    """Write a label, with a line to its point unless it stands right beside, above or below it."""
    (x, y), box = position, place.box
    right, up = _nearest(position, box) - position
    if place.distance > _DISTANCES[0] or (right and up):
        leader = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "shrinkA": 0, "shrinkB": _MARKER_RADIUS - 1}
        axes.annotate("", label.point, (right, up), textcoords="offset points", arrowprops=leader)
    side, edge = ("right", box.x1) if box.x1 < x else ("left", box.x0)
    axes.annotate(
        label.text,
        label.point,
        (edge - x, (box.y0 + box.y1) / 2 - y),
        textcoords="offset points",
        ha=side,
        va="center",
        fontsize=FONT_SIZE,
        bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5, "alpha": 0.85},
    )


def _places(point: Point, size: Point) -> Iterator[tuple[float, Bbox]]:
    """Yield the boxes in which a label could stand, the nearest first, each with its distance from the point."""
    (x, y), (width, height) = point, size
    for distance in _DISTANCES:
        for right, up in _DIRECTIONS:
            left_edge = x + right * distance + (right - 1) * width / 2
            bottom_edge = y + up * distance + (up - 1) * height / 2
            yield distance, Bbox.from_bounds(left_edge, bottom_edge, width, height)


def _nearest(point: Point, box: Bbox) -> Array:
    return np.asarray(np.clip(point, box.min, box.max))


def _leader(point: Point, box: Bbox) -> Path:
    """Return the line from a point to its label."""
    return Path(np.array([point, _nearest(point, box)]))


def _cost(point: Point, box: Bbox, inside: Bbox, taken: Sequence[Bbox], leaders: Sequence[Path]) -> float:
    """Count what a label would cover. It counts less if it only lies on a line, or its own line crosses something."""
    is_inside = inside.contains(box.x0, box.y0) and inside.contains(box.x1, box.y1)
    covered = box.count_overlaps(taken) + (0 if is_inside else len(taken))
    if covered:
        return covered
    own = _leader(point, box)
    crossings = sum(own.intersects_bbox(other, filled=False) for other in taken if not other.contains(*point))
    crossings += sum(leader.intersects_bbox(box, filled=False) for leader in leaders)
    return crossings / (crossings + 1)
