"""Generated tables on which a shortcut is most likely to differ from default J48."""

from unittest.mock import patch

import numpy as np

from harness.flows.table import Column

AWKWARD_TRAINING_ROWS = 400
_REPETITIVE_ROWS = 1500


def awkward_table(seed):
    """Columns with missing, close, large and whole values, and hosts of which some are never trained on."""
    random, rows = np.random.RandomState(seed), 2400
    test = np.arange(AWKWARD_TRAINING_ROWS, rows)
    pools = {
        "close": np.cumsum(random.choice([1e-9, 4e-7, 1e-6, 9.9e-6, 1.1e-5, 2.1e-5, 1e-3], 60)) - 0.002,
        "large": random.choice([1e9, 2.0**53, 1e17, 1e22]) * (1 + np.arange(40) * random.choice([2**-52, 1e-9, 0.1])),
        "whole": random.randint(-30, 90, 50) * 1.0,
        "ties": random.randint(10**7, size=50) / 2 / 10**6,  # they lie half way between two printed numbers
    }
    columns, score = {}, random.rand(rows) * 1.5
    for name, pool in pools.items():
        picks = random.randint(len(pool), size=rows)
        score += picks * 5 // len(pool) % 2
        cells = np.sort(pool)[picks]
        # The test rows also lie between, a hair beside, and beyond the training values.
        cells[test] += random.choice([0, 0, 1e-9, -1e-9, 6e-7, 5e-6, 0.5, -0.5, 1e23], len(test))
        cells[random.rand(rows) < random.choice([0, 0.1])] = np.nan
        columns[name] = Column(cells)
    host = random.randint(9, size=rows)
    label = (score + host * (seed % 2)).astype(int) % 3
    host[test[random.rand(len(test)) < 0.3]] = -1
    return columns | {"host": Column(host, tuple("abcdefghi")), "class": Column(label, ("x", "y", "z"))}


def repetitive_table(seed, numeric_columns=1, with_missing=None):
    """Rows of which some occur once and some hundreds of times, with numbers too close for J48 to cut between."""
    random = np.random.RandomState(seed)
    distinct = 300
    step, host = random.randint(40, size=distinct), random.randint(9, size=distinct)
    label = (step // 9 + host * (seed % 2) + (random.rand(distinct) < 0.1)) % 3
    numbers = np.cumsum(random.choice([1e-9, 9.9e-6, 1.1e-5, 1], 40))[step]
    columns = {f"number {each}": Column(numbers + each) for each in range(numeric_columns)}
    columns |= {"row": Column(host, tuple("abcdefghi")), "class": Column(label, ("x", "y", "z"))}
    picks = (distinct * random.rand(_REPETITIVE_ROWS) ** 4).astype(int)
    columns = {name: column.take(picks) for name, column in columns.items()}
    if with_missing:
        column = columns[with_missing]
        column.data[::7] = np.nan if column.values is None else -1
    return columns


def as_if_large():
    """Return a context in which a small table gets the shortcuts of a large one."""
    return patch("harness.engine.training_set._CELLS_THAT_STAY_IN_CACHE", 0)
