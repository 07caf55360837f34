"""What the user says about how their logs are to be read."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.errors import InputError, suggest

PERIOD_SECONDS = {"hour": 3600, "day": 86400, "week": 7 * 86400}


def name_key(column: str) -> str:
    """Return what is compared of a column's name, in which letter case and padding do not count."""
    return " ".join(column.split()).casefold()


def find_column(name: str, names: Collection[str], file: str) -> str:
    """Return the one of a file's column `names` that the user means by `name`, or refuse the file."""
    key = name_key(name)
    for candidate in names:
        if name_key(candidate) == key:
            return candidate
    raise InputError(f"{file} has no column '{name}'. {suggest(name, names)}")


@dataclass(frozen=True)
class FileChoices:
    """What the user says about files that do not say it themselves."""

    header: Sequence[str] = ()  # the columns of a file without a header
    time_format: str = ""  # as strptime takes it

    def __post_init__(self) -> None:
        if self.time_format and "%" not in self.time_format:
            raise InputError("--time-format takes the fields of strptime, such as '%d/%m/%Y %H:%M:%S'.")

    @staticmethod
    def of(columns: str | Iterable[str] | None, time_format: str | None) -> "FileChoices":
        """Take the options as they are given: the columns may be one text, with commas between the names."""
        names = columns.split(",") if isinstance(columns, str) else columns or ()
        return FileChoices(tuple(names), time_format or "")


@dataclass(frozen=True)
class Labels:
    """Classes beyond those of a label column: from a list of addresses, and for the rows that have none."""

    file: Path | None = field(default=None, repr=False)  # the cache knows it by its content
    unlabelled: str | None = None
    time: str | None = None  # the column that the list's times are compared with

    def __post_init__(self) -> None:
        if self.unlabelled is not None and not self.unlabelled.strip():
            raise InputError("--unlabelled takes the name of a class, such as normal.")
        if self.time and not self.file:
            raise InputError("--label-time is for the times of --labels. Leave it out.")

    @property
    def rest(self) -> str:
        """The class of the rows that match no entry of the list."""
        return self.unlabelled or "normal"


@dataclass(frozen=True)
class ColumnChoices:
    """The column with the class, and the columns whose treatment the user decides."""

    label: str | None  # None where the classes come from a list, or where none are needed
    label_pattern: str | None = None
    address: Sequence[str] = ()
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    files: FileChoices = field(default_factory=FileChoices)
    labels: Labels = field(default_factory=Labels)

    def __post_init__(self) -> None:
        if self.label is not None and self.labels.file:
            raise InputError("--label and --labels are two ways to give the classes. Choose one.")
        try:
            re.compile(self.label_pattern or "")
        except re.error as error:
            raise InputError(f"--label-pattern is not a regular expression: {error}.") from None
        roles = [[self.label or ""], self.drop, [*self.address, *self.keep]]  # --address and --keep go together
        roles_of_column: Counter[str] = Counter()
        for names in roles:
            roles_of_column.update({name_key(name) for name in names})
        conflicts = [name for name, count in roles_of_column.items() if count > 1]
        if conflicts:
            raise InputError(f"The column '{conflicts[0]}' is given two roles. Give it one.")

    @property
    def has_classes(self) -> bool:
        """Whether the rows have classes at all."""
        return self.label is not None or self.labels.file is not None

    def drops(self, column: str) -> bool:
        """Tell whether `--drop` names this column."""
        return name_key(column) in map(name_key, self.drop)

    def keeps(self, column: str) -> bool:
        """Tell whether `--keep` names this column."""
        return name_key(column) in map(name_key, self.keep)


@dataclass(frozen=True)
class PeriodChoice:
    """How rows are put into periods for rolling splits. By default, training and test files are one period each."""

    by_file: bool = False
    by_time: str | None = None  # COLUMN:PERIOD

    def __post_init__(self) -> None:
        if self.by_time is not None and self.time_unit not in PERIOD_SECONDS:
            raise InputError("--by-time takes COLUMN:PERIOD, where the period is hour, day or week.")

    @property
    def time_column(self) -> str:
        """The column that `by_time` names."""
        column, _, _unit = (self.by_time or "").rpartition(":")
        return column

    @property
    def time_unit(self) -> str:
        """The period that `by_time` names: hour, day or week."""
        _column, _, unit = (self.by_time or "").rpartition(":")
        return unit.lower()
