"""What a report is made of. Every format is rendered from this one description."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Entry(NamedTuple):
    """One field of a table: our value, and maybe the paper's, a verdict and a remark."""

    text: str
    published: str = ""
    verdict: str = ""  # a `Verdict` on a number, a `Finding` on a claim, or the `Standing` of a scheme
    remark: str = ""
    link: str = ""  # the anchor of the part of the page that the value comes from

    def __str__(self) -> str:
        """Write the entry on one line, such as `12 (paper 13; differs)`."""
        asides = []
        if self.published:
            asides.append(f"paper {self.published}")
        if self.verdict:
            asides.append(self.verdict)
        if self.remark:
            asides.append(self.remark)
        if not asides:
            return self.text
        return f"{self.text or '-'} ({'; '.join(asides)})"


Row = Sequence[Entry | str]


@dataclass(frozen=True)
class Table:
    """A table with a title, a header and maybe a note below it."""

    title: str
    header: Sequence[str]
    rows: Sequence[Row]
    name: str = ""  # of its CSV and LaTeX files, if it has any
    note: str = ""
    labels: int = 1  # how many columns, from the left, hold words and not numbers
    row_name: str = "{}"  # how the first of those are joined into the name of a row

    @property
    def name_columns(self) -> int:
        """How many columns, from the left, name a row."""
        return self.row_name.count("{}")

    @property
    def is_all_words(self) -> bool:
        """Whether the table has no column of numbers."""
        return self.labels == len(self.header)

    def joined(self, names: Sequence[str]) -> str:
        """Join the cells that name a row, or their headings."""
        return self.row_name.format(*names)

    @property
    def entries(self) -> list[list[Entry]]:
        """The rows, with each plain text made an `Entry`."""
        return [[_as_entry(value) for value in row] for row in self.rows]


def _as_entry(value: Entry | str) -> Entry:
    return value if isinstance(value, Entry) else Entry(value)


@dataclass(frozen=True)
class Figure:
    """A finished picture, in both of its formats."""

    name: str  # of its files
    title: str
    png: bytes
    pdf: bytes
    # By the name of a CSV file, a header and a row for each point that is drawn.
    points: Mapping[str, Sequence[Sequence[object]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Gallery:
    """Figures that are shown side by side."""

    figures: Sequence[Figure]


@dataclass(frozen=True)
class Answer:
    """What the reader came for: a sentence, or counts by verdict."""

    text: str = ""
    counts: Sequence[tuple[str, int]] = ()

    def __str__(self) -> str:
        """Write the text and the counts on one line."""
        counts = ", ".join(f"{count} {verdict}" for verdict, count in self.counts)
        return f"{self.text} {counts}".strip()


@dataclass(frozen=True)
class Code:
    """Commands for the reader to copy."""

    text: str

    @property
    def commands(self) -> list[str]:
        """Each command by itself."""
        return self.text.split("\n")


@dataclass(frozen=True)
class Citation:
    """A paper, with a link to it."""

    text: str
    doi: str

    @property
    def address(self) -> str:
        """Where the DOI leads."""
        return f"https://doi.org/{self.doi}"


@dataclass(frozen=True)
class Tree:
    """A decision tree that the reader can unfold."""

    file: str  # which holds the whole tree
    outline: Sequence[tuple[int, str]]  # its busiest lines, each with the index of its parent or -1


@dataclass(frozen=True)
class Section:
    """Blocks under a heading. The whole document is a section too."""

    title: str
    blocks: Sequence["Block"]
    folded: bool = False  # whether the web page hides the blocks until the title is clicked
    anchor: str = ""  # by which links reach a folded section

    def walk(self) -> Iterator["Block"]:
        """Yield, in order, every block in this section and in those inside it, apart from the sections themselves."""
        for block in self.blocks:
            if isinstance(block, Section):
                yield from block.walk()
            else:
                yield block


Block = str | Answer | Citation | Table | Gallery | Code | Tree | Section  # a `str` is a paragraph


@dataclass(frozen=True)
class Page:
    """The parts of a report in which a study and a reproduction differ."""

    title: str
    opening: Sequence[Block]  # what stands above the list of contents
    sections: Sequence[Section]
    conclusion: Sequence[str]  # the last paragraphs in the terminal
    filed: Sequence[Block] = ()  # tables and figures that are written as files, whether or not the page shows them
    files: Mapping[str, bytes] = field(default_factory=dict)  # beside those that its blocks are rendered to


def cell_anchor(cell: str) -> str:
    """Return the anchor of a cell's part of the page, or nothing for no cell."""
    return f"cell-{cell}" if cell else ""


def number(value: Any, decimals: int = 0, signed: bool = False) -> str:
    """Write a number for a table. A measure that does not apply, such as None or NaN, is left empty."""
    if not isinstance(value, int | float) or math.isnan(value):
        return ""
    sign = "+" if signed else ""
    return f"{value:{sign}z.{decimals}f}"
