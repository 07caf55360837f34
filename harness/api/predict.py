"""`harness.predict`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from harness.api.arguments import AnyPath, Log, Logs, Names, as_names, as_path, open_files
from harness.flows.choices import FileChoices

if TYPE_CHECKING:
    import pandas as pd


def predict(
    release: AnyPath,
    data: Logs,
    *,
    out: AnyPath | None = None,
    home: Names = (),
    column: Mapping[str, str] | Names = (),
    with_columns: Names = (),
    labels: "Log | None" = None,
    unlabelled: str | None = None,
    label_time: str | None = None,
    columns: Names = (),
    time_format: str | None = None,
    arff: bool = False,
    as_table: bool = True,
    memory: float | None = None,
    cache: AnyPath | None = None,
    quiet: bool = False,
) -> "pd.DataFrame | None":
    """Classify raw flows with a release. If they have labels, print how well each class is found.

    The parameters that are not listed here are those of `harness.study`.

    Parameters
    ----------
    release : path
        The folder that `harness.release` wrote, or what it returned.
    data : path, DataFrame, or a list of them
        The flows.
    out : path, optional
        A folder for ``predictions.csv``.
    home : str or list of str
        The networks of this site, for a release under ``"scope"``.
    column : dict
        For each of the release's columns that has another name here, that name.
    with_columns : str or list of str
        Columns to copy into the predictions, as text.
    arff : bool, default False
        Also write the rows into `out` as the model takes them, for stock Weka.
    as_table : bool, default True
        Return the predictions. Without that, a longer log needs no more memory.

    Returns
    -------
    pandas.DataFrame or None
        A row for each flow, in order, with the columns ``file``, ``row``, ``class`` and ``confidence``.
    """
    from harness.commands.predict import predict
    from harness.execution.resources import Resources
    from harness.releases.predictions import Destination
    from harness.releases.site import Site

    pairs = [f"{ours}={theirs}" for ours, theirs in column.items()] if isinstance(column, Mapping) else column
    destination, resources = Destination(as_path(out), arff, as_table), Resources(as_path(cache), memory=memory)
    with open_files(cache) as files:
        listed = files.labels(labels, unlabelled, label_time)
        site = Site(
            FileChoices.of(columns, time_format), as_names(home), as_names(pairs), as_names(with_columns), listed
        )
        table = predict(Path(release), files.of(data), site, destination, resources, quiet)
    if table is None:
        return None
    frame: pd.DataFrame = table.to_pandas().astype({"file": "str", "class": "str"})
    return frame
