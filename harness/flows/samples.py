"""A few cells from all over a column, which show what it holds without a pass over all of it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from harness.flows.batch import Batch
from harness.flows.table import Array
from harness.flows.text import is_missing

_SAMPLE_CELLS = 200
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_POSITIONS = np.arange(_SAMPLE_CELLS) * _GOLDEN_RATIO % 1  # spread well between 0 and 1, with no period
_PLAIN_NUMBERS = re.compile(r"(?:\d++(?:\.\d++)?+(?: |$))*+")  # such as `7 0.5 12`, or nothing


class Sample:
    """Some cells of the column `name`, trimmed and without the missing ones."""

    def __init__(self, batches: Sequence[Batch], name: str) -> None:
        self.name = name
        parts = [batch.cells[name] for batch in batches]
        filled = [part.drop_null() if part.null_count else part for part in parts]
        rows = _spread_rows(sum(map(len, filled)))
        picked: list[str] = []
        for part in filled:
            picked += part.take(rows[rows < len(part)]).cast(pa.string()).to_pylist()
            rows = rows[rows >= len(part)] - len(part)
        self.cells = [cell for cell in map(str.strip, picked) if not is_missing(cell)]
        # Most columns are like this, and one search spares them the tests of each cell.
        self.is_plain_numbers = _PLAIN_NUMBERS.fullmatch(" ".join(self.cells)) is not None

    def share(self, test: Callable[[str], object]) -> float:
        """Return the share of the cells that pass a test, which is 0 if there are none."""
        if not self.cells:
            return 0.0
        passed = sum(count for cell, count in Counter(self.cells).items() if test(cell))
        return passed / len(self.cells)


def _spread_rows(count: int) -> Array:
    """Choose rows at uneven steps, since even ones could meet only the requests of a log of requests and replies."""
    return np.unique((_POSITIONS * count).astype(int)) if count > _SAMPLE_CELLS else np.arange(count)
