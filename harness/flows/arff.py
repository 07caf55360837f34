"""Reading ARFF, keeping the declared order of nominal values."""

import re
from collections.abc import Iterator
from itertools import chain

from harness.errors import InputError
from harness.flows.rows import Dialect, column_names, parse_block
from harness.flows.sources import TextChunk, side_by_side
from harness.flows.values import Batch, check_width

_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,%{{}}]+")
_SPECIAL = re.compile(r"""['"%{ \t]""")
_ESCAPES = {"n": " ", "r": " ", "t": " "}


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if token[0] != "%"]


def _unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def read_arff(file: str, head: TextChunk, rest: Iterator[TextChunk]) -> Iterator[Batch]:
    header = head.text
    while not (data := re.search(r"(?im)^[ \t]*@data\b.*\n", header)):
        if not (more := next(rest, None)):
            raise InputError(f"{file} has no @data line. If it is cut off, get it again.")
        header += more.text
    declarations = [_tokens(line) for line in re.split(r"(?im)^[ \t]*@attribute\b", header[: data.start()])[1:]]
    if not declarations or any(len(tokens) < 2 or tokens[1].lower() == "relational" for tokens in declarations):
        raise InputError(f"{file}: each @attribute needs a name and a numeric, nominal, string or date type.")
    names = column_names(_unquote(tokens[0]) for tokens in declarations)
    check_width(file, names)
    types = {name: tokens[1:] for name, tokens in zip(names, declarations, strict=True)}
    declared = {
        name: tuple(dict.fromkeys(_unquote(token) for token in kind if token not in "{}"))
        for name, kind in types.items()
        if kind[0] == "{"
    }
    times = frozenset(name for name, kind in types.items() if kind[0].lower() == "date")
    first = TextChunk(header.count("\n", 0, data.end()) + 1, header[data.end() :])

    def parse(block: TextChunk) -> Batch:
        cells = parse_block(file, _as_csv(file, block), names, Dialect(missing="?"))
        return Batch(file, cells, declared=declared, times=times)

    return side_by_side(parse, chain([first], rest))


def _as_csv(file: str, block: TextChunk) -> TextChunk:
    """Rewrites the rows that use what CSV lacks: two kinds of quote, escapes, comments and spaces as separators."""
    if not any(mark in block.text for mark in "'\"%{ \t"):
        return block
    lines = block.text.split("\n")
    for number, line in enumerate(lines):
        if _SPECIAL.search(line):
            tokens = _tokens(line)
            if "{" in tokens:
                raise InputError(
                    f"{file}, line {block.line + number}: sparse and weighted rows are not read. "
                    "Save the file as plain ARFF, with Weka's SparseToNonSparse filter."
                )
            cells = ('"' + _unquote(token).replace('"', '""') + '"' if token[0] in "'\"" else token for token in tokens)
            lines[number] = ",".join(cells)
    return TextChunk(block.line, "\n".join(lines))
