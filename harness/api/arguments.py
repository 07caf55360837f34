"""The forms that arguments may take: one or several, a path or a DataFrame."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from harness.errors import InputError
from harness.flows.choices import ColumnChoices, FileChoices, Labels, PeriodChoice

if TYPE_CHECKING:
    import pandas as pd

    from harness.experiment.inputs import Evaluation

AnyPath: TypeAlias = str | PathLike[str]
Log: TypeAlias = "AnyPath | pd.DataFrame"
Logs: TypeAlias = "Log | Iterable[Log] | None"
Names: TypeAlias = str | Iterable[str] | None


def as_names(names: Names) -> tuple[str, ...]:
    """Return one name, several or none as a tuple."""
    return (names,) if isinstance(names, str) else tuple(() if names is None else names)


def as_path(path: AnyPath | None) -> Path | None:
    """Return a path that may be absent as a `Path`."""
    return None if path is None else Path(path)


def column_choices(
    label: str | None, label_pattern: str | None, labels: Labels, roles: tuple[Names, Names, Names], files: FileChoices
) -> ColumnChoices:
    """Group what is said about the columns of labelled logs. `roles` are those to treat as addresses, drop and keep."""
    if label is None and labels.file is None:
        raise InputError("The flows need classes. Name their column with --label, or give a blocklist with --labels.")
    address, drop, keep = map(as_names, roles)
    return ColumnChoices(label, label_pattern, address, drop, keep, files, labels)


class Files:
    """Gives every log a path. A DataFrame is saved in the private cache, to be read and cached like any file."""

    def __init__(self, stack: ExitStack, cache: Path | None) -> None:
        self._stack, self._cache = stack, cache
        self._numbers = count(1)

    def of(self, logs: Logs) -> list[Path]:
        """Return the paths of one log, several or none."""
        several: Any = [logs] if isinstance(logs, str | PathLike) or hasattr(logs, "iloc") else logs or ()
        return [self._of_one(log) for log in several]

    def labels(self, table: "Log | None", unlabelled: str | None, time_column: str | None) -> Labels:
        """Group what is said about a list of labels."""
        return Labels(self.of_list(table), unlabelled, time_column)

    def evaluation(self, folds: int | None, test: Logs, by_file: bool, by_time: str | None) -> "Evaluation":
        """Group what is said about testing."""
        from harness.experiment.inputs import Evaluation

        return Evaluation(folds, self.of(test), PeriodChoice(by_file, by_time))

    def of_list(self, table: "Log | None") -> Path | None:
        """Return the path of a list of addresses, which is read as text."""
        if table is None or isinstance(table, str | PathLike):
            return as_path(table)
        path = self._folder() / "the DataFrame of labels"
        table.to_csv(path, index=False)
        return path

    def _of_one(self, log: Log) -> Path:
        number = next(self._numbers)
        if isinstance(log, str | PathLike):
            return Path(log)
        from harness.flows.frames import save_frame

        return save_frame(log, self._folder() / f"DataFrame {number}")

    def _folder(self) -> Path:
        from harness.execution.cache import Cache

        return self._stack.enter_context(Cache(self._cache).scratch())


@contextmanager
def open_files(cache: AnyPath | None) -> Iterator[Files]:
    """Yield a `Files` whose saved DataFrames are removed afterwards."""
    with ExitStack() as stack:
        yield Files(stack, as_path(cache))
