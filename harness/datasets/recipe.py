"""What a recipe says about a dataset."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from harness.datasets.layouts import Layout
from harness.errors import InputError
from harness.flows.table import Array, Column, FlowTable

Settings = Mapping[str, str]  # the chosen value of each of a recipe's settings
Columns = dict[str, Column]

LEFT_OUT = 0  # the week that a recipe's `mend` gives a row to leave it out


class Setting(NamedTuple):
    """An assumption that the paper leaves open, and that the user can change with `--set`.

    Parameters
    ----------
    choices
        The values that it can take. The first is the default.
    meaning
        What it decides, in a few words for the report.
    moves_counts
        Whether it can change the rows or their addresses, so that `check` tries its choices. It may then decide which
        files are read and what `mend` does, but not the layout.
    any_number
        Whether it takes any whole number. The choices are then those that a sweep tries.
    """

    choices: tuple[str, ...]
    meaning: str
    moves_counts: bool = False
    any_number: bool = False

    @property
    def default(self) -> str:
        """The value that holds unless the user chooses another."""
        return self.choices[0]


class File(NamedTuple):
    """One file of a dataset.

    Parameters
    ----------
    name
        Its path in the dataset's folder, where `fetch` puts it. It is also found deeper down, gzipped or in an archive.
    week
        The week that its rows belong to, counted from 1.
    rows
        The number of rows in the official file, where known.
    sha256
        The checksum of the official file, where known.
    pattern
        A regular expression for the end of its path, where the name is not enough to find it.
    only_if
        A setting and some of its choices. The file is then read only under those.
    """

    name: str
    week: int = 1
    rows: int | None = None
    sha256: str | None = None
    pattern: str | None = None
    only_if: tuple[str, tuple[str, ...]] | None = None

    def matches(self, path: str) -> bool:
        """Tell whether a path, written with forward slashes, leads to this file or to a gzipped copy of it."""
        pattern = self.pattern or re.escape(self.name)
        return re.search(rf"(?:^|/){pattern}(?:\.gz)?$", path, re.IGNORECASE) is not None

    def is_needed(self, settings: Settings) -> bool:
        """Tell whether the file is read under these settings."""
        if self.only_if is None:
            return True
        key, choices = self.only_if
        return settings[key] in choices


class Download(NamedTuple):
    """Where `iptrunc fetch` gets a dataset.

    Parameters
    ----------
    url
        The address of the dataset's one file, or of an archive that holds all its files.
    size
        The size as the user is told it, such as `3 MB`.
    sha256
        The checksum of the download, where known.
    git_blob
        What `git hash-object` gives for the download, where only that is known.
    only_when_named
        Whether it is so large that `iptrunc fetch` gets it only when the user names it.
    """

    url: str
    size: str
    sha256: str | None = None
    git_blob: str | None = None
    only_when_named: bool = False


@dataclass(frozen=True)
class Recipe:
    """All that is needed to get a dataset and to read it into one table.

    Most recipes give only `name`, `title`, `files`, `layout` and `weeks`.

    Parameters
    ----------
    name
        The dataset's name on the command line, and that of its folder in the data folder. It is in lower case.
    title
        The dataset's name in reports.
    role
        `paper` for the paper's datasets, whose results are compared with the published ones, `stand-in` for any other
        real data, and `generated` for generated traffic, which is run only when named or when there is no other data.
    files
        The files, in the order of their rows.
    layout
        The columns of the files: a `DelimitedLayout`, a `HeaderlessLayout` or an `ArffLayout`. Where it depends on the
        settings, a function that takes them and returns the layout.
    mend
        A function `mend(columns, week, settings)` for the dataset's quirks. It gets the typed columns by name, and may
        replace any of them in that dictionary. It also gets each row's week, and returns the weeks to be used, with
        `LEFT_OUT` for each row to leave out.
    weeks
        The number of weeks, or of other periods. Each split trains on the first weeks and tests on all later ones.
    cross_validated
        Whether all rows are also cross-validated. A dataset of one week always is, since it has no other split.
    rows
        The number of rows in all official files together, where no count by file is known.
    settings
        Its own assumptions that the user can change, by name. `assumptions.py` adds those that all datasets have.
    ports, times, identifiers
        The numeric columns that hold ports, times, or numbers that identify a connection, by name or by position.
        Each gives the dataset a setting: ports can be made names, and the other two can be left out.
    public_names
        Cells of the address columns that are no address and hide nothing, such as `DNS`. No scheme changes them.
    download
        Where `iptrunc fetch` gets the files.
    manual_steps
        How to get the files by hand, where there is no download.
    generate
        A function without arguments that makes the whole table, in place of `files` and `layout`.
    """

    name: str
    title: str
    role: Literal["paper", "stand-in", "generated"] = "stand-in"
    files: Sequence[File] = ()
    layout: Layout | Callable[[Settings], Layout] | None = None
    mend: Callable[[Columns, Array, Settings], Array] | None = None
    weeks: int = 1
    cross_validated: bool = False
    rows: int | None = None
    settings: Mapping[str, Setting] = field(default_factory=dict)
    ports: Sequence[str | int] = ()
    times: Sequence[str | int] = ()
    identifiers: Sequence[str | int] = ()
    public_names: frozenset[str] = frozenset()
    download: Download | None = None
    manual_steps: str = ""
    generate: Callable[[], FlowTable] | None = None

    def __post_init__(self) -> None:
        if self.name != self.name.lower():
            raise InputError(f"The recipe '{self.name}' must have a name in lower case.")
        if self.generate is None and (not self.files or self.layout is None):
            raise InputError(f"The recipe '{self.name}' needs `files` and a `layout`, or else `generate`.")
        for file in self.files:
            if not 1 <= file.week <= self.weeks:
                raise InputError(f"The recipe '{self.name}' has weeks={self.weeks}, but {file.name} week={file.week}.")
        if self.weeks == 1:
            object.__setattr__(self, "cross_validated", True)  # the class is frozen

    def needs(self, settings: Settings) -> list[File]:
        """List the files that are read under these settings."""
        return [file for file in self.files if file.is_needed(settings)]

    def layout_for(self, settings: Settings) -> Layout:
        """Return the layout of the files under these settings."""
        if self.layout is None:
            raise ValueError(f"{self.name} is generated, and has no layout")
        if callable(self.layout):
            return self.layout(settings)
        return self.layout

    @property
    def how_to_get(self) -> str:
        """A sentence that tells the user how to get the files."""
        if self.download:
            return f"To get it ({self.download.size}): iptrunc fetch {self.name}"
        if self.manual_steps:
            return self.manual_steps
        names = ", ".join(file.name for file in self.files)
        return f"Put {names} into the data folder's {self.name}/."
