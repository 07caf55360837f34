import numpy as np
import pytest

from tests.engine.tables import as_if_large, awkward_table, repetitive_table


def quick_and_plain_rows(columns):
    from harness.engine.jvm import start
    from harness.engine.training_set import training_set

    start()
    rows = np.random.RandomState(0).permutation(len(columns["class"].data))[:900]
    with as_if_large():
        quick, plain = (training_set(columns, rows, None, for_quick_j48) for for_quick_j48 in (True, False))
    assert quick.equal_headers(plain) is None
    return [np.array([[row.weight, *row.values] for row in table]) for table in (quick, plain)]


def test_rows_that_are_laid_out_in_memory_keep_their_order(worker):
    laid_out, plain = worker.call(quick_and_plain_rows, awkward_table(1))
    assert np.isnan(plain).any()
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
