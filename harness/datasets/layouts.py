"""The ways in which a dataset's files can be laid out, and what each of their columns holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

from harness.errors import InputError
from harness.flows.table import ColumnKind


class Unused(Enum):
    """The type of `UNUSED`, which stands in place of a kind for a column that is not to be read."""

    UNUSED = "unused"


UNUSED = Unused.UNUSED
Kinds = Mapping[str, ColumnKind | Unused]


@dataclass(frozen=True)
class DelimitedLayout:
    """Text files, such as CSV, that start with a header. The separator is detected.

    Parameters
    ----------
    kinds
        Every column that the header names, in order, with its `ColumnKind` or `UNUSED`. Exactly one is the class.
    """

    kinds: Kinds

    def __post_init__(self) -> None:
        _check_kinds(self.kinds)


@dataclass(frozen=True)
class HeaderlessLayout:
    """Text files, such as CSV, whose first line is already a row.

    Parameters
    ----------
    kinds
        A name for every column, in order, with its `ColumnKind` or `UNUSED`. Exactly one is the class.
    separator
        The character between two cells.
    """

    kinds: Kinds
    separator: str = ","

    def __post_init__(self) -> None:
        _check_kinds(self.kinds)


@dataclass(frozen=True)
class ArffLayout:
    """Files in Weka's ARFF format, whose header says which attributes are numeric, nominal or dates.

    An attribute is given by its name or by its position. Positions count as in a Python list: 0 is the first
    attribute, and -1 the last.

    Parameters
    ----------
    addresses
        The attributes that hold IP addresses.
    label
        The class attribute. By default it is the last one, as in Weka.
    unused
        The attributes that are not to be read. Every `string` attribute that is no address or class belongs here.
    attribute_count
        If given, a file with another number of attributes is refused. Give it when you go by position.
    """

    addresses: Sequence[str | int]
    label: str | int = -1
    unused: Sequence[str | int] = ()
    attribute_count: int | None = None


Layout = DelimitedLayout | HeaderlessLayout | ArffLayout


def class_columns(kinds: Kinds) -> list[str]:
    """List the columns that are marked as the class."""
    return [name for name, kind in kinds.items() if kind is ColumnKind.CLASS]


def _check_kinds(kinds: Kinds) -> None:
    for name, kind in kinds.items():
        if not isinstance(kind, ColumnKind | Unused):
            raise InputError(f"A layout gives column '{name}' the kind {kind!r}. Give a ColumnKind, or UNUSED.")
    if len(class_columns(kinds)) != 1:
        raise InputError(f"A layout must mark exactly one of these columns as ColumnKind.CLASS: {', '.join(kinds)}.")
