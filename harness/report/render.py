"""A report as HTML, Markdown, CSV, LaTeX and terminal text. Users' text stays text in each."""

import base64
import csv
import io
import re
from collections.abc import Iterable, Sequence

from harness.report.document import Answer, Block, Code, Gallery, Section, Table, Tree

_NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?")
_LATEX = {mark: "\\" + mark for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a row's \\, these two would be its options
    "*": "{*}",
}


def inert(text: str) -> str:
    """A spreadsheet would run `=1+1`; behind an apostrophe it is text."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) and not _NUMBER.fullmatch(text) else text


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([inert(str(cell)) for cell in row] for row in rows)
    return text.getvalue().encode()


def as_latex(table: Table) -> str:
    def escaped(text: object) -> str:
        return re.sub(r"-(?=-)", "-{}", str(text).translate(str.maketrans(_LATEX)))

    def line(cells: Sequence[object]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    alignment = "l" * table.labels + "r" * (len(table.header) - table.labels)
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table}\centering",
        rf"\caption{{{escaped(re.sub(r'^Table .[.] ', '', table.title))}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\toprule", line(table.header), r"\midrule", *map(line, table.entries), r"\bottomrule"),
        r"\end{tabular}}",
        *([rf"\par\smallskip{{\footnotesize {escaped(table.note)}}}"] if table.note else []),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def as_text(table: Table) -> str:
    rows = [list(table.header), *([str(cell) for cell in row] for row in table.entries)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligned = (
        "  ".join(
            cell.ljust(widths[at]) if at < table.labels else cell.rjust(widths[at]) for at, cell in enumerate(row)
        )
        for row in rows
    )
    return "\n".join([table.title, *(f"  {line}".rstrip() for line in aligned)])


def _markdown_text(text: object) -> str:
    return re.sub(r"[\\`*\[\]<>|&$]|(?<!\w)_|_(?!\w)|~(?=.*~)|^#", r"\\\g<0>", str(text))


def as_markdown(block: Block, level: int = 1) -> str:
    match block:
        case Section():
            parts = (as_markdown(inner, level + 1) for inner in block.blocks)
            return "\n\n".join([f"{'#' * level} {_markdown_text(block.title)}", *parts])
        case Answer():
            counts = ", ".join(f"{count} {verdict}" for verdict, count in block.counts)
            return f"**{_markdown_text(f'{block.text} {counts}'.strip())}**"
        case Table():
            rule = ["---"] * block.labels + ["--:"] * (len(block.header) - block.labels)
            rows = [[_markdown_text(cell) for cell in row] for row in [block.header, *block.entries]]
            lines = "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], rule, *rows[1:]])
            return f"**{_markdown_text(block.title)}**\n\n{lines}\n\n{_markdown_text(block.note)}".strip()
        case Gallery():
            titled = ((_markdown_text(figure.title), figure.name) for figure in block.figures)
            return "\n\n".join(f"![{title}](figures/{name}.png)\n\n{title}" for title, name in titled)
        case Code():
            return "\n".join(
                ["```text", *(re.sub(r"^ *```", r"    \g<0>", line) for line in block.text.split("\n")), "```"]
            )
        case Tree():
            return f"[The whole tree]({block.file})"
    return _markdown_text(block)


def as_html(document: Section) -> str:
    import jinja2  # slow to import, and `predict` needs only `inert` of this module

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("harness.report"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    return environment.get_template("report.html").render(document=document)


def render(document: Section) -> dict[str, bytes]:
    files = {"report.html": as_html(document).encode(), "report.md": (as_markdown(document) + "\n").encode()}
    for block in document.walk():
        if isinstance(block, Table) and block.name:
            ours = ([cell.text or cell.verdict * (not cell.published) for cell in row] for row in block.entries)
            files[f"tables/{block.name}.csv"] = as_csv([block.header, *ours])
            files[f"tables/{block.name}.tex"] = as_latex(block).encode()
        for figure in block.figures if isinstance(block, Gallery) else ():
            files |= {f"figures/{figure.name}.png": figure.png, f"figures/{figure.name}.pdf": figure.pdf}
    return files
