"""The Python interface. It takes paths or DataFrames, and calls what the commands call."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from harness import defaults
from harness.commands.output import discreetly
from harness.commands.study import StudyDesign, StudyOutput, run_study
from harness.execution.cache import Cache
from harness.execution.resources import Resources
from harness.experiment.inputs import Evaluation
from harness.flows.choices import ColumnChoices, FileChoices, PeriodChoice
from harness.flows.table import unique_names
from harness.privacy.guarantee import Guarantee
from harness.schemes.catalogue import SchemeChoices

AnyPath = str | PathLike[str]
Log = AnyPath | pd.DataFrame
Names = str | Sequence[str]


def study(
    data: Log | Sequence[Log],
    label: str,
    *,
    label_pattern: str | None = None,
    address: Names = (),
    drop: Names = (),
    keep: Names = (),
    columns: Names = (),
    time_format: str | None = None,
    schemes: Names | None = None,
    classifiers: Names = defaults.CLASSIFIER,
    exempt: AnyPath | None = None,
    home: Names = (),
    key_file: AnyPath | None = None,
    folds: int | None = None,
    test: Log | Sequence[Log] = (),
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
) -> pd.DataFrame:
    """Train and score a classifier on labelled flows under each anonymisation scheme.

    Weka runs in other processes, so this works in a notebook and can be called again.

    Parameters
    ----------
    data : path, DataFrame, or a list of them
        The flow logs. A folder stands for the logs in it.
    label : str
        The column with the class of each flow.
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
    resources = Resources(_path(cache), jobs, memory, scheduler)
    written = FileChoices.of(columns, time_format)
    roles = ColumnChoices(label, label_pattern, _names(address), _names(drop), _names(keep), written)
    names = defaults.study_schemes(min_hosts) if schemes is None else _names(schemes)
    choices = SchemeChoices(names, _path(exempt), _path(key_file), Guarantee(min_hosts, min_addresses), _names(home))
    design = StudyDesign(choices, _names(classifiers), tolerance)
    output = StudyOutput(_path(out), _path(arff), show_addresses, quiet)
    training_logs, test_logs = _logs(data), _logs(test)
    with discreetly(show_addresses), Cache(resources.cache).scratch() as folder:
        numbered = enumerate([*training_logs, *test_logs], 1)
        files = [_as_file(log, folder / f"DataFrame {number}") for number, log in numbered]
        evaluation = Evaluation(folds, files[len(training_logs) :], PeriodChoice(by_file, by_time))
        return run_study(files[: len(training_logs)], roles, evaluation, design, output, resources)


def _names(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _path(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path)


def _logs(logs: Log | Sequence[Log]) -> list[Log]:
    return [logs] if isinstance(logs, str | PathLike | pd.DataFrame) else list(logs)


def _as_file(log: Log, spare: Path) -> Path:
    """Return the path of a log. A DataFrame is saved as Parquet at `spare`, to be read and cached like any file."""
    if not isinstance(log, pd.DataFrame):
        return Path(log)
    has_named_index = any(log.index.names)
    frame = log.reset_index(drop=not has_named_index, allow_duplicates=True)
    names = unique_names(map(str, frame.columns))
    cells = [_as_arrow(frame.iloc[:, position]) for position in range(len(names))]
    pyarrow.parquet.write_table(pa.table(cells, names), spare)
    return spare


def _as_arrow(column: pd.Series) -> Any:
    if column.dtype == "category":
        column = column.astype(object)
    try:
        cells = pa.array(column, from_pandas=True)
        pyarrow.parquet.write_table(pa.table([cells[:1]], ["trial"]), pa.BufferOutputStream())
    except (pa.ArrowException, OverflowError):  # Parquet holds neither mixed types nor objects such as addresses
        return pa.array(column.astype(object).astype("str"), from_pandas=True)
    return cells
