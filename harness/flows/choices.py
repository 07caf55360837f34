"""What the user says about how their logs are to be read."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from harness.errors import InputError

PERIOD_SECONDS = {"hour": 3600, "day": 86400, "week": 7 * 86400}


def name_key(column: str) -> str:
    """Return what is compared of a column's name, in which letter case and padding do not count."""
    return " ".join(column.split()).casefold()


@dataclass(frozen=True)
class ColumnChoices:
    """The column with the class, and the columns whose treatment the user decides."""

    label: str
    label_pattern: str | None = None
    address: Sequence[str] = ()
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()

    def __post_init__(self) -> None:
        try:
            re.compile(self.label_pattern or "")
        except re.error as error:
            raise InputError(f"--label-pattern is not a regular expression: {error}.") from None
        roles = [[self.label], self.drop, [*self.address, *self.keep]]
        roles_of_column = Counter(key for role in roles for key in set(map(name_key, role)))
        for name, count in roles_of_column.items():
            if count > 1:
                raise InputError(f"The column '{name}' is given two roles. Give it one.")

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
        return (self.by_time or "").rpartition(":")[0]

    @property
    def time_unit(self) -> str:
        """The period that `by_time` names: hour, day or week."""
        return (self.by_time or "").rpartition(":")[2].lower()
