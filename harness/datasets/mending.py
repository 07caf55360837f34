"""Repairs that the recipes of several datasets need."""

from harness.flows.table import Column

NORMAL = "normal"  # the class of a row that is no attack


def blank_is_normal(label: Column) -> Column:
    """Give the class `normal` to each row that has no class."""
    # A missing cell has the code -1, so adding one makes it the first value.
    return Column(label.data + 1).recode([NORMAL, *label.names])
