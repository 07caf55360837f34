"""`harness.study`."""

from typing import TYPE_CHECKING

from harness import defaults
from harness.api.arguments import AnyPath, Log, Logs, Names, as_names, as_path, column_choices, open_files
from harness.flows.choices import FileChoices
from harness.privacy.guarantee import Guarantee
from harness.schemes.catalogue import SchemeChoices

if TYPE_CHECKING:
    import pandas as pd


def study(
    data: Logs,
    label: str | None = None,
    *,
    labels: "Log | None" = None,
    unlabelled: str | None = None,
    label_time: str | None = None,
    label_pattern: str | None = None,
    address: Names = (),
    drop: Names = (),
    keep: Names = (),
    columns: Names = (),
    time_format: str | None = None,
    schemes: Names = None,
    classifiers: Names = defaults.CLASSIFIER,
    exempt: AnyPath | None = None,
    home: Names = (),
    key_file: AnyPath | None = None,
    folds: int | None = None,
    test: Logs = (),
    by_file: bool = False,
    by_time: str | None = None,
    tolerance: float = defaults.TOLERANCE,
    min_hosts: int = defaults.MIN_HOSTS,
    min_addresses: int = defaults.MIN_ADDRESSES,
    out: AnyPath | None = None,
    arff: AnyPath | None = None,
    show_addresses: bool = False,
    jobs: int | None = None,
    memory: float | None = None,
    cache: AnyPath | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Train and score a classifier on labelled flows under each anonymisation scheme.

    Weka runs in other processes, so this works in a notebook and can be called again.

    Parameters
    ----------
    data : path, DataFrame, or a list of them
        The flow logs. A folder stands for the logs in it.
    label : str, optional
        The column with the class of each flow. Give this or `labels`.
    labels : path or DataFrame, optional
        A blocklist, or a table of addresses or networks with their classes, and maybe a start and an end.
    unlabelled : str, optional
        The class of the flows that match no entry of `labels`, by default ``"normal"``, or whose label is blank.
    label_time : str, optional
        The column that the times of `labels` are compared with. By default, the first with times.
    label_pattern : str, optional
        A regular expression that takes the class from a longer label: its first group, or else the whole match.
    address : str or list of str
        Columns to treat as address columns, beside those that are recognised.
    drop : str or list of str
        Columns to leave out.
    keep : str or list of str
        Columns to keep although they would be left out, and whose rare values may be shown.
    columns : list of str
        The names of the columns, for files without a header.
    time_format : str, optional
        How times are written, in the fields of ``strptime``, such as ``"%d/%m/%Y %H:%M"``.
    schemes : str or list of str
        The schemes to compare, such as ``"original"`` and ``"truncate:16"``. By default, the same as the command's.
    classifiers : str or list of str, default "J48"
        Weka classifiers with their options, such as ``"J48 -C 0.1"``.
    exempt : path, optional
        A file of addresses and networks, one a line, that the schemes leave as they are.
    home : str or list of str
        Your own networks, for ``"scope"``. By default, the private ranges.
    key_file : path, optional
        The key for ``"cryptopan"``. Without it, the key is random.
    folds : int, optional
        Cross-validate with this many folds. Give at most one of `folds`, `test`, `by_file` and `by_time`; with
        none of them, there are 10 folds.
    test : path, DataFrame, or a list of them
        Train on `data`, and test on these.
    by_file : bool, default False
        Train on the first log and test on the rest, then on the first two, and so on.
    by_time : str, optional
        The same for periods of time, written as ``"COLUMN:hour"``, ``"COLUMN:day"`` or ``"COLUMN:week"``.
    tolerance : float, default 0.5
        The points of accuracy and of macro recall by which a recommended scheme may trail the best.
    min_hosts : int, default 16
        The fewest training hosts that an address value may stand for.
    min_addresses : int, default 256
        The fewest addresses that an address value may stand for.
    out : path, optional
        The folder for the report. Without it, no report is written.
    arff : path, optional
        A folder for each cell's complete ARFF files, which name hosts.
    show_addresses : bool, default False
        Show addresses and rare values in place of placeholders.
    jobs : int, optional
        How many JVMs run side by side. By default, as many as the cores and the memory allow.
    memory : float, optional
        GiB of heap for all JVMs together. By default, what is free.
    cache : path, optional
        The private cache. By default, it is in your user cache folder.
    scheduler : str, optional
        The address of a Dask cluster to train on.
    quiet : bool, default False
        Print nothing.

    Returns
    -------
    pandas.DataFrame
        One row for each classifier, split and scheme, with the columns of ``results.csv``. Of those,
        ``recommendation`` is ``"recommended"``, ``"qualifying"`` or ``"neither"``, and ``why`` gives the reason.

    Raises
    ------
    harness.InputError
        If an argument or a file is at fault. The message gives the place and the remedy.
    """
    from harness.execution.resources import Resources

    resources = Resources(as_path(cache), jobs, memory, scheduler)
    names = defaults.study_schemes(min_hosts) if schemes is None else as_names(schemes)
    guarantee = Guarantee(min_hosts, min_addresses)
    choices = SchemeChoices(names, as_path(exempt), as_path(key_file), guarantee, as_names(home))
    with open_files(cache) as files:
        listed, written = files.labels(labels, unlabelled, label_time), FileChoices.of(columns, time_format)
        roles = column_choices(label, label_pattern, listed, (address, drop, keep), written)
        logs, evaluation = files.of(data), files.evaluation(folds, test, by_file, by_time)

        from harness.commands.study import StudyDesign, StudyOutput, run_study

        design = StudyDesign(choices, as_names(defaults.CLASSIFIER if classifiers is None else classifiers), tolerance)
        output = StudyOutput(as_path(out), as_path(arff), show_addresses, quiet)
        return run_study(logs, roles, evaluation, design, output, resources)
