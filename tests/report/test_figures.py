import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.transforms import Bbox

from harness.report.labels import Label, place_labels
from harness.report.rules import Rule, rules_of


def test_no_label_lies_under_a_marker_or_another_label():
    random = np.random.RandomState(0)
    points = [(x, y) for x, y in np.concatenate([random.rand(5, 2), 0.5 + random.rand(4, 2) / 8, [[0.5, 0.5]] * 3])]
    canvas = Canvas((6.2, 4))
    axes = canvas.add_subplot()
    axes.plot(*zip(*points, strict=True), "o")
    axes.margins(0.16)
    place_labels(axes, [Label(point, f"truncate:{number} [1,000]") for number, point in enumerate(points)], points)
    canvas.draw_without_rendering()
    labels = [text for text in axes.texts if text.get_text()]
    boxes = [label.get_window_extent() for label in labels]
    markers = [Bbox([axes.transData.transform(point)] * 2).padded(5) for point in points]
    assert sum(len(label.get_text().splitlines()) for label in labels) == len(points)
    assert all(box.count_overlaps([*boxes, *markers]) == 1 for box in boxes)


def test_no_line_runs_through_a_label():
    points = {  # in a row under the top edge, as the schemes of a study often lie
        "k-range:16 [33]": (0.21, 0.845),
        "truncate:24 [187]": (0.3, 0.84),
        "k-prefix:64 [797]": (0.322, 0.827),
        "k-range:64 [21]": (0.152, 0.845),
        "scope [0]": (0.143, 0.842),
        "drop [0]": (0.162, 0.845),
    }
    canvas = Canvas((6.2, 4.1), dpi=72)
    axes = canvas.add_axes((0.1, 0.22, 0.88, 0.76), xlim=(0, 1), ylim=(0, 1))
    place_labels(axes, [Label(point, text) for text, point in points.items()], list(points.values()))
    canvas.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-1) for text in axes.texts if text.get_text()]
    lines = [text.arrow_patch.get_path() for text in axes.texts if not text.get_text()]
    assert lines and not any(line.intersects_bbox(box, filled=False) for line in lines for box in boxes)


def test_figures_5_and_6_are_one_picture_each(reproduced):
    assert sorted(path.name for path in reproduced.glob("figures/figure[56]*.png")) == ["figure5.png", "figure6.png"]


def test_rules_join_bounds_and_leaves():
    outline = [(-1, "bytes > 5"), (-1, "bytes <= 5: a: b (9.0/1.0)"), (0, "bytes <= 90"), (2, "bytes <= 20")]
    outline += [(3, "proto = tcp: c (2.0)"), (3, "proto = udp: c (3.0)"), (3, "... 1 empty branch of proto")]
    assert rules_of(outline, ["a: b", "b", "c"]) == [
        Rule("a: b", 9, 1, "bytes is at most 5"),
        Rule("c", 5, 0, "bytes is above 5 and at most 20; proto is tcp or udp"),
    ]
