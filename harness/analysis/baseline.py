"""Whether a detector is any use, compared with always giving the commonest class."""

from typing import NamedTuple

from harness.analysis.statistics import are_associated
from harness.analysis.tradeoff import MEASURES, Tradeoff

_LEAST_SHARE_OF_ERRORS_REMOVED = 0.1


class MissedClass(NamedTuple):
    """A class of which a detector found no row."""

    name: str
    training_rows: int


def detects(tradeoff: Tradeoff, scheme: str) -> bool:
    """Tell whether a scheme's detector clearly beats always giving the commonest class.

    It must remove a tenth of the errors, in accuracy or in macro recall, and its answers must be no matter of chance.
    """
    for measure in MEASURES:
        majority = tradeoff.majority(measure)
        gain = tradeoff.by_scheme[scheme][measure] - majority
        if gain > 0 and gain >= _LEAST_SHARE_OF_ERRORS_REMOVED * (100 - majority):
            return are_associated(tradeoff.pooled(scheme))
    return False


def classes_never_found(tradeoff: Tradeoff, scheme: str) -> list[MissedClass]:
    """List the tested classes that a scheme never found, with their rows in the largest training set."""
    matrix = tradeoff.pooled(scheme)
    held_out = tradeoff.matrix([] if tradeoff.by_folds else tradeoff.confusions(scheme)[-1:])
    return [
        MissedClass(name, rows - int(held_out[code].sum()))
        for code, (name, rows) in enumerate(tradeoff.provenance.summary.classes.items())
        if matrix[code].any() and not matrix[code, code]
    ]
