"""A report as HTML, Markdown, CSV, LaTeX and terminal text. Users' text stays text in each."""

import re
from collections.abc import Sequence

from harness.report.document import Answer, Block, Citation, Code, Entry, Gallery, Section, Table, Tree
from harness.report.latex import as_latex
from harness.report.spreadsheets import as_csv

_MARKDOWN_MARKUP = re.compile(
    r"""
      [\\`*\[\]<>|&$]      # these are markup anywhere
    | (?<!\w)_ | _(?!\w)   # an underscore is, unless it is inside a word
    | ~(?=.*~)             # a tilde is, if another one follows
    | ^\#                  # a hash is, at the start
    """,
    re.VERBOSE,
)


def render(document: Section, filed: Sequence[Block]) -> dict[str, bytes]:
    """Return the files of a document by their paths: the two pages, the named tables and the figures.

    A table in `filed` takes the place of the page's shorter one of that name.
    """
    from harness.report.html import as_html  # slow to import, and `predict` needs only `as_text` of this module

    files = {
        "report.html": as_html(document).encode(),
        "report.md": (as_markdown(document) + "\n").encode(),
    }
    for block in [*document.walk(), *filed]:
        if isinstance(block, Table) and block.name:
            files[f"tables/{block.name}.csv"] = _table_as_csv(block)
            files[f"tables/{block.name}.tex"] = as_latex(block).encode()
        elif isinstance(block, Gallery):
            for figure in block.figures:
                files[f"figures/{figure.name}.png"] = figure.png
                files[f"figures/{figure.name}.pdf"] = figure.pdf
                files |= {f"figures/{name}.csv": as_csv(rows) for name, rows in figure.points.items()}
    return files


def as_markdown(block: Block, level: int = 1) -> str:
    """Write a block as Markdown. If it is a section, its heading has the given level."""
    match block:
        case Section():
            heading = f"{'#' * level} {_escape_markdown(block.title)}"
            parts = [as_markdown(inner, level + 1) for inner in block.blocks]
            return "\n\n".join([heading, *parts])
        case Answer():
            return f"**{_escape_markdown(str(block))}**"
        case Citation():
            return f"{_escape_markdown(block.text)} [doi:{block.doi}]({block.address})"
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
