"""What a recipe says about a dataset."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from harness.flows.table import Array, Column

Settings = Mapping[str, str]
Columns = dict[str, Column]


class Setting(NamedTuple):
    """An assumption that the paper leaves open. The first choice is the default."""

    choices: tuple[str, ...]
    meaning: str


class File(NamedTuple):
    name: str  # where `fetch` puts it
    week: int = 1
    rows: int | None = None  # in the official file, where known
    sha256: str | None = None
    pattern: str | None = None  # finds it at any depth; by default, its name
    only_if: tuple[str, str] | None = None  # a setting and its value

    def matches(self, path: str) -> bool:
        return bool(re.search(rf"(?:^|/){self.pattern or re.escape(self.name)}(?:\.gz)?$", path, re.IGNORECASE))


class Download(NamedTuple):
    url: str
    size: str
    sha256: str | None = None
    git_blob: str | None = None
    only_when_named: bool = False


class Layout(NamedTuple):
    """Each column of the files, in order, as `numeric`, `nominal`, `address`, `time`, `class` or `unused`."""

    kinds: dict[str, str]
    separator: str | None = None  # of files without a header


@dataclass(frozen=True)
class Recipe:
    name: str
    title: str
    role: Literal["paper", "stand-in", "generated"]
    files: Sequence[File] = ()
    layout: Callable[[Settings], Layout] | None = None  # None: an ARFF header gives it
    # Mends the dataset's quirks in place, and returns each row's week; 0 leaves the row out.
    mend: Callable[[Columns, Array, Settings], Array] = lambda columns, week, settings: week
    weeks: int = 1
    cross_validated: bool = False
    rows: int | None = None  # in all official files together, where no count by file is known
    settings: Mapping[str, Setting] = field(default_factory=dict)
    public_names: frozenset[str] = frozenset()
    download: Download | None = None
    manual_steps: str = ""

    def needs(self, settings: Settings) -> list[File]:
        return [file for file in self.files if not file.only_if or settings[file.only_if[0]] == file.only_if[1]]

    @property
    def how_to_get(self) -> str:
        return f"To get it ({self.download.size}): iptrunc fetch {self.name}" if self.download else self.manual_steps
