"""What a report is made of. Every format is rendered from this one description."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class Entry(NamedTuple):
    """One cell of a table: our value, and maybe the paper's, a verdict and a remark."""

    text: str
    published: str = ""
    verdict: str = ""
    remark: str = ""

    def __str__(self) -> str:
        aside = "; ".join(filter(None, [self.published and f"paper {self.published}", self.verdict, self.remark]))
        return f"{self.text or '-'} ({aside})" if aside else self.text


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Entry | str]]
    name: str = ""  # of its CSV and LaTeX files, if it has any
    note: str = ""
    labels: int = 1  # how many columns, from the left, hold words and not numbers

    @property
    def entries(self) -> list[list[Entry]]:
        return [[cell if isinstance(cell, Entry) else Entry(cell) for cell in row] for row in self.rows]


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    png: bytes
    pdf: bytes


@dataclass(frozen=True)
class Gallery:
    figures: Sequence[Figure]


@dataclass(frozen=True)
class Answer:
    """What the reader came for: a sentence, or counts by verdict."""

    text: str = ""
    counts: Sequence[tuple[str, int]] = ()


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Tree:
    file: str
    outline: Sequence[tuple[int, str]]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence["str | Answer | Table | Gallery | Code | Tree | Section"]
    folded: bool = False

    def walk(self) -> list[Any]:
        return [part for block in self.blocks for part in (block.walk() if isinstance(block, Section) else [block])]


Block = str | Answer | Table | Gallery | Code | Tree | Section


def number(value: Any, decimals: int = 0, signed: bool = False) -> str:
    """Empty for a measure that does not apply."""
    if not isinstance(value, int | float) or math.isnan(value):
        return ""
    return f"{value:{'+' if signed else ''}z.{decimals}f}"
