from contextlib import nullcontext

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.engine.learner import Learner
from tests.engine.tables import AWKWARD_TRAINING_ROWS, as_if_large, awkward_table, repetitive_table

SEEDS = st.integers(0, 10**6)
OPTIONS = st.sampled_from(["", "", "-U", "-M 1 -U -J", "-M 9", "-C 0.5", "-S -O", "-A", "-B"])


def quick_and_plain(columns, train, options, is_large):
    """Train both ways. Return whether midpoints were kept, then each way's answers on the other rows and its text."""
    from harness.engine.model import Model

    learner = Learner(options=tuple(options.split()))
    test = np.delete(np.arange(len(columns["class"].data)), train)
    with as_if_large() if is_large else nullcontext():
        quick, plain = (Model.train(learner, columns, train, quick=each) for each in (True, False))
    has_midpoints = quick.text != plain.text
    ours = quick.predict(columns, test), quick.with_default_thresholds()[0]
    plain.tree = None  # now Weka scores every row
    return has_midpoints, ours, (plain.predict(columns, test), plain.text)


def assert_quick_equals_plain(worker, columns, train, options, is_large):
    _, (our_answers, our_text), (answers, text) = worker.call(quick_and_plain, columns, train, options, is_large)
    assert our_text == text
    np.testing.assert_array_equal(our_answers, answers)


@settings(max_examples=120)
@given(seed=SEEDS, options=OPTIONS, is_large=st.booleans())
def test_quick_training_gives_the_default_text_classes_and_confidences(worker, seed, options, is_large):
    train = np.random.RandomState(seed).permutation(AWKWARD_TRAINING_ROWS)  # as the rows of a fold come
    assert_quick_equals_plain(worker, awkward_table(seed), train, options, is_large)


@settings(max_examples=60)
@given(seed=SEEDS, options=OPTIONS)
def test_copied_rows_give_the_default_text_classes_and_confidences(worker, seed, options):
    assert_quick_equals_plain(worker, repetitive_table(seed), np.arange(1000), options, is_large=True)


def test_the_midpoints_are_kept_at_all(worker):
    has_midpoints, *_ = worker.call(quick_and_plain, awkward_table(1), np.arange(AWKWARD_TRAINING_ROWS), "-U", False)
    assert has_midpoints
