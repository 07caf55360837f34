"""`predict`: a release's class for each row of raw flows."""

from collections.abc import Sequence
from pathlib import Path

from harness.execution.resources import Resources
from harness.release.predictions import PREDICTIONS, write_predictions
from harness.release.site import Site
from harness.terminal import say


def predict(release: Path, logs: Sequence[Path], site: Site, out: Path, with_arff: bool, resources: Resources) -> None:
    """Write the predictions into `out`, and print the accuracy where the flows have labels."""
    totals = write_predictions(release, logs, site, out, with_arff, resources)
    for name, count in totals.odd_cells.items():
        say(f"'{name}' is numeric; cells that are no number and count as missing: {count:,}")
    if totals.empty:
        say(f"The model's columns that no row fills, and that count as missing: {', '.join(totals.empty)}")
    say(f"Wrote the class of {totals.rows:,} rows to {out / PREDICTIONS}")
    if totals.labelled:
        accuracy = 100 * totals.correct / totals.labelled
        say(f"Accuracy: {accuracy:.4f} % ({totals.correct} of {totals.labelled} labelled rows)")
