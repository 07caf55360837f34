"""Deciding whether the points and commas of a column are decimal marks or set thousands off."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from harness.errors import InputError
from harness.flows.batch import Batch
from harness.flows.numbers import ONLY_POINT

_OTHER_MARK = {".": ",", ",": "."}
_NAME_OF_MARK = {".": "point", ",": "comma"}
_TRIAL_CELLS = 100
_EITHER = r"^\s*[+-]?[1-9]\d{0,2}[.,]\d{3}\s*$"  # 12.500 or 12,500
_WHOLE = r"^\s*[+-]?\d+\s*$"
_UNGROUPED_THOUSANDS = r"^\s*[+-]?[1-9]\d{4,}\s*$"  # some countries leave four digits ungrouped


def proof_of_decimal(mark: str) -> str:
    """Return the pattern of the numbers that can only be read with `mark` as their decimal mark."""
    decimal, separator = f"[{mark}]", f"[{_OTHER_MARK[mark]}]"
    forms = [
        rf"\d*{decimal}(?:\d\d?|\d{{4,}})",  # 1.5 or 1.2345
        rf"(?:0\d*|\d{{4,}})?{decimal}\d+",  # 0.125 or 1234.125
        rf"\d+{decimal}\d+[eE][+-]?\d+",  # 1.234e5
        rf"[1-9]\d{{0,2}}(?:[{_OTHER_MARK[mark]} '\xa0\u202f]\d{{3}})+{decimal}\d+",  # 1,234.567
        rf"[1-9]\d{{0,2}}(?:{separator}\d{{3}}){{2,}}",  # 1,234,567
    ]
    pattern = rf"^\s*[+-]?(?:{'|'.join(forms)})(?: ?[KMG])?\s*$"
    return pattern.replace(r"\u202f", "\u202f")  # Arrow knows no such escape


def decimal_mark(batches: Sequence[Batch], name: str) -> str:
    """Return the decimal mark of one column of one file, or refuse the column if it could be either."""
    if batches[0].decimal == "." and batches[0].separator in ("", ","):
        return ONLY_POINT
    marks = _marks_in(batches, name)
    if not marks:
        return "."
    # Where only one mark occurs, the first proof is enough.
    possible = ".," if len(marks) == 2 else marks + _OTHER_MARK[marks]
    proofs = (mark for mark in possible if _first_cell(batches, name, proof_of_decimal(mark)))
    proven = list(islice(proofs, len(marks)))
    if len(proven) == 1:
        return proven[0]
    example = _first_cell(batches, name, _EITHER)
    if example is None:
        return "."
    mark = "." if "." in example else ","
    decimal = None if proven else _settle(batches, name, mark)
    if decimal is None:
        raise InputError(
            f"{batches[0].file}, column '{name}': '{example.strip()}' is ambiguous. It may have a decimal "
            f"{_NAME_OF_MARK[mark]} or a thousands separator. Save the file with commas between the cells, decimal "
            "points and no thousands separators."
        )
    return decimal


def _settle(batches: Sequence[Batch], name: str, mark: str) -> str | None:
    """Return the decimal mark of a column in which three digits follow every `mark`, or None if it is in doubt."""
    first = batches[0]

    def any_cell(pattern: str) -> bool:
        return _first_cell(batches, name, pattern) is not None

    # Three decimals are written in every cell, and a thousands separator only in the large ones.
    in_every_cell = not any_cell(_WHOLE)
    if first.decimal == _OTHER_MARK[mark]:
        if not in_every_cell:
            return first.decimal
    elif any_cell(_UNGROUPED_THOUSANDS):
        return mark
    elif first.decimal == mark:
        # What writes 950 without decimals would write 12.500 as 12.5.
        if in_every_cell or not any_cell(rf"[{mark}]\d\d0\s*$"):
            return mark
    elif in_every_cell and (mark == "." or first.separator == ";"):
        return mark
    elif first.separator == "," and not in_every_cell:
        return "."
    return None


def _texts(batches: Sequence[Batch], name: str) -> Iterator[Any]:
    return (batch.cells[name] for batch in batches if pa.types.is_string(batch.cells[name].type))


def _marks_in(batches: Sequence[Batch], name: str) -> str:
    """Tell quickly which of the two marks may occur, by a look at the bytes that hold all cells."""
    found: set[str] = set()
    for cells in _texts(batches, name):
        _validity, _offsets, text = cells.buffers()
        content = text.to_pybytes() if text else b""
        found.update(mark for mark in _OTHER_MARK if mark.encode() in content)
    return "".join(sorted(found))


def _first_cell(batches: Sequence[Batch], name: str, pattern: str) -> str | None:
    for cells in _texts(batches, name):
        for part in (cells[:_TRIAL_CELLS], cells):  # most columns that match at all do so at once
            matches = part.filter(pc.match_substring_regex(part, pattern))
            if len(matches) > 0:
                return str(matches[0].as_py())
    return None
