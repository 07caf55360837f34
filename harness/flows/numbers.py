"""Reading cells as numbers, however they are spelled."""

import math
import re
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.errors import InputError
from harness.flows.batch import UNKNOWN_DECIMAL, Batch
from harness.flows.table import MISSING_CODE, Array, Column
from harness.flows.text import is_missing

_PLAIN = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?"  # 7, -0.5, .5 or 1e-3
_SCALED = re.compile(rf"(?P<number>{_PLAIN}) ?(?P<scale>[kKMGT]?)", re.ASCII)  # nfdump writes 2.1 M
_POWERS_OF_TEN = {"K": 3, "M": 6, "G": 9, "T": 12}
_HEXADECIMAL = re.compile(r"0[xX][0-9a-fA-F]{1,32}")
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
    """Return the number in a cell, NaN if the cell is missing, or None if it is no number."""
    text = text.strip().replace(_TYPOGRAPHIC_MINUS, "-")
    if is_missing(text):
        return math.nan
    if _HEXADECIMAL.fullmatch(text):
        return float(int(text, 16))
    match = _SCALED.fullmatch(_without_thousands_separators(text, decimal).replace(",", "."))
    if not match:
        return None
    if match["scale"]:
        # Multiplying floats would round twice.
        return float(Decimal(match["number"]).scaleb(_POWERS_OF_TEN[match["scale"].upper()]))
    return float(match["number"])


def _without_thousands_separators(text: str, decimal: str) -> str:
    pattern = _GROUPED_WITH_DECIMAL_COMMA if decimal == "," else _GROUPED_WITH_DECIMAL_POINT
    grouped = pattern.fullmatch(text)
    if not grouped:
        return text
    if decimal == UNKNOWN_DECIMAL and text.count(",") == 1 and "." not in text:
        raise InputError(f"'{text}' may have a decimal comma or a thousands separator")
    return text.replace(grouped["separator"], "")


def to_numbers(batch: Batch, name: str) -> tuple[Column, Array]:
    """Return a column as numbers, and the rows whose cell is no number. Those count as missing."""
    numbers = _cast_plain_numbers(batch.cells[name], batch.decimal)
    odd_rows: Array = _NO_ROWS
    if numbers is None:
        try:
            numbers, odd_rows = _parse_each_spelling(batch.cells[name], batch.decimal)
        except InputError as error:
            raise InputError(f"{batch.file}, column '{name}': {error}. Save the numbers with decimal points.") from None
    return Column(_compact(numbers)), odd_rows


def _cast_plain_numbers(cells: Any, decimal: str) -> Array | None:
    """Let Arrow convert all cells at once, or return None if any is not a plain number."""
    if decimal == ",":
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
