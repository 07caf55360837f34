"""Telling codes and lists from the numbers that they resemble."""

import re
from collections.abc import Sequence

from harness.flows.names import named_like_port, named_like_version
from harness.flows.numbers import parse_number

_ONLY_NUMBERS = re.compile(r"[\d.]*")
_LIKE_3G = re.compile(r"\d+[kKMGT]")
_LEAST_SHARE_LIKE_3G = 0.2  # a few such cells among plain numbers are large numbers
_HEXADECIMAL = re.compile(r"[0-9a-fA-F]+")
_VERSION_LIKE_1_10 = re.compile(r"\d+\.\d+0")
_LIST = re.compile(r"\d+(?:[, ]\d+)+")
_PAIR_LIKE_10_20 = re.compile(r"[1-9]\d*,[1-9]0")
_GREATEST_PORT = 65535


def holds_codes(name: str, cells: Sequence[str]) -> bool:
    """Tell whether some cells show that a column is text, although most of them could be read as numbers."""
    if named_like_version(name) and any(map(_VERSION_LIKE_1_10.fullmatch, cells)):
        return True
    distinct = set(cells)
    if _ONLY_NUMBERS.fullmatch("".join(distinct)):
        return False
    like_3g = sum(_LIKE_3G.fullmatch(cell) is not None for cell in cells)
    return like_3g > _LEAST_SHARE_LIKE_3G * len(cells) or _are_hexadecimal(distinct) or _are_lists(name, cells)


def _are_hexadecimal(cells: set[str]) -> bool:
    """Recognise codes of one width, such as Suricata's TCP flags 02, 12 and 1b."""
    if len(set(map(len, cells))) > 1 or not all(map(_HEXADECIMAL.fullmatch, cells)):
        return False
    numbers = sum(map(str.isdigit, cells))
    return 0 < numbers < len(cells)


def _are_lists(name: str, cells: Sequence[str]) -> bool:
    if named_like_port(name):
        lists = [cell for cell in cells if _LIST.fullmatch(cell) and not _is_one_port(cell)]
    elif any(map(str.isdigit, cells)):  # what writes 30 without decimals would write the number 10,20 as 10,2
        lists = list(filter(_PAIR_LIKE_10_20.fullmatch, cells))
    else:
        return False
    return len(lists) > 1  # one may be a slip


def _is_one_port(cell: str) -> bool:
    """Tell `8,080` and `80,0`, which a spreadsheet makes of one port, from `80,443`."""
    number = parse_number(cell)
    return number is not None and number.is_integer() and number <= _GREATEST_PORT
