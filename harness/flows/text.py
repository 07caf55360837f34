"""Reading cells as names, addresses or classes, with one spelling for each value."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.errors import InputError
from harness.flows.addresses import CANONICAL_DOTTED, parse_address, parse_integer_address
from harness.flows.batch import Batch, joined_text
from harness.flows.table import MISSING_CODE, Column, code_type, concatenate

EMPTY_FIELD = "(empty)"  # Zeek's

_WORDS_FOR_MISSING = ["", "-", "--", "?", "na", "<na>", "n/a", "#n/a", "null", "none", EMPTY_FIELD, "\\n"]
_WORDS_FOR_NOT_FINITE = ["nan", "+nan", "-nan", "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"]
MISSING_WORDS = _WORDS_FOR_MISSING + _WORDS_FOR_NOT_FINITE
_MISSING = frozenset(MISSING_WORDS)
_DASHES = ("-", "--")
_MAY_BE_A_CLASS = frozenset([*_DASHES, "none"])  # many logs write so for a flow that is no attack
_SPELLINGS = {"true": "T", "false": "F", EMPTY_FIELD: None}  # of what each format writes in its own way
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_ALREADY_CLEAN = r"^[!-~]([ -~]*[!-~])?$"  # printable ASCII, with no space at either end
_CANONICAL_IPV4 = f"^{CANONICAL_DOTTED}$"
_TWELVE_DIGITS_AS_IPV6 = r"^::[0-9a-f]{1,2}:[0-9a-f]{1,4}:[0-9a-f]{1,4}$"  # from 2^32 to 2^40, where no host lives
_NAMED_LIKE_FLAGS = re.compile("history|flag|state", re.IGNORECASE)
_SHORTEST_WORD = 3
_WHOLE_NUMBER_WITH_ZEROS = re.compile(r"(?P<whole>[+-]?\d+)[.,]0+")  # 1.0 or 1,00


def is_missing(text: str) -> bool:
    """Tell whether a trimmed cell is one of the usual ways to write that there is no value."""
    return text.lower() in _MISSING


def clean(text: str) -> str:
    """Trim the text, turn its control characters into spaces, and compose its accents."""
    return unicodedata.normalize("NFC", _CONTROL_CHARACTERS.sub(" ", text).strip())


def to_names(batches: Sequence[Batch], name: str) -> Column:
    """Return a column as trimmed text. An empty cell is missing."""
    encoded = joined_text(batches, name).dictionary_encode().combine_chunks()
    names = tuple(encoded.dictionary.to_numpy(zero_copy_only=False))
    codes = encoded.indices.fill_null(MISSING_CODE).to_numpy()
    column = Column(codes.astype(code_type(names)), names)
    if declared := batches[0].declared.get(name):
        # A part without rows puts the declared values first, in their order.
        header = Column(np.empty(0, np.int8), declared, declared=True)
        column = concatenate([header, column])
    return _respell_unless(column, _ALREADY_CLEAN, _clean_or_missing)


def _clean_or_missing(text: str) -> str | None:
    return clean(text) or None


def to_addresses(names: Column) -> Column:
    """Give each address its one spelling. A cell that is something else stays as it is."""
    return _respell_unless(names, _CANONICAL_IPV4, _spell_address)


def _spell_address(text: str) -> str | None:
    if address := parse_address(text) or parse_integer_address(text):
        return str(address)
    if is_missing(text):
        return None
    return text


def check_no_dots_are_lost(file: str, name: str, addresses: Column) -> None:
    """Refuse addresses such as 192168100101, which a spreadsheet makes where the point sets thousands off."""
    names = pa.array(addresses.names, pa.string())
    if pc.any(pc.match_substring_regex(names, _TWELVE_DIGITS_AS_IPV6)).as_py():
        raise InputError(
            f"{file}, column '{name}': some addresses have lost their dots, because a spreadsheet took them for "
            "numbers. Use the original log, or import the column into the spreadsheet as text."
        )


def other_than_addresses(column: Column) -> list[int]:
    """Return the codes of an address column's values that are no IP address."""
    return [code for code in _codes_unlike(column, _CANONICAL_IPV4) if not parse_address(column.names[code])]


def _codes_unlike(column: Column, pattern: str) -> list[int]:
    """Return the codes of the values that do not match. Arrow leaves Python only the few that need it."""
    matches = pc.match_substring_regex(pa.array(column.names, pa.string()), pattern)
    return list(np.flatnonzero(~matches.to_numpy(zero_copy_only=False)))


def _respell_unless(column: Column, well_spelled: str, respell: Callable[[str], str | None]) -> Column:
    codes = _codes_unlike(column, well_spelled)
    if not codes:
        return column
    names: list[str | None] = list(column.names)
    for code in codes:
        names[code] = respell(column.names[code])
    return column.recode(names)


def one_spelling(name: str, column: Column, known: Sequence[str] = ()) -> Column:
    """Make `true` and `T` one value, and so `TCP` and `tcp`. A value is spelled as in `known`, if it is there."""
    known_spelling = {_in_any_format(value): value for value in known}
    known_exactly = set(known)

    def respell(value: str) -> str | None:
        if value in known_exactly:
            return value
        common = _in_any_format(value)
        return common and known_spelling.get(common, common)

    return _one_case(name, column.map(respell), known)


def is_boolean(column: Column) -> bool:
    """Tell whether a text column holds only true and false."""
    return set(column.names) <= {"T", "F"}


def _in_any_format(value: str) -> str | None:
    return _SPELLINGS.get(value.lower(), value)


def _one_case(name: str, column: Column, known: Sequence[str]) -> Column:
    if column.declared or _NAMED_LIKE_FLAGS.search(name):  # in flags, such as Zeek's, case counts
        return column
    spellings = {value.casefold(): value for value in known}
    known_exactly = set(known)
    respelled = []
    for value in column.names:
        if _is_cased_like_a_word(value) and value not in known_exactly:
            respelled.append(spellings.setdefault(value.casefold(), value))
        else:
            respelled.append(value)
    return column.recode(respelled)


def case_counts_in(column: str, value: str) -> bool:
    """Tell whether another letter case would make a value of a text column another value."""
    return bool(_NAMED_LIKE_FLAGS.search(column)) or not _is_cased_like_a_word(value)


def _is_cased_like_a_word(value: str) -> bool:
    """Tell `tcp`, `TCP` and `Tcp` from codes such as `Sr` or `ShADad`, whose case has a meaning."""
    if len(value) < _SHORTEST_WORD:
        return False
    return value.islower() or value.isupper() or value.istitle()


def class_key(label: str) -> str:
    """Return what is compared of a label, so that `Bot` and `bot `, `1` and `1.0`, or `T` and `true` are one class."""
    key = " ".join(unicodedata.normalize("NFKC", label).split()).casefold()
    key = key.removesuffix(".")  # as the KDD Cup's labels end
    if number := _WHOLE_NUMBER_WITH_ZEROS.fullmatch(key):
        return number["whole"]
    return {"true": "t", "false": "f"}.get(key, key)


def to_classes(names: Column, pattern: str | None, unlabelled: str | None = None) -> Column:
    """Take the class from each label, by any `pattern`, and spell it as it first appears. The rest are `unlabelled`."""
    names = names.map(lambda label: None if _is_no_label(label) else label)
    if pattern:
        compiled = re.compile(pattern, re.IGNORECASE)
        names = names.map(lambda label: _class_in(label, compiled))
    if unlabelled:
        names = names.map(lambda label: None if label in _DASHES else label)
        names = (
            Column(np.where(names.data < 0, len(names.names), names.data), (*names.names, clean(unlabelled)))
            .map(str)
            .tidy()
        )
    spellings: dict[str, str] = {}
    return names.map(lambda label: spellings.setdefault(class_key(label), label))


def _is_no_label(label: str) -> bool:
    return is_missing(label) and label.lower() not in _MAY_BE_A_CLASS


def _class_in(label: str, pattern: re.Pattern[str]) -> str | None:
    """Return the first group that matched any text, or else the whole match, or None if that is blank."""
    match = pattern.search(label)
    if not match:
        return None
    groups = [group for group in match.groups() if group]
    found = groups[0] if groups else match[0]
    return found.strip() or None
