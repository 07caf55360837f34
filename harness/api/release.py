"""`harness.release`."""

from pathlib import Path
from typing import Any, NamedTuple

from harness import defaults
from harness.api.arguments import AnyPath, Log, Logs, Names, as_names, as_path, column_choices, open_files
from harness.flows.choices import FileChoices
from harness.privacy.guarantee import Guarantee
from harness.schemes.catalogue import SchemeChoices


class Release(NamedTuple):
    """A release that was made. It can be given wherever the path of its folder can."""

    folder: Path
    scheme: str
    quality: dict[str, Any]  # as in its manifest

    def __fspath__(self) -> str:
        return str(self.folder)


def release(
    data: Logs,
    label: str | None = None,
    *,
    out: AnyPath,
    scheme: str | None = None,
    portable: bool = False,
    classifier: str = defaults.CLASSIFIER,
    force: bool = False,
    labels: "Log | None" = None,
    unlabelled: str | None = None,
    label_time: str | None = None,
    label_pattern: str | None = None,
    address: Names = (),
    drop: Names = (),
    keep: Names = (),
    columns: Names = (),
    time_format: str | None = None,
    exempt: AnyPath | None = None,
    home: Names = (),
    folds: int | None = None,
    test: Logs = (),
    by_file: bool = False,
    by_time: str | None = None,
    tolerance: float = defaults.TOLERANCE,
    min_hosts: int = defaults.MIN_HOSTS,
    min_addresses: int = defaults.MIN_ADDRESSES,
    jobs: int | None = None,
    memory: float | None = None,
    cache: AnyPath | None = None,
    quiet: bool = False,
) -> Release:
    """Train a tree that is safe to hand over, and write it into a folder.

    The parameters that are not listed here are those of `harness.study`.

    Parameters
    ----------
    out : path
        A new or empty folder.
    scheme : str, optional
        The scheme, such as ``"k-range:16"``. By default, the one that a study would recommend.
    portable : bool, default False
        Choose only from the schemes that name no network, so that the tree can be used at another site.
    classifier : str, default "J48"
        J48 with its options, such as ``"J48 -M 50"``.
    force : bool, default False
        Replace an earlier release in `out`.

    Returns
    -------
    Release
        Its `folder`, its `scheme` and its `quality`.

    Raises
    ------
    harness.InputError
        If an argument or a file is at fault, or no tree is both safe and of use.
    """
    from harness.execution.resources import Resources

    guarantee = Guarantee(min_hosts, min_addresses)
    schemes = SchemeChoices(as_names(scheme), as_path(exempt), None, guarantee, as_names(home))
    with open_files(cache) as files:
        listed, written = files.labels(labels, unlabelled, label_time), FileChoices.of(columns, time_format)
        roles = column_choices(label, label_pattern, listed, (address, drop, keep), written)
        logs, evaluation = files.of(data), files.evaluation(folds, test, by_file, by_time)

        from harness.commands.release import ReleaseChoices, ReleaseOutput, release

        choices = ReleaseChoices(schemes, portable, classifier, tolerance)
        output = ReleaseOutput(Path(out), force, quiet)
        manifest = release(logs, roles, evaluation, choices, output, Resources(as_path(cache), jobs, memory))
    return Release(Path(out), manifest.scheme, manifest.quality)
