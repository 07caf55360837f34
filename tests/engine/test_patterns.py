import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.engine.learner import Learner
from harness.engine.patterns import distinct_patterns
from harness.engine.tree import parse_tree
from harness.errors import WorkerBugError
from harness.flows.table import Column


def both_scorings(seed, options):
    from harness.engine.model import Model

    random, train, test = np.random.RandomState(seed), np.arange(400), np.arange(400, 2400)
    rows = len(train) + len(test)
    # Thresholds with more digits than Weka prints, and test values on them and a hair to either side.
    fine = random.choice(random.rand(12) * random.choice([1e-3, 1, 1e9]), rows)
    fine[test] += random.choice([0, 0, 1e-9, 3e-7, 9e-7, 1.1e-6, 1e-3], len(test)) * random.choice([-1, 1], len(test))
    size, host = random.randint(20, size=rows).astype(float), random.randint(14, size=rows)
    host[train] %= 11  # three values are declared but never trained on
    label = (
        np.searchsorted(np.sort(fine)[::600], fine) + (host % 3 == 0) * (size > 9) + (random.rand(rows) < 0.05)
    ) % 3
    fine[random.rand(rows) < 0.1], size[random.rand(rows) < 0.1], host[random.rand(rows) < 0.1] = np.nan, np.nan, -1
    columns = {
        "fine": Column(fine),
        "size": Column(size),
        "host": Column(host, tuple(f"h{number}" for number in range(14))),
        "class": Column(label, ("a", "b", "c")),
    }
    model = Model.train(Learner(options=options), columns, train)
    patterns, short = len(distinct_patterns(model.tree, columns, test)[0]), model.predict(columns, test)
    model.tree = None  # now Weka scores every row
    return patterns, short, model.predict(columns, test)


@settings(max_examples=60)
@given(
    st.integers(0, 10**6),
    st.sampled_from([(), (), ("-U",), ("-B",), ("-A",), ("-S",), ("-doNotMakeSplitPointActualValue",)]),
)
def test_scoring_each_pattern_once_equals_scoring_every_row(worker, seed, options):
    patterns, short, plain = worker.call(both_scorings, seed, options)
    assert patterns < 2000
    np.testing.assert_array_equal(short, plain)


def test_unseen_hosts_are_not_followed_down_every_branch():
    lines = [f"host = h{n}\n|   size <= {n}.5: a (1.0)\n|   size > {n}.5: b (1.0)" for n in range(50)]
    columns = {"host": Column(np.full(900, -1), tuple(f"h{n}" for n in range(50))), "size": Column(np.arange(900.0))}
    examples, _ = distinct_patterns(parse_tree("\n".join(lines)), columns, np.arange(900))
    assert len(examples) == 51


def score_under_another_header():
    from harness.engine.model import Model

    codes = np.arange(20) % 2
    model = Model.train(Learner(), {"x": Column(codes * 1.0), "y": Column(codes, ("a", "b"))}, np.arange(20))
    model.predict({"x": Column(codes * 1.0), "y": Column(codes, ("b", "a"))}, np.arange(20))


def test_another_header_is_refused(worker):
    with pytest.raises(WorkerBugError, match="another header"):
        worker.call(score_under_another_header)
