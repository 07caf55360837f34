"""Small pieces of the sentences that reports and commands print."""

from collections.abc import Sequence

MUCH_RECALL = 10  # points, from which the loss of a class is named
MEASURE_NAMES = {
    "accuracy": "accuracy",
    "macro_recall": "macro recall",
    "source_addresses": "source addresses",
    "destination_addresses": "destination addresses",
    "train_addresses": "addresses in training",
    "test_addresses": "addresses in the test",
}


def measure_in_words(measure: str) -> str:
    """Name a measure of `results.csv` or of the paper's tables, such as `nodes_change_percent`, for a reader."""
    if measure.endswith("_percent"):
        return f"{measure_in_words(measure.removesuffix('_percent'))} (%)"
    of, _, kind = measure.rpartition("_")
    if kind in ("change", "reduction"):
        return f"{kind} in {measure_in_words(of)}"
    return MEASURE_NAMES.get(measure, measure)


def counted(number: float, singular: str, plural: str = "") -> str:
    """Write a number with its noun, such as `1 node` or `1,200 nodes`."""
    rounded = round(number)
    return f"{rounded:,} {singular if rounded == 1 else plural or singular + 's'}"


def listed(items: Sequence[str], most: int | None = None) -> str:
    """Join items as a sentence does: `a, b and c`. Past `most` of them, the rest are counted."""
    if most is not None and len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
