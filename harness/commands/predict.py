"""`predict`: a release's class for each row of raw flows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.commands.output import discreetly
from harness.execution.resources import Resources
from harness.releases.fit import how_it_did, what_was_read
from harness.releases.predictions import PREDICTIONS, Destination, predict_all
from harness.releases.site import Site


def predict(
    release: Path, logs: Sequence[Path], site: Site, destination: Destination, resources: Resources, quiet: bool
) -> Any:
    """Classify the flows and say how well the release fits them. Return an Arrow table of the answers, if wanted."""
    with discreetly(show_addresses=True, quiet=quiet) as say:  # this is the user's own log, and no output to pass on
        totals, table = predict_all(release, logs, site, destination, resources)
        wrote = (
            [f"Wrote the class of {totals.rows:,} rows to {destination.folder / PREDICTIONS}"]
            if destination.folder
            else []
        )
        for line in [*wrote, *what_was_read(totals), *how_it_did(totals)]:
            say(line)
    return table
