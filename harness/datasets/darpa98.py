"""The recipe of the 1998 DARPA connections, from which GureKDDCup was built. They stand in for it at full size."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.datasets.layouts import HeaderlessLayout
from harness.datasets.mending import NORMAL
from harness.datasets.recipe import LEFT_OUT, Columns, Download, File, Recipe, Settings
from harness.errors import InputError
from harness.flows.table import Array, Column, ColumnKind

_WEEKS = 7
_START_OF_WEEK_1 = int(datetime(1998, 6, 1, tzinfo=UTC).timestamp())
_SECONDS_A_WEEK = int(timedelta(weeks=1).total_seconds())
_IMPOSSIBLE_DATE = "07/32/1998"  # the official file has it
_NO_TIME = 0  # long before week 1, so that such a row is left out


def _mend(columns: Columns, week: Array, settings: Settings) -> Array:
    """Turn the times into seconds since 1970, and take each row's week from its time."""
    # Millions of rows share far fewer times, so the work is done once for each distinct time.
    times = columns["time"]
    seconds_by_code = np.append(_parse_times(times.names), _NO_TIME)  # a missing cell has the code -1
    columns["time"] = Column(seconds_by_code.astype(float)[times.data])
    columns["attack"] = columns["attack"].map(_dash_as_normal)
    return _week_of(seconds_by_code)[times.data]


def _parse_times(texts: Sequence[str]) -> Array:
    cells = pa.array(texts, pa.string())
    moments = pc.strptime(cells, format="%m/%d/%Y-%H:%M", unit="s", error_is_null=True)
    for text in cells.filter(moments.is_null()).to_pylist():
        if not text.startswith(_IMPOSSIBLE_DATE):
            raise InputError(f"darpa98: '{text}' is not a time such as 06/01/1998-07:55. Get the file again.")
    return np.asarray(moments.cast(pa.int64()).fill_null(_NO_TIME))


def _week_of(seconds: Array) -> Array:
    week = (seconds - _START_OF_WEEK_1) // _SECONDS_A_WEEK + 1
    is_used = (week >= 1) & (week <= _WEEKS)
    return np.where(is_used, week, LEFT_OUT).astype(np.int16)


def _dash_as_normal(attack: str) -> str:
    return NORMAL if attack == "-" else attack


DARPA98 = Recipe(
    name="darpa98",
    title="DARPA 1998 (stand-in)",
    role="stand-in",
    files=[File("darpa_original.csv")],
    layout=HeaderlessLayout(
        {
            "source": ColumnKind.ADDRESS,
            "destination": ColumnKind.ADDRESS,
            "time": ColumnKind.NOMINAL,  # read as text, since `ColumnKind.TIME` would refuse the impossible date
            "attack": ColumnKind.CLASS,
        }
    ),
    mend=_mend,
    weeks=_WEEKS,
    times=["time"],
    download=Download(
        url="https://raw.githubusercontent.com/Stream-AD/MIDAS/8193235/data/DARPA/darpa_original.zip",
        size="3 MB",
        sha256="1137f89e3f20ae9cccf2ba8cd1e0d8790e4accaaaae17c5cdf101a89937cf47f",
    ),
)
