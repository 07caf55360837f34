"""Reading times by a format: that of `--time-format`, of an ARFF header, or of a number such as 20240131."""

import re
from typing import Any

import numpy as np
import pyarrow as pa

from harness.errors import InputError
from harness.flows.table import Array
from harness.flows.time_spellings import seconds_of

_SHORTHANDS = {"%T": "%H:%M:%S", "%F": "%Y-%m-%d", "%D": "%m/%d/%y", "%R": "%H:%M", "%e": "%d"}  # which pandas lacks
_JAVA_FIELDS = {
    **{"y": "%Y", "yy": "%y", "M": "%m", "MM": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "E": "%a", "EEEE": "%A"},
    **{"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "Z": "%z", "X": "%z", "z": "%Z"},
}
_JAVA_TOKEN = re.compile(r"'(?P<text>[^']*)'|(?P<letter>[A-Za-z])(?P=letter)*")
_COMPACT_FORMATS = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S", 17: "%Y%m%d%H%M%S%f"}
_COMPACT_DATE = re.compile(r"(?:199|20[0-9])\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])\d*")
_HALF_A_YEAR = 183 * 86400


def from_java(pattern: str) -> str:
    """Translate the pattern of Java's SimpleDateFormat, which ARFF uses, into that of strptime."""

    def translate(token: re.Match[str]) -> str:
        if token["letter"]:
            return _JAVA_FIELDS.get(token[0], _JAVA_FIELDS.get(token["letter"], token[0]))
        return token["text"] or "'"

    return _JAVA_TOKEN.sub(translate, pattern.replace("%", "%%"))


def compact_format(cell: str) -> str | None:
    """Return the format of a number that spells a date, as 20240131 and 20240131235900 do."""
    return _COMPACT_FORMATS.get(len(cell)) if _COMPACT_DATE.fullmatch(cell) else None


def has_date(layout: str) -> bool:
    """Tell whether a format has a day."""
    return bool(re.search("%[djeFDcx]", layout))


def read_by_format(cells: Any, layout: str) -> Array:
    """Return the seconds of an Arrow array of text, with NaN where a cell does not fit the format."""
    for shorthand, meaning in _SHORTHANDS.items():
        layout = layout.replace(shorthand, meaning)
    if re.search("%[YyGcx]", layout):
        return _strptime(cells.to_pandas(), layout)
    # Without a year, the times count from the start of 1970, or of 1972 if a leap day needs it.
    attempts = [_strptime(f"{year} " + cells.to_pandas(), f"%Y {layout}") for year in (1970, 1972)]
    seconds = min(attempts, key=lambda attempt: np.isnan(attempt).sum())
    if not np.isnan(seconds).any() and np.ptp(seconds) > _HALF_A_YEAR:
        raise InputError("the times have no year and may run over New Year. Export them with the year")
    return seconds


def _strptime(texts: Any, layout: str) -> Array:
    import pandas as pd  # slow to import, and most runs have no use for it here

    try:
        moments = pd.to_datetime(texts, format=layout, utc=True, errors="coerce")
    except (ValueError, re.error) as error:
        raise InputError(f"the time format cannot be used ({error}). Check --time-format") from None
    return seconds_of(pa.array(moments))
