"""A table as LaTeX that fits the text width of `article` at `\\footnotesize`. A wide one is cut into parts."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from harness.report.bands import into_bands
from harness.report.document import Entry, Table

_TEXT_WIDTH = 345  # all lengths are in points
_PADDING = 6  # of a column
_WIDEST_NAMES = 130  # of the columns that name the rows, together
_WIDEST_WORD = 64  # a longer one may be broken anywhere
_ROUNDING = 0.01  # a word must fit the column that was measured by it
_MOST_LINES_IN_A_FLOAT = 42
_MARKS = {
    "exact": "$=$",
    "close": r"$\approx$",
    "differs": r"$\neq$",
    "not comparable": r"$\emptyset$",
    "not run": r"$\circ$",
    "holds": r"$\surd$",
    "partly": r"$\sim$",
    "fails": r"$\times$",
    "recommended": r"$\star$",
    "qualifying": r"$\surd$",
    "neither": r"$\times$",
}
_MARK_WIDTH = 8
_ESCAPES = str.maketrans(
    {
        **{mark: "\\" + mark for mark in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"$\sim$",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # after a row's \\, these two would be its options
        "*": "{*}",
    }
)
_TABLE_NUMBER = re.compile(r"^(?:As )?Table \d\. ")
_SIGNED = re.compile(r"[+-][\d.,]+")


class _Column(NamedTuple):
    """One column of a table as LaTeX sets it: ours, the paper's and the verdict are three columns there."""

    spec: str
    width: float
    heading: str
    parts: list[str]  # the headings of its parts, if it has several
    cells: list[str]
    lines: list[int]  # that each cell takes


def as_latex(table: Table) -> str:
    """Write a table as one `table` or more, each with a caption and a label."""
    by_column = [[row[number] for row in table.entries] for number in range(len(table.header))]
    count = table.name_columns
    names = _word_columns(
        table.header[:count], by_column[:count], _WIDEST_NAMES if count < len(by_column) else _TEXT_WIDTH
    )
    room = _TEXT_WIDTH - sum(column.width for column in names)
    others = _word_columns(
        table.header[count : table.labels],
        by_column[count : table.labels],
        room * 0.9 if table.labels == len(by_column) else room / 3,
    )
    others += [
        _number_column(*each) for each in zip(table.header[table.labels :], by_column[table.labels :], strict=True)
    ]
    bands = into_bands([column.width for column in others], room) if others else [range(0)]

    verdicts = {entry.verdict for row in table.entries for entry in row}
    legend = ", ".join(f"{mark}~{verdict}" for verdict, mark in _MARKS.items() if verdict in verdicts)
    note = " ".join(filter(None, [legend and f"{legend}.", _escape(table.note)]))
    parts = []
    for number, band in enumerate(bands, 1):
        caption = _escape(_TABLE_NUMBER.sub("", table.title))  # LaTeX numbers its tables itself
        caption += f" (part {number} of {len(bands)})" if len(bands) > 1 else ""
        label = f"tab:{table.name}" + (f"-part{number}" if number > 1 else "")
        parts.append(
            _one_table([*names, *(others[column] for column in band)], rf"\caption{{{caption}}}\label{{{label}}}", note)
        )
    packages = "booktabs,longtable" if any("{longtable}" in part for part in parts) else "booktabs"
    return f"% Needs \\usepackage{{{packages}}}.\n" + "\n".join(parts)


def _one_table(columns: Sequence[_Column], caption: str, note: str) -> str:
    specs = "".join(column.spec for column in columns)
    head = [r"\toprule", _row(column.heading for column in columns)]
    if any(column.parts for column in columns):
        head.append(_row(part for column in columns for part in column.parts or [""]))
    head.append(r"\midrule")
    body = [_row(cells) for cells in zip(*(column.cells for column in columns), strict=True)]
    size = rf"\footnotesize\setlength{{\tabcolsep}}{{{_PADDING // 2}pt}}"
    below = [rf"\par\smallskip\noindent\parbox{{\linewidth}}{{\raggedright {note}}}"] if note else []
    if sum(map(max, zip(*(column.lines for column in columns), strict=True))) <= _MOST_LINES_IN_A_FLOAT:
        start = [r"\begin{table}[htbp]\centering", caption, rf"\smallskip{size}", rf"\begin{{tabular}}{{{specs}}}"]
        lines = [*start, *head, *body, r"\bottomrule", r"\end{tabular}", *below, r"\end{table}"]
    else:
        start = [rf"\begingroup{size}", rf"\begin{{longtable}}{{{specs}}}", caption + r"\\"]
        heads = [*head, r"\endfirsthead", *head, r"\endhead"]
        lines = [*start, *heads, *body, r"\bottomrule", r"\end{longtable}", *below, r"\endgroup"]
    return "\n".join(lines) + "\n"


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \tabularnewline"


def _word_columns(headings: Sequence[str], columns: Sequence[Sequence[Entry]], room: float) -> list[_Column]:
    """Set columns of words. Where they are too wide together, the widest are wrapped."""
    texts = [[entry.text or entry.verdict for entry in column] for column in columns]
    marks = [any(entry.verdict for entry in column) * (_MARK_WIDTH + 3) for column in columns]
    wanted = [
        max(map(_width, [*heading.split(), *cells]), default=0) + mark
        for heading, cells, mark in zip(headings, texts, marks, strict=True)
    ]
    widest = max(wanted, default=0)
    while sum(min(width, widest) + _PADDING for width in wanted) > room and widest > _WIDEST_WORD:
        widest -= 1
    result = []
    for heading, column, cells, natural in zip(headings, columns, texts, wanted, strict=True):
        width = math.ceil(min(natural, widest))
        marked = [
            f"{_MARKS.get(entry.verdict, '')} {_breakable(text, width)}".strip()
            for entry, text in zip(column, cells, strict=True)
        ]
        ragged = [rf"\raggedright {cell}" for cell in marked]
        lines = [math.ceil(_width(text) / width) if text else 1 for text in cells]
        result.append(_Column(f"p{{{width}pt}}", width + _PADDING, _stacked(heading, width, "l"), [], ragged, lines))
    return result


def _number_column(heading: str, entries: Sequence[Entry]) -> _Column:
    parts = {"": [entry.text for entry in entries]}
    if any(entry.published for entry in entries):
        parts = {"ours": parts[""], "paper": [entry.published for entry in entries]}
    width = sum(max(map(_width, [title, *cells])) + _PADDING for title, cells in parts.items())
    cells = [" & ".join(map(_number, row)) for row in zip(*parts.values(), strict=True)]
    spec, titles = "r" * len(parts), list(filter(None, parts))
    if any(entry.verdict for entry in entries):
        cells = [f"{cell} & {_MARKS.get(entry.verdict, '')}" for cell, entry in zip(cells, entries, strict=True)]
        spec, titles, width = spec + "c", [*(titles or [""]), ""], width + _MARK_WIDTH + _PADDING
    width = max(width, min(max(map(_width, heading.split()), default=0), _WIDEST_WORD) + _PADDING)
    stacked = _stacked(heading, width - _PADDING, "c" if titles else "r")
    title = rf"\multicolumn{{{len(spec)}}}{{c}}{{{stacked}}}" if titles else stacked
    return _Column(spec, width, title, titles, cells, [1] * len(cells))


def _number(text: str) -> str:
    return f"${text[0]}${text[1:]}" if _SIGNED.fullmatch(text) else _escape(text)


def _stacked(heading: str, width: float, alignment: str) -> str:
    """Break a heading into lines that are no wider than its column."""
    lines: list[str] = []
    for piece in (piece for word in heading.split() for piece in _pieces(word, width)):
        if lines and _width(f"{lines[-1]} {piece}") <= width:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    if len(lines) < 2:
        return _escape(heading)
    return rf"\begin{{tabular}}[b]{{@{{}}{alignment}@{{}}}}" + r"\\".join(map(_escape, lines)) + r"\end{tabular}"


def _breakable(text: str, width: float) -> str:
    return " ".join(r"\allowbreak{}".join(map(_escape, _pieces(word, width))) for word in text.split())


def _pieces(word: str, width: float) -> list[str]:
    """Cut a word that is too wide, after a hyphen where there is one."""
    pieces = [""]
    for character in word:
        if pieces[-1] and _width(pieces[-1] + character) > width + _ROUNDING:
            start, hyphen, rest = pieces.pop().rpartition("-")
            pieces += [start + hyphen, rest] if hyphen else [rest, ""]
        pieces[-1] += character
    return pieces


def _width(text: str) -> float:
    """Return a little more than the width of a text in Computer Modern at 8 pt."""
    return sum(_width_of_character(character) for character in text)


def _width_of_character(character: str) -> float:
    if character in " .,:;il'":
        return 2.9
    if character.isdigit():
        return 4.26
    if character in "MW":
        return 8.8
    return 4.8 if character.islower() and character not in "mw" else 7.1


def _escape(text: str) -> str:
    escaped = text.translate(_ESCAPES)
    return re.sub(r"-(?=-)", "-{}", escaped)  # LaTeX would join hyphens in a row into a dash
