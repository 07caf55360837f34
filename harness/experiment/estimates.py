"""How much memory and disk a training needs, in bytes."""

from harness.execution.resources import GIB
from harness.flows.table import FlowTable

_EMPTY_JVM = GIB // 4
_ROW_OVERHEAD = 560  # the row's object, and J48's copies of it along the tree
_SPLITS_FOR_EACH_VALUE = 40  # how often J48 may split on a column, each time with a leaf for every value
_LEAF_OVERHEAD = 250
_ARFF_CELL = 9


def heap_needed(flows: FlowTable, rows: int) -> int:
    """Estimate the heap for training on `rows` rows of the table."""
    row = 8 * len(flows.columns) + _ROW_OVERHEAD
    leaf = 16 * len(flows.label.names) + _LEAF_OVERHEAD
    values = sum(len(column.names) for column in flows.columns.values())
    return _EMPTY_JVM + rows * row + _SPLITS_FOR_EACH_VALUE * values * leaf


def table_bytes(flows: FlowTable) -> int:
    """Return the size of the table as the workers share it."""
    return flows.period.nbytes + sum(column.data.nbytes for column in flows.columns.values())


def arff_bytes(flows: FlowTable, rows: int) -> int:
    """Estimate the size of an ARFF file with `rows` rows of the table."""
    return _ARFF_CELL * rows * len(flows.columns)
