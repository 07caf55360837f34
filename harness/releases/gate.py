"""The one gate that every release passes before it is put in place."""

from collections.abc import Collection, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from harness.errors import InputError, WorkerError
from harness.execution.resources import Resources
from harness.flows.table import Array
from harness.releases.audit import Demands, audit_release
from harness.releases.detector import Detector
from harness.releases.pieces import PieceReader
from harness.releases.site import Site


def check_release(
    folder: Path,
    files: Sequence[Path],
    site: Site,
    hosts: Collection[str],
    answers: Array,
    resources: Resources,
    scratch: Path,
    all_labelled: bool = False,
) -> None:
    """Audit a release as `audit` does, then open and score it as `predict` does.

    Parameters
    ----------
    folder
        The release, still in the private cache.
    files, site
        The logs that it was trained on, and how they are written.
    hosts
        The hosts of every address column of those logs.
    answers
        The class that the trained tree gave to each of the first training rows. The release must give the same.
    resources, scratch
        What its JVM may use, and where it works.
    all_labelled
        Whether every row of the logs was a training row, also one without a label of its own.
    """
    audit = audit_release(folder, Demands(hosts))
    if audit.hosts_named:
        # The message must not repeat what was found.
        place = next(iter(audit.hosts_named.values()))
        raise InputError(
            f"Nothing was released: a host would be named in {place}. Cut the labels with --label-pattern, rename "
            "the column, or leave it out with --drop."
        )
    if audit.objections:
        raise InputError(f"Nothing was released, because the audit objects. {audit.objections[0]}")

    try:
        given = _first_answers(Detector(folder), files, site, len(answers), all_labelled, resources, scratch)
    except (InputError, WorkerError) as error:
        raise WorkerError(f"Nothing was released, because `predict` could not use it. {error}") from error
    if not np.array_equal(given, answers):
        raise WorkerError("Nothing was released, because `predict` does not give the answers of the trained tree.")


def _first_answers(
    detector: Detector,
    files: Sequence[Path],
    site: Site,
    rows: int,
    all_rows: bool,
    resources: Resources,
    scratch: Path,
) -> Array:
    """Return the release's class for the first `rows` labelled rows of the files."""
    answers: list[Array] = []
    with closing(
        detector.classify(PieceReader(detector.manifest, site).pieces(files), resources, scratch)
    ) as classified:
        for piece, classes, _ in classified:
            answers.append(classes if all_rows else classes[piece.labelled])
            if sum(map(len, answers)) >= rows:
                break
    return np.concatenate(answers)[:rows]
