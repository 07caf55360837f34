"""A report as HTML, Markdown, CSV, LaTeX and terminal text. Users' text stays text in each."""

import base64
import re
from collections.abc import Sequence

from harness.report.document import Answer, Block, Code, Entry, Gallery, Section, Table, Tree
from harness.report.spreadsheets import as_csv

_TABLE_NUMBER = re.compile(r"^Table \d\. ")
_LATEX_ESCAPES = str.maketrans(
    {
        **{mark: "\\" + mark for mark in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # after a row's \\, these two would be its options
        "*": "{*}",
    }
)
_MARKDOWN_MARKUP = re.compile(
    r"""
      [\\`*\[\]<>|&$]      # these are markup anywhere
    | (?<!\w)_ | _(?!\w)   # an underscore is, unless it is inside a word
    | ~(?=.*~)             # a tilde is, if another one follows
    | ^\#                  # a hash is, at the start
    """,
    re.VERBOSE,
)


def render(document: Section) -> dict[str, bytes]:
    """Return the files of a document by their paths: the two pages, the named tables and the figures."""
    files = {
        "report.html": as_html(document).encode(),
        "report.md": (as_markdown(document) + "\n").encode(),
    }
    for block in document.walk():
        if isinstance(block, Table) and block.name:
            files[f"tables/{block.name}.csv"] = _table_as_csv(block)
            files[f"tables/{block.name}.tex"] = as_latex(block).encode()
        elif isinstance(block, Gallery):
            for figure in block.figures:
                files[f"figures/{figure.name}.png"] = figure.png
                files[f"figures/{figure.name}.pdf"] = figure.pdf
                if figure.points:
                    files[f"figures/{figure.name}.csv"] = as_csv(figure.points)
    return files


def as_html(document: Section) -> str:
    """Write a document as one web page that needs no other file."""
    import jinja2  # slow to import, and `predict` needs only `as_text` of this module

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("harness.report"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    return environment.get_template("report.html").render(document=document)


def as_markdown(block: Block, level: int = 1) -> str:
    """Write a block as Markdown. If it is a section, its heading has the given level."""
    match block:
        case Section():
            heading = f"{'#' * level} {_escape_markdown(block.title)}"
            parts = [as_markdown(inner, level + 1) for inner in block.blocks]
            return "\n\n".join([heading, *parts])
        case Answer():
            return f"**{_escape_markdown(str(block))}**"
        case Table():
            return _markdown_table(block)
        case Gallery():
            return _markdown_gallery(block)
        case Code():
            return _markdown_code(block)
        case Tree():
            return f"[The whole tree]({block.file})"
        case _:
            return _escape_markdown(block)


def _escape_markdown(text: str) -> str:
    return _MARKDOWN_MARKUP.sub(lambda markup: "\\" + markup.group(), text)


def _markdown_table(table: Table) -> str:
    rows = [[_escape_markdown(title) for title in table.header], _alignments(table, left="---", right="--:")]
    for row in table.entries:
        rows.append([_escape_markdown(str(entry)) for entry in row])
    lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"**{_escape_markdown(table.title)}**\n\n{lines}\n\n{_escape_markdown(table.note)}".strip()


def _markdown_gallery(gallery: Gallery) -> str:
    paragraphs = []
    for figure in gallery.figures:
        title = _escape_markdown(figure.title)
        paragraphs += [f"![{title}](figures/{figure.name}.png)", title]
    return "\n\n".join(paragraphs)


def _markdown_code(code: Code) -> str:
    lines = []
    for line in code.text.split("\n"):
        would_close_the_block = line.lstrip(" ").startswith("```")
        lines.append(f"    {line}" if would_close_the_block else line)
    return "\n".join(["```text", *lines, "```"])


def _table_as_csv(table: Table) -> bytes:
    rows = [[_our_value(entry) for entry in row] for row in table.entries]
    return as_csv([table.header, *rows])


def _our_value(entry: Entry) -> str:
    """Return an entry without the paper's number, and empty if ours was not run."""
    if entry.text or entry.published:
        return entry.text
    return entry.verdict  # a claim has no value but its finding


def as_latex(table: Table) -> str:
    """Write a table as LaTeX, scaled down if it is wider than the line."""
    caption = _TABLE_NUMBER.sub("", table.title)  # LaTeX numbers its tables itself
    alignment = "".join(_alignments(table, left="l", right="r"))
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table}\centering",
        r"\caption{" + _escape_latex(caption) + "}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        r"\begin{tabular}{" + alignment + "}",
        r"\toprule",
        _latex_row(table.header),
        r"\midrule",
        *[_latex_row(row) for row in table.entries],
        r"\bottomrule",
        r"\end{tabular}}",
    ]
    if table.note:
        lines.append(r"\par\smallskip{\footnotesize " + _escape_latex(table.note) + "}")
    lines.append(r"\end{table}")
    return "\n".join(lines) + "\n"


def _escape_latex(text: str) -> str:
    escaped = text.translate(_LATEX_ESCAPES)
    return re.sub(r"-(?=-)", "-{}", escaped)  # LaTeX would join hyphens in a row into a dash


def _latex_row(row: Sequence[Entry | str]) -> str:
    return " & ".join(_escape_latex(str(value)) for value in row) + r" \\"


def as_text(table: Table) -> str:
    """Write a table in aligned columns, for the terminal."""
    rows = [list(table.header)]
    for entries in table.entries:
        rows.append([str(entry) for entry in entries])
    widths = [max(len(text) for text in column) for column in zip(*rows, strict=True)]
    alignments = _alignments(table, left="<", right=">")
    lines = [table.title]
    for row in rows:
        padded = [f"{text:{align}{width}}" for text, align, width in zip(row, alignments, widths, strict=True)]
        lines.append(f"  {'  '.join(padded)}".rstrip())
    return "\n".join(lines)


def _alignments(table: Table, left: str, right: str) -> list[str]:
    """Return a format's mark for each column: words go to the left, and numbers to the right."""
    return [left if column < table.labels else right for column in range(len(table.header))]
