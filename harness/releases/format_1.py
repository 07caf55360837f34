"""Giving a release of format 1 its cells as it was trained on them: with raw durations and with Zeek's escapes."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow.compute as pc

from harness.flows.batch import TICKS_PER_SECOND, Batch
from harness.flows.table import Column
from harness.flows.text import clean
from harness.flows.zeek import unescape


def with_raw_durations(batch: Batch) -> Batch:
    """Turn the seconds of typed durations back into counts of their own unit."""
    raw = {
        name: pc.round(pc.multiply(batch.cells[name], TICKS_PER_SECOND[unit])) for name, unit in batch.durations.items()
    }
    return replace(batch, cells=batch.cells | raw)


def with_escapes(column: Column, known: Sequence[str]) -> Column:
    """Spell a value with escapes wherever the model knows it only so."""
    escaped = {clean(unescape(value)): value for value in known} | {value: value for value in known}
    return column.map(lambda value: escaped.get(value, value))
