"""A table that is saved for the workers comes back the same, and without a copy."""

import numpy as np

from harness.flows.table import Column, ColumnKind, FlowTable


def test_a_saved_table_keeps_its_types_and_missing_values_and_is_only_mapped(tmp_path):
    columns = {
        "size": Column(np.array([0.1, np.nan, 2.0**60])),
        "port": Column(np.array([80, 0, np.nan, 0, 443, 0], np.float32)[::2]),
        "proto": Column(np.array([1, -1, 0], np.int8), ("tcp", "udp")),
    }
    kinds = {"size": ColumnKind.NUMERIC, "port": ColumnKind.NUMERIC, "proto": ColumnKind.NOMINAL}
    saved = FlowTable.of(columns, kinds, "class", Column(np.array([0, 1, 0]), ("a", "b")), np.array([1, 1, 2]))
    saved.save(tmp_path / "table")
    loaded = FlowTable.load(tmp_path / "table")

    assert list(loaded.columns) == list(saved.columns)
    np.testing.assert_array_equal(loaded.period, saved.period, strict=True)
    for name, column in loaded.columns.items():
        np.testing.assert_array_equal(column.data, saved.columns[name].data, strict=True)
        assert column.values == saved.columns[name].values
        assert not column.data.flags.writeable  # a copy would be
