from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.engine.learner import Learner
from harness.flows.table import Column

ROWS = 1500


def repetitive_table(seed, numeric_columns=1, with_missing=None):
    """Rows of which some occur once and some hundreds of times, with numbers too close for J48 to cut between."""
    random = np.random.RandomState(seed)
    distinct = 300
    step, host = random.randint(40, size=distinct), random.randint(9, size=distinct)
    label = (step // 9 + host * (seed % 2) + (random.rand(distinct) < 0.1)) % 3
    numbers = np.cumsum(random.choice([1e-9, 9.9e-6, 1.1e-5, 1], 40))[step]
    columns = {f"number {each}": Column(numbers + each) for each in range(numeric_columns)}
    columns |= {"row": Column(host, tuple("abcdefghi")), "class": Column(label, ("x", "y", "z"))}
    picks = (distinct * random.rand(ROWS) ** 4).astype(int)
    columns = {name: column.take(picks) for name, column in columns.items()}
    if with_missing:
        column = columns[with_missing]
        column.data[::7] = np.nan if column.values is None else -1
    return columns


def as_if_large():
    return patch("harness.engine.training_set._CELLS_THAT_STAY_IN_CACHE", 0)


def quick_and_plain_rows(columns):
    from harness.engine.jvm import start
    from harness.engine.training_set import training_set

    start()
    rows = np.random.RandomState(0).permutation(ROWS)[:900]
    with as_if_large():
        quick, plain = (training_set(columns, rows, None, for_quick_j48) for for_quick_j48 in (True, False))
    assert quick.equal_headers(plain) is None
    return [np.array([[row.weight, *row.values] for row in table]) for table in (quick, plain)]


def test_rows_that_are_laid_out_in_memory_keep_their_order(worker):
    laid_out, plain = worker.call(quick_and_plain_rows, repetitive_table(1, numeric_columns=2))
    np.testing.assert_array_equal(laid_out, np.column_stack([plain, np.arange(900)]))


@pytest.mark.parametrize("numeric_columns", [0, 1])
def test_a_copied_row_occurs_as_often_as_in_the_table_and_weighs_one(worker, numeric_columns):
    copied, plain = worker.call(quick_and_plain_rows, repetitive_table(1, numeric_columns))
    assert copied.tolist() != plain.tolist()
    assert sorted(copied.tolist()) == sorted(plain.tolist())


@pytest.mark.parametrize("column", ["number 0", "row"])
def test_rows_keep_their_order_if_a_value_is_missing(worker, column):
    quick, plain = worker.call(quick_and_plain_rows, repetitive_table(1, with_missing=column))
    np.testing.assert_array_equal(quick, plain)


def quick_and_plain_models(seed, options):
    from harness.engine.model import Model

    columns, train, test = repetitive_table(seed), np.arange(1000), np.arange(1000, ROWS)
    with as_if_large():
        models = [Model.train(Learner(options=options), columns, train, quick=quick) for quick in (True, False)]
    return [(model.predict(columns, test), model.with_default_thresholds()[0]) for model in models]


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from(["", "", "-U", "-M 1 -U -J", "-C 0.5", "-S -O", "-A", "-B"]))
def test_copied_rows_give_the_default_text_classes_and_confidences(worker, seed, options):
    (our_answers, our_text), (answers, text) = worker.call(quick_and_plain_models, seed, tuple(options.split()))
    assert our_text == text
    np.testing.assert_array_equal(our_answers, answers)
