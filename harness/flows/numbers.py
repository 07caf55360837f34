"""Reading cells as numbers, however they are spelled."""

import math
import re
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.flows.table import MISSING_CODE, Array, Column
from harness.flows.text import is_missing

ONLY_POINT = "only ."  # a decimal mark like the point, but a comma that sets no thousands off makes a cell text

_PLAIN = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?"  # 7, -0.5, .5 or 1e-3
_SCALED = re.compile(rf"(?P<number>{_PLAIN}) ?(?P<scale>[kKMGT]?)", re.ASCII)  # nfdump writes 2.1 M
_POWERS_OF_TEN = {"K": 3, "M": 6, "G": 9, "T": 12}
_HEXADECIMAL = re.compile(r"0[xX][0-9a-fA-F]{1,32}")
_SECONDS = r"(?P<seconds>\d{1,9}(?:\.\d+)?)"
_DURATIONS = [
    re.compile(rf"(?P<days>-?\d{{1,9}}) days?(?:,? \+?(?P<hours>\d\d?):(?P<minutes>\d\d):{_SECONDS})?"),  # pandas's
    re.compile(rf"P(?P<days>-?\d{{1,9}})DT(?P<hours>\d\d?)H(?P<minutes>\d\d?)M{_SECONDS}S"),  # ISO 8601
]
_SECONDS_IN = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}
_TYPOGRAPHIC_MINUS = "\u2212"
_TRIAL_CELLS = 200
_NO_ROWS = np.empty(0, np.intp)


def _grouped_pattern(separator: str, decimal: str) -> re.Pattern[str]:
    """Return the pattern of a number like `1,234,567.8`. Spaces and apostrophes may set its thousands off too."""
    first_groups = rf"[1-9]\d{{0,2}}(?P<separator>[{separator} '\xa0\u202f])\d{{3}}"
    later_groups = r"(?:(?P=separator)\d{3})*"
    fraction = rf"(?:{re.escape(decimal)}\d*)?"
    return re.compile(rf"[+-]?{first_groups}{later_groups}{fraction}")


_GROUPED_WITH_DECIMAL_POINT = _grouped_pattern(separator=",", decimal=".")
_GROUPED_WITH_DECIMAL_COMMA = _grouped_pattern(separator=".", decimal=",")


def parse_number(text: str, decimal: str = ".") -> float | None:
    """Return the number in a cell, NaN if the cell is missing, or None if it is no number. A duration is seconds."""
    text = text.strip().replace(_TYPOGRAPHIC_MINUS, "-")
    if is_missing(text):
        return math.nan
    if _HEXADECIMAL.fullmatch(text):
        return float(int(text, 16))
    plain = _without_thousands_separators(text, decimal)
    match = _SCALED.fullmatch(plain if decimal == ONLY_POINT else plain.replace(",", "."))
    if not match:
        return _parse_duration(text)
    if match["scale"]:
        # Multiplying floats would round twice.
        return float(Decimal(match["number"]).scaleb(_POWERS_OF_TEN[match["scale"].upper()]))
    return float(match["number"])


def _without_thousands_separators(text: str, decimal: str) -> str:
    pattern = _GROUPED_WITH_DECIMAL_COMMA if decimal == "," else _GROUPED_WITH_DECIMAL_POINT
    grouped = pattern.fullmatch(text)
    return text.replace(grouped["separator"], "") if grouped else text


def _parse_duration(text: str) -> float | None:
    for pattern in _DURATIONS:
        if match := pattern.fullmatch(text):
            return float(sum(Decimal(match[unit] or 0) * seconds for unit, seconds in _SECONDS_IN.items()))
    return None


def to_numbers(cells: Any, decimal: str) -> tuple[Column, Array]:
    """Return an Arrow array as numbers, and the rows whose cell is no number. Those count as missing."""
    numbers = _cast_plain_numbers(cells, decimal)
    odd_rows: Array = _NO_ROWS
    if numbers is None:
        numbers, odd_rows = _parse_each_spelling(cells, decimal)
    return Column(_compact(numbers)), odd_rows


def _cast_plain_numbers(cells: Any, decimal: str) -> Array | None:
    """Let Arrow convert all cells at once, or return None if any is not a plain number."""
    if decimal == "," and pa.types.is_string(cells.type):
        # Beside decimal commas a point groups thousands, so it becomes a mark that makes the cast fail.
        cells = pc.replace_substring(cells, ".", "'")
        cells = pc.replace_substring(cells, ",", ".")
    try:
        cells[:_TRIAL_CELLS].cast(pa.float64(), safe=False)  # failing on the whole column is slow
        numbers: Array = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return numbers


def _parse_each_spelling(cells: Any, decimal: str) -> tuple[Array, Array]:
    """Convert each distinct cell once, the plain ones in Arrow and the others in Python."""
    encoded = cells.dictionary_encode()
    codes = encoded.indices.fill_null(MISSING_CODE).to_numpy()
    spellings = pc.utf8_trim_whitespace(encoded.dictionary)

    plain_pattern = r"^\d+$" if decimal == "," else f"^{_PLAIN}$"
    is_plain = pc.match_substring_regex(spellings, plain_pattern)
    plain_numbers = pc.if_else(is_plain, spellings, "nan").cast(pa.float64()).to_numpy()
    number_of_code = np.append(plain_numbers, np.nan)  # MISSING_CODE picks the last

    other_codes = np.flatnonzero(~is_plain.to_numpy(zero_copy_only=False))
    parsed = [parse_number(text, decimal) for text in spellings.take(other_codes).to_pylist()]
    number_of_code[other_codes] = np.array(parsed, float)  # None becomes NaN

    odd_rows: Array = _NO_ROWS
    if None in parsed:
        odd_codes = other_codes[[number is None for number in parsed]]
        odd_rows = np.flatnonzero(np.isin(codes, odd_codes))
    return number_of_code[codes], odd_rows


def _compact(numbers: Array) -> Array:
    """Make infinite numbers missing, and halve the memory where not one bit is lost by it."""
    is_finite = np.isfinite(numbers)
    if not is_finite.all():
        numbers = np.where(is_finite, numbers, np.nan)
    with np.errstate(over="ignore"):
        narrow = numbers.astype(np.float32)
    is_exact = (narrow == numbers) | ~is_finite
    return narrow if is_exact.all() else numbers
