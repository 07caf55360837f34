"""The spellings of dates and times that need no format, and every way in which each can be read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.flows.batch import TICKS_PER_SECOND
from harness.flows.choices import PERIOD_SECONDS
from harness.flows.table import Array

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = "|".join(
    [
        r"\d{4}[-/.]\d\d?[-/.]\d\d?",  # 2024-01-31
        r"\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}",  # 31.01.2024 or 1/31/24
        rf"\d\d?\.?[ /-]{_MONTH}[ /-]\d{{2,4}}",  # 31 Jan 2024
        rf"{_MONTH} +\d\d?(?:,? \d{{4}})?",  # Jan 31, 2024
    ]
)
_BEFORE_CLOCK = r"[ T:_.-]|, |  "
_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"  # 23:59 or 23:59:00.5
    r"(?: ?(?P<half>[ap])m)?"
    r"(?: ?(?P<zone>z|[a-z]{3,4}|[+-]\d\d(?::?\d\d)?))?"  # Z, CEST or +01:00
    r"(?: (?P<year>\d{4}))?"  # `date` prints the year last
)
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_TIME = rf"(?i)^(?:(?:{_WEEKDAY})?(?P<date>{_DATE})(?:{_BEFORE_CLOCK})?)?(?:{_CLOCK})?$"
_COMPACT = r"^(\d{4})(\d\d)(\d\d)[T _-](\d\d):?(\d\d):?(\d\d)"  # 20240131T235900Z
_WITHOUT_YEAR = re.compile(rf"(?:\d\d?/\d\d?(?:{_BEFORE_CLOCK})\d\d?:\d\d|{_MONTH} +\d\d?(?![\d,]| \d{{4}}))", re.I)
_YEAR_LAST = re.compile(r" \d{4}$")
_ANY_TIME = re.compile(f"{_TIME}|{_COMPACT}")

_SURE_FORMATS = ["%Y %m %d", "%d %b %Y", "%b %d %Y"]
# For each order that a date may be written in, the formats that are tried after the sure ones.
_ORDERS = [["%d %m %Y", "%d %m %y", "%d %b %y"], ["%m %d %Y", "%m %d %y", "%d %b %y"], ["%y %m %d"]]
_OFFSET = re.compile(r"(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d)?")


def is_date_or_time(cell: str) -> bool:
    """Tell whether a trimmed cell is written as a date, a time of day, or both."""
    return bool(cell and (_ANY_TIME.match(cell) or lacks_year(cell)))


def is_clock(cell: str) -> bool:
    """Tell whether a cell is a time of day without a date."""
    match = re.match(_TIME, cell)
    return bool(match and match["hour"] and not match["date"])


def lacks_year(cell: str) -> bool:
    """Tell whether a cell starts with a day and a month, and has no year."""
    return bool(_WITHOUT_YEAR.match(cell)) and not _YEAR_LAST.search(cell)


def read_spellings(cells: Any) -> list[Array]:
    """Return the seconds of an Arrow array of text under each order of day, month and year, with NaN where it fails.

    A time of day alone is the seconds since midnight. It fails among dates.
    """
    for iso_8601 in (pa.timestamp("ns"), pa.timestamp("ns", "UTC")):  # Arrow reads these many times faster
        with suppress(pa.ArrowInvalid):
            cells[:1].cast(iso_8601)
            return [seconds_of(cells.cast(iso_8601))]

    parts = pc.extract_regex(pc.replace_substring_regex(cells, _COMPACT, r"\1-\2-\3T\4:\5:\6"), _TIME)
    fields = dict(zip(parts.type.names, parts.flatten(), strict=True))
    clock = _clock_seconds(fields)
    dates = pc.binary_join_element_wise(fields["date"], fields["year"], " ").fill_null("?").dictionary_encode()
    spellings = dates.dictionary.to_pylist()
    if all(spelling in (" ", "?") for spelling in spellings):
        return [clock + _fraction(fields)]
    midnights = [np.array([_midnight(spelling, order) for spelling in spellings]) for order in _ORDERS]
    return [midnight[dates.indices.to_numpy()] + clock + _fraction(fields) for midnight in midnights]


def seconds_of(moments: Any) -> Array:
    """Return an Arrow array of timestamps as seconds since 1970."""
    ticks_per_second = int(TICKS_PER_SECOND[moments.type.unit])
    whole, ticks = np.divmod(moments.cast(pa.int64()).fill_null(0).to_numpy(), ticks_per_second)
    return np.where(moments.is_null().to_numpy(zero_copy_only=False), np.nan, whole + ticks / ticks_per_second)


def _midnight(spelling: str, order: list[str]) -> float:
    words = " ".join(word[:3] if word.isalpha() else word for word in re.findall(r"\d+|[A-Za-z]+", spelling))
    return next(_days_since_1970(words, _SURE_FORMATS + order), np.nan) * PERIOD_SECONDS["day"]


def _days_since_1970(words: str, formats: list[str]) -> Iterator[float]:
    for layout in formats:
        with suppress(ValueError):
            yield (datetime.strptime(words, layout).date() - date(1970, 1, 1)).days


def _clock_seconds(fields: dict[str, Any]) -> Array:
    """Return the whole seconds since midnight in UTC, with NaN for an impossible time or an unknown zone."""
    hour, minute, second = (_numbers("0", fields[name]) for name in ("hour", "minute", "second"))
    half = pc.utf8_lower(fields["half"]).to_numpy(zero_copy_only=False)
    is_possible = (hour < np.where(half == "", 24, 13)) & (minute < 60) & (second <= 60)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "p"))
    zones = fields["zone"].fill_null("").dictionary_encode()
    offset = np.array([_offset(zone) for zone in zones.dictionary.to_pylist()])[zones.indices.to_numpy()]
    return np.where(is_possible, hour * 3600 + minute * 60 + second - offset, np.nan)


def _fraction(fields: dict[str, Any]) -> Array:
    return _numbers("0.", fields["fraction"])


def _numbers(prefix: str, digits: Any) -> Array:
    numbers: Array = pc.binary_join_element_wise(prefix, digits, "").cast(pa.float64()).to_numpy(zero_copy_only=False)
    return numbers


def _offset(zone: str) -> float:
    if zone.upper() in ("", "Z", "UTC", "GMT"):
        return 0
    match = _OFFSET.fullmatch(zone)
    if not match:
        return np.nan  # names such as CST stand for several zones
    seconds = int(match["hours"]) * 3600 + int(match["minutes"] or 0) * 60
    return -seconds if match["sign"] == "-" else seconds
