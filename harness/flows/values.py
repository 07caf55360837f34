"""What a cell means: a number, a name, an address, a class or a time, however it is spelled."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.errors import InputError
from harness.flows import limits
from harness.flows.addresses import parse_address, parse_integer_address
from harness.flows.table import Array, Column, code_type, concatenate

MISSING = frozenset(
    ["", "-", "--", "?", "na", "n/a", "#n/a", "null", "none", "(empty)", "\\n"]
    + [sign + word for sign in ("", "+", "-") for word in ("nan", "inf", "infinity")]
)
_PLAIN = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?"
_SCALED = re.compile(rf"({_PLAIN}) ?([kKMGT]?)", re.ASCII)
_HEXADECIMAL = re.compile(r"0[xX][0-9a-fA-F]{1,32}")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, '\xa0\u202f])\d{3}(?:\1\d{3})*(?:\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. '\xa0\u202f])\d{3}(?:\1\d{3})*(?:,\d*)?"),
}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_CLEAN = r"^[!-~]([ -~]*[!-~])?$"
_OCTET = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_CANONICAL_IPV4 = rf"^{_OCTET}(\.{_OCTET}){{3}}$"


@dataclass(frozen=True)
class Batch:
    """Some rows of one file, not yet typed, with what the file says about them."""

    file: str
    cells: dict[str, Any]  # Arrow arrays of text or numbers
    decimal: str = "."  # the decimal mark, or `?` where the file does not show it
    declared: dict[str, tuple[str, ...]] = field(default_factory=dict)
    times: frozenset[str] = frozenset()
    sparse: bool = False  # JSON: a column that no row of the batch fills is absent

    def __len__(self) -> int:
        return len(next(iter(self.cells.values())))


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", _CONTROL.sub(" ", text).strip())


def parse_number(text: str, decimal: str = ".") -> float | None:
    """The number, NaN if it is missing, or None if the text is no number."""
    text = text.strip().replace("\u2212", "-")
    if text.lower() in MISSING:
        return math.nan
    if _HEXADECIMAL.fullmatch(text):
        return float(int(text, 16))
    if grouped := _GROUPED.get(decimal, _GROUPED["."]).fullmatch(text):
        if decimal == "?" and text.count(",") == 1 and "." not in text:
            raise InputError(f"'{text}' may have a decimal comma or a thousands separator")
        text = text.replace(grouped[1], "")
    if not (match := _SCALED.fullmatch(text.replace(",", "."))):
        return None
    if match[2]:
        return float(Decimal(match[1]).scaleb(3 * " KMGT".index(match[2].upper())))
    return float(match[1])


def to_numbers(batch: Batch, name: str) -> tuple[Column, Array]:
    """The column as numbers, and the rows whose cell is no number. Those are missing."""
    cells, odd = batch.cells[name], np.empty(0, np.intp)
    try:
        # Points are swapped away too: beside decimal commas they group thousands, which takes the careful way.
        plain = pc.replace_substring(pc.replace_substring(cells, ".", "'"), ",", ".") if batch.decimal == "," else cells
        plain[:200].cast(pa.float64(), safe=False)  # failing on the whole column is slow
        numbers = plain.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        encoded = cells.dictionary_encode()
        codes, spellings = encoded.indices.fill_null(-1).to_numpy(), pc.utf8_trim_whitespace(encoded.dictionary)
        plain = pc.match_substring_regex(spellings, r"^\d+$" if batch.decimal == "," else f"^{_PLAIN}$")
        values = np.append(pc.if_else(plain, spellings, "nan").cast(pa.float64()).to_numpy(), np.nan)
        others = np.flatnonzero(~plain.to_numpy(zero_copy_only=False))
        try:
            parsed = [parse_number(text, batch.decimal) for text in spellings.take(others).to_pylist()]
        except InputError as error:
            raise InputError(f"{batch.file}, column '{name}': {error}. Save the numbers with decimal points.") from None
        values[others] = np.array(parsed, float)
        numbers = values[codes]
        if None in parsed:
            odd = np.flatnonzero(np.isin(codes, others[[number is None for number in parsed]]))
    if not (finite := np.isfinite(numbers)).all():
        numbers = np.where(finite, numbers, np.nan)
    with np.errstate(over="ignore"):
        narrow = numbers.astype(np.float32)
    # Half the memory, where not one bit is lost.
    return Column(narrow if ((narrow == numbers) == finite).all() else numbers), odd


def _unlike(names: Sequence[str], pattern: str) -> list[int]:
    """The positions of the names that do not match. Arrow leaves Python only the few that need it."""
    matches = pc.match_substring_regex(pa.array(names, pa.string()), pattern)
    return list(np.flatnonzero(~matches.to_numpy(zero_copy_only=False)))


def _respell(column: Column, codes: list[int], respell: Callable[[str], str | None]) -> Column:
    names: list[str | None] = list(column.names)
    for code in codes:
        names[code] = respell(column.names[code])
    return column.recode(names) if codes else column


def other_than_addresses(column: Column) -> list[int]:
    """The codes of an address column's values that are no IP address."""
    return [code for code in _unlike(column.names, _CANONICAL_IPV4) if not parse_address(column.names[code])]


def joined(batches: Sequence[Batch], name: str) -> Any:
    return pa.chunked_array([batch.cells[name].cast(pa.string()) for batch in batches], pa.string())


def to_names(batches: Sequence[Batch], name: str) -> Column:
    """The column as trimmed text. An empty cell is missing."""
    encoded = joined(batches, name).dictionary_encode().combine_chunks()
    names = tuple(encoded.dictionary.to_numpy(zero_copy_only=False))
    column = Column(encoded.indices.fill_null(-1).to_numpy().astype(code_type(names)), names)
    if declared := batches[0].declared.get(name):
        column = concatenate([Column(np.empty(0, np.int8), declared, declared=True), column])
    return _respell(column, _unlike(column.names, _CLEAN), lambda text: clean(text) or None)


def to_addresses(names: Column) -> Column:
    """Gives each address its one spelling. A cell that is something else stays as it is."""

    def respell(text: str) -> str | None:
        address = parse_address(text) or parse_integer_address(text)
        return str(address) if address else None if text.lower() in MISSING else text

    return _respell(names, _unlike(names.names, _CANONICAL_IPV4), respell)


def one_case(name: str, column: Column, known: Sequence[str] = ()) -> Column:
    """`TCP` and `tcp` are one value, spelled as in `known` or as first seen. In flags, such as Zeek's, case counts."""
    if column.declared or re.search("history|flag|state", name, re.IGNORECASE):
        return column
    first = {value.casefold(): value for value in known}
    exact = set(known)

    def respell(value: str) -> str:
        word = len(value) > 2 and (value.islower() or value.isupper() or value.istitle())
        return first.setdefault(value.casefold(), value) if word and value not in exact else value

    return column.map(respell)


def class_key(label: str) -> str:
    """Labels with the same key are one class: `Bot` and `bot `, or `1` and `1.0`."""
    return re.sub(r"^([+-]?\d+)[.,]0+$", r"\1", " ".join(label.split()).casefold())


def to_classes(names: Column, pattern: str | None) -> Column:
    """Takes the class from each label, by `pattern` if there is one, and spells it as it first appears."""
    if pattern:
        search = re.compile(pattern, re.IGNORECASE).search

        def cut(label: str) -> str | None:
            match = search(label)
            found = match and next(filter(None, match.groups()), match[0])
            return found.strip() or None if found else None

        names = names.map(cut)
    first: dict[str, str] = {}
    return names.map(lambda label: first.setdefault(class_key(label), label))


def check_width(file: str, names: Sequence[str]) -> None:
    if len(names) > limits.COLUMNS:
        raise InputError(f"{file} has {len(names):,} columns, past the limit of {limits.COLUMNS:,}. Remove some.")
