"""The numbers of the paper's tables. One set of formulas derives ours and checks the paper's."""

import csv
import math
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import pandas as pd

from harness.analysis.statistics import wilcoxon

RATES = ("tpr", "fpr", "tnr", "fnr")
COUNTS = ("nodes", "leaves", "source_addresses", "destination_addresses", "train_addresses", "test_addresses")
PRIMARY = ("accuracy", *RATES, *COUNTS)
SIGNIFICANCE = ("Not Significant", "Significant")
_DERIVED = re.compile(r"(\w+?)_(change|reduction)(_percent)?")


class Key(NamedTuple):
    dataset: str
    train: str
    scheme: str
    measure: str


class Published(NamedTuple):
    table: int
    key: Key
    printed: str

    @property
    def value(self) -> float:
        return SIGNIFICANCE.index(self.printed) if self.key.measure == "result" else float(self.printed)

    @property
    def decimals(self) -> int:
        return len(self.printed.partition(".")[2])


@cache
def published() -> dict[Key, Published]:
    lines = files("harness.analysis").joinpath("published.csv").read_text().splitlines()
    rows = list(csv.reader(line for line in lines if not line.startswith("#")))[1:]
    return {Key(*key): Published(int(table), Key(*key), printed) for table, *key, printed in rows}


def published_primaries() -> dict[Key, float]:
    return {key: number.value for key, number in published().items() if key.measure in PRIMARY}


def our_primaries(results: pd.DataFrame) -> dict[Key, float]:
    """`results` holds the cells of one classifier."""
    return {
        Key(row["dataset"], row["train"], row["scheme"], measure): float(row[measure])
        for row in results.to_dict("records")
        for measure in PRIMARY
        if pd.notna(row[measure])
    }


def inputs(key: Key) -> list[Key]:
    """The primary numbers that `key` is computed from."""
    if key.measure in PRIMARY:
        return [key]
    if key.measure == "addresses":
        return [key._replace(measure=f"{end}_addresses") for end in ("source", "destination")]
    if derived := _DERIVED.fullmatch(key.measure):
        return [k for s in (key.scheme, "original") for k in inputs(key._replace(scheme=s, measure=derived[1]))]
    return [k for k in published() if k.measure == "accuracy" and k.scheme in (key.scheme, "original")]


def compute(key: Key, primaries: Mapping[Key, float]) -> float:
    """NaN where an input is lacking."""
    if key.measure in (*PRIMARY, "addresses"):
        return sum(primaries.get(part, math.nan) for part in inputs(key))
    if derived := _DERIVED.fullmatch(key.measure):
        ours, original = (
            compute(key._replace(scheme=s, measure=derived[1]), primaries) for s in (key.scheme, "original")
        )
        difference = ours - original if derived[2] == "change" else original - ours
        return (100 * difference / original if original else math.nan) if derived[3] else difference
    # Table 9. The paper ranks the accuracies as it prints them.
    accuracy = {k: round(primaries.get(k, math.nan), 4) for k in inputs(key)}
    pairs = [value - accuracy[k._replace(scheme="original")] for k, value in accuracy.items() if k.scheme == key.scheme]
    return math.nan if any(map(math.isnan, pairs)) else float(getattr(wilcoxon(pairs), key.measure))


def spell(key: Key, value: float) -> str:
    """The value with the digits that the paper gives such a number."""
    if math.isnan(value):
        return ""
    if key.measure == "result":
        return SIGNIFICANCE[int(value)]
    if key.measure == "w":
        return f"{value:g}"
    fine = (
        key.measure.startswith("accuracy") or key.measure.endswith("reduction_percent") or key.measure in (*RATES, "z")
    )
    return f"{value:z.{4 if fine else 2 if key.measure.endswith('percent') else 0}f}"
