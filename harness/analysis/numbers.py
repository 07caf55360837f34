"""The numbers of the paper's tables. One set of formulas derives ours and checks the paper's.

A *primary* number is measured, such as the accuracy of one tree. Every other number is *derived* from primary ones:
a total, a difference from the original tree, or a part of the Wilcoxon test in Table 9.
"""

import csv
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import pandas as pd

from harness.analysis.statistics import wilcoxon

ORIGINAL = "original"  # the scheme that leaves addresses as they are, against which all others are judged
ALL_DATASETS = "all"  # the dataset in the keys of Table 9, which pools the paper's four

RATES = ("tpr", "fpr", "tnr", "fnr")
ADDRESS_COUNTS = ("source_addresses", "destination_addresses", "train_addresses", "test_addresses")
COUNTS = ("nodes", "leaves", *ADDRESS_COUNTS)
PRIMARY = ("accuracy", *RATES, *COUNTS)
TOTAL_ADDRESSES = "addresses"  # sources plus destinations
WILCOXON_MEASURES = ("result", "z", "w")  # each is a field of `statistics.Wilcoxon`
SIGNIFICANCE = ("Not Significant", "Significant")  # how the paper prints a `result` of 0 and of 1


class Difference(NamedTuple):
    """How a measure is derived from a scheme's value and the original's."""

    of: str  # the measure that is compared
    decimals: int  # as the paper prints it
    reduction: bool = False  # the original's value minus the scheme's, instead of the other way round
    percent: bool = False  # as a percentage of the original's value


DIFFERENCES = {
    "accuracy_change": Difference("accuracy", decimals=4),
    "nodes_change": Difference("nodes", decimals=0),
    "nodes_change_percent": Difference("nodes", decimals=2, percent=True),
    "train_addresses_change": Difference("train_addresses", decimals=0),
    "train_addresses_change_percent": Difference("train_addresses", decimals=2, percent=True),
    "test_addresses_change": Difference("test_addresses", decimals=0),
    "test_addresses_change_percent": Difference("test_addresses", decimals=2, percent=True),
    "nodes_reduction": Difference("nodes", decimals=0, reduction=True),
    "nodes_reduction_percent": Difference("nodes", decimals=4, reduction=True, percent=True),
    "leaves_reduction": Difference("leaves", decimals=0, reduction=True),
    "leaves_reduction_percent": Difference("leaves", decimals=4, reduction=True, percent=True),
    "addresses_reduction": Difference(TOTAL_ADDRESSES, decimals=0, reduction=True),
    "addresses_reduction_percent": Difference(TOTAL_ADDRESSES, decimals=4, reduction=True, percent=True),
}
_DECIMALS = {
    **dict.fromkeys(["accuracy", *RATES, "z"], 4),
    **dict.fromkeys([*COUNTS, TOTAL_ADDRESSES], 0),
    **{measure: difference.decimals for measure, difference in DIFFERENCES.items()},
}


class Key(NamedTuple):
    """The name of one number in the paper's tables, or in ours."""

    dataset: str
    train: str  # the name of the split's training set
    scheme: str
    measure: str


class Published(NamedTuple):
    """One number as the paper prints it."""

    table: int
    key: Key
    printed: str

    @property
    def value(self) -> float:
        """The printed text as a number. A significant result is 1, and any other is 0."""
        if self.key.measure == "result":
            return SIGNIFICANCE.index(self.printed)
        return float(self.printed)

    @property
    def decimals(self) -> int:
        """How many digits are printed after the point."""
        _, _, fraction = self.printed.partition(".")
        return len(fraction)


@cache
def published() -> dict[Key, Published]:
    """Load every number of the paper's tables, in the paper's order.

    Call this as `numbers.published()` each time, so that a test can replace it.
    """
    lines = files("harness.analysis").joinpath("published.csv").read_text().splitlines()
    numbers = {}
    for row in csv.DictReader(line for line in lines if not line.startswith("#")):
        key = Key(row["dataset"], row["train"], row["scheme"], row["measure"])
        numbers[key] = Published(int(row["table"]), key, row["printed"])
    return numbers


def published_primaries() -> dict[Key, float]:
    """Return the paper's primary numbers."""
    return {key: number.value for key, number in published().items() if key.measure in PRIMARY}


def our_primaries(results: pd.DataFrame) -> dict[Key, float]:
    """Return the primary numbers in `results`, which must hold the cells of one classifier only."""
    primaries = {}
    for row in results.to_dict("records"):
        for measure in PRIMARY:
            if pd.notna(row[measure]):
                primaries[Key(row["dataset"], row["train"], row["scheme"], measure)] = float(row[measure])
    return primaries


def inputs(key: Key) -> list[Key]:
    """List the primary numbers that `key` is computed from."""
    if key.measure in PRIMARY:
        return [key]
    if key.measure == TOTAL_ADDRESSES:
        return [key._replace(measure="source_addresses"), key._replace(measure="destination_addresses")]
    if key.measure in DIFFERENCES:
        compared = key._replace(measure=DIFFERENCES[key.measure].of)
        return inputs(compared) + inputs(_of_original(compared))
    # Table 9 rests on every accuracy that the paper gives for the scheme and for the original.
    return [other for other in published() if other.measure == "accuracy" and other.scheme in (key.scheme, ORIGINAL)]


def compute(key: Key, primaries: Mapping[Key, float]) -> float:
    """Work out the number that `key` names from `primaries`. It is NaN if one of its inputs is lacking."""
    if key.measure in PRIMARY:
        return primaries.get(key, math.nan)
    if key.measure == TOTAL_ADDRESSES:
        return sum(compute(part, primaries) for part in inputs(key))
    if key.measure in DIFFERENCES:
        return _compute_difference(key, primaries)
    return _compute_wilcoxon(key, primaries)


def spell(measure: str, value: float) -> str:
    """Write a value with the digits that the paper gives this measure. NaN is left empty."""
    if math.isnan(value):
        return ""
    if measure == "result":
        return SIGNIFICANCE[int(value)]
    if measure == "w":
        return f"{value:g}"
    return f"{value:z.{_DECIMALS[measure]}f}"


def _of_original(key: Key) -> Key:
    return key._replace(scheme=ORIGINAL)


def _compute_difference(key: Key, primaries: Mapping[Key, float]) -> float:
    difference = DIFFERENCES[key.measure]
    compared = key._replace(measure=difference.of)
    value = compute(compared, primaries)
    original = compute(_of_original(compared), primaries)
    gap = original - value if difference.reduction else value - original
    if not difference.percent:
        return gap
    if original == 0:
        return math.nan
    return 100 * gap / original


def _compute_wilcoxon(key: Key, primaries: Mapping[Key, float]) -> float:
    # The paper ranks the accuracies as it prints them.
    accuracies = {part: round(compute(part, primaries), _DECIMALS["accuracy"]) for part in inputs(key)}
    changes = [accuracies[part] - accuracies[_of_original(part)] for part in accuracies if part.scheme == key.scheme]
    if any(math.isnan(change) for change in changes):
        return math.nan
    return float(getattr(wilcoxon(changes), key.measure))
