"""The table that tells whether a scheme's accuracy is equivalent to the original's."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from harness.analysis import numbers
from harness.analysis.claims import TRUNCATIONS
from harness.analysis.numbers import compute, published_primaries
from harness.analysis.statistics import interval
from harness.analysis.tradeoff import Tradeoff
from harness.datasets.catalogue import recipes
from harness.report.document import Table, number


class Sample(NamedTuple):
    """A scheme's accuracy minus the original's, in each fold or split of some data."""

    title: str  # of the data
    scheme: str
    differences: list[float]
    by_folds: bool


def our_samples(tradeoffs: Sequence[Tradeoff]) -> list[Sample]:
    """Collect a sample for each scheme that was run beside the original."""
    samples = []
    for tradeoff in tradeoffs:
        for scheme, differences in tradeoff.differences().items():
            samples.append(Sample(tradeoff.title, scheme, differences, tradeoff.by_folds))
    return samples


def published_samples() -> list[Sample]:
    """Collect samples from the paper's own accuracies: for each of its datasets, and for all of them together."""
    samples = []
    for name, recipe in recipes().items():
        if recipe.role == "paper":
            samples += _published_samples_of(f"{recipe.title}, as published", [name])
    samples += _published_samples_of("All four, as published", recipes().keys())
    return samples


def _published_samples_of(title: str, datasets: Collection[str]) -> list[Sample]:
    primaries = published_primaries()
    changes = [key for key in numbers.published() if key.measure == "accuracy_change" and key.dataset in datasets]
    samples = []
    for scheme in TRUNCATIONS:
        differences = [compute(key, primaries) for key in changes if key.scheme == scheme]
        samples.append(Sample(title, scheme, differences, by_folds=False))
    return samples


def equivalence_table(samples: Sequence[Sample], tolerance: float) -> Table:
    """Show each sample's mean and its interval, and whether that lies within `tolerance` points of zero."""
    rows = []
    for sample in samples:
        estimate = interval(sample.differences, folds=sample.by_folds)
        points = [number(value, decimals=3, signed=True) for value in (estimate.mean, estimate.low, estimate.high)]
        rows.append([sample.title, sample.scheme, estimate.reading(tolerance), str(len(sample.differences)), *points])
    header = ["Data", "Scheme", "Against original", "Splits", "Mean difference", "95 % from", "to"]
    note = (
        f"Equivalent: the whole interval lies within {tolerance:g} points of zero. The interval is corrected for "
        "the overlap between training sets (Nadeau and Bengio), and needs three splits or more."
    )
    return Table(
        "Equivalence of accuracy (points)", header, rows, name="equivalence", note=note, labels=3, row_name="{}, {}"
    )
