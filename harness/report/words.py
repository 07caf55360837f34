"""Small pieces of the sentences that reports and commands print."""

from collections.abc import Sequence

MEASURE_NAMES = {"accuracy": "accuracy", "macro_recall": "macro recall"}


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
