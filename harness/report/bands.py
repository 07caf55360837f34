"""Cutting a wide table into several narrow ones, each of which repeats the names of the rows."""

from collections.abc import Sequence


def into_bands(widths: Sequence[float], room: float) -> list[range]:
    """Divide columns of these widths into as few runs as fit the room, and make the runs about equally long."""
    fewest = _greedily(widths, room, longest=len(widths))
    even = _greedily(widths, room, longest=-(-len(widths) // len(fewest)))
    return even if len(even) == len(fewest) else fewest


def _greedily(widths: Sequence[float], room: float, longest: int) -> list[range]:
    bands, start = [], 0
    for column in range(1, len(widths)):
        if sum(widths[start : column + 1]) > room or column - start >= longest:
            bands.append(range(start, column))
            start = column
    return [*bands, range(start, len(widths))]
