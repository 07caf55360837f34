"""Reading ARFF, keeping the declared order of nominal values."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from harness.errors import InputError
from harness.flows.batch import Batch
from harness.flows.rows import Dialect, column_names, parse_chunk
from harness.flows.sizes import check_width
from harness.flows.sources import TextChunk, side_by_side
from harness.flows.time_formats import from_java

_DATA_LINE = re.compile(r"^[ \t]*@data\b.*\n", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTE_KEYWORD = re.compile(r"^[ \t]*@attribute\b", re.IGNORECASE | re.MULTILINE)
_TOKEN = re.compile(
    r"""
      '(?:[^'\\\n]|\\.)*+'  # in single quotes, with backslash escapes
    | "(?:[^"\\\n]|\\.)*+"  # the same in double quotes
    | %.*                   # a comment
    | [{}]                  # a brace
    | [^\s,%{}]+            # a bare word or number
    """,
    re.VERBOSE,
)
_QUOTES = ("'", '"')
_ESCAPE = re.compile(r"\\(?P<character>.)")
_ESCAPED_SPACES = {"n": " ", "r": " ", "t": " "}
_MARKS_THAT_CSV_LACKS = "'\"%{ \t"
_NOT_CSV = re.compile(f"[{_MARKS_THAT_CSV_LACKS}]")
_REMEDY_FOR_SPARSE = "Save the file as plain ARFF, with Weka's SparseToNonSparse filter."
_REMEDY_FOR_WEIGHTS = "Remove the weight, such as `,{2}`, from the end of each row, or save the file as CSV."


class _Attributes(NamedTuple):
    """What the header declares."""

    names: list[str]
    nominal_values: dict[str, tuple[str, ...]]
    dates: dict[str, str]  # with the format of each, unless it is the default


def read_arff(file: str, head: TextChunk, rest: Iterator[TextChunk]) -> Iterator[Batch]:
    """Yield a batch for each chunk of an ARFF file, whose first chunk is `head`."""
    header, first_rows = _split_at_data(file, head, rest)
    attributes = _parse_header(file, header)

    def parse(chunk: TextChunk) -> Batch:
        cells = parse_chunk(file, _as_csv(file, chunk), attributes.names, Dialect(missing="?"))
        return Batch(file, cells, declared=attributes.nominal_values, times=attributes.dates)

    return side_by_side(parse, chain([first_rows], rest))


def _split_at_data(file: str, head: TextChunk, rest: Iterator[TextChunk]) -> tuple[str, TextChunk]:
    """Read up to the `@data` line, and return the text before it and the rest of its chunk."""
    text = ""
    for chunk in chain([head], rest):
        text += chunk.text
        if data_line := _DATA_LINE.search(text):
            header_lines = text.count("\n", 0, data_line.end())
            return text[: data_line.start()], TextChunk(header_lines + 1, text[data_line.end() :])
    raise InputError(f"{file} has no @data line. If it is cut off, get it again.")


def _parse_header(file: str, header: str) -> _Attributes:
    _relation, *texts = _ATTRIBUTE_KEYWORD.split(header)
    declarations = [_tokens(text) for text in texts]
    if not declarations or not all(map(_has_name_and_plain_type, declarations)):
        raise InputError(f"{file}: each @attribute needs a name and a numeric, nominal, string or date type.")
    names = column_names(_unquote(name) for name, *_ in declarations)
    check_width(file, names)
    nominal_values = {}
    dates = {}
    for name, (_, type_name, *details) in zip(names, declarations, strict=True):
        if type_name == "{":
            values = [_unquote(token) for token in details if token not in ("{", "}")]
            nominal_values[name] = tuple(dict.fromkeys(values))
        elif type_name.lower() == "date":
            dates[name] = from_java(_unquote(details[0])) if details else ""
    return _Attributes(names, nominal_values, dates)


def _has_name_and_plain_type(declaration: list[str]) -> bool:
    if len(declaration) < 2:
        return False
    _name, type_name, *_ = declaration
    return type_name.lower() != "relational"


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if not token.startswith("%")]


def _unquote(token: str) -> str:
    if not token.startswith(_QUOTES):
        return token
    between_quotes = token[1:-1]
    return _ESCAPE.sub(_unescape, between_quotes)


def _unescape(escape: re.Match[str]) -> str:
    character = escape["character"]
    return _ESCAPED_SPACES.get(character, character)


def _as_csv(file: str, chunk: TextChunk) -> TextChunk:
    """Rewrite the rows that use what CSV lacks: two kinds of quote, escapes, comments and spaces as separators."""
    if not any(mark in chunk.text for mark in _MARKS_THAT_CSV_LACKS):  # quicker than the regular expression
        return chunk
    lines = chunk.text.split("\n")
    for index, line in enumerate(lines):
        if _NOT_CSV.search(line):
            tokens = _tokens(line)
            if "{" in tokens:
                remedy = _REMEDY_FOR_SPARSE if tokens[0] == "{" else _REMEDY_FOR_WEIGHTS
                raise InputError(f"{file}, line {chunk.line + index}: sparse and weighted rows are not read. {remedy}")
            lines[index] = ",".join(map(_as_csv_cell, tokens))
    return TextChunk(chunk.line, "\n".join(lines))


def _as_csv_cell(token: str) -> str:
    if not token.startswith(_QUOTES):
        return token
    escaped = _unquote(token).replace('"', '""')
    return f'"{escaped}"'
