"""Delimited text: plain CSV, Argus, nfdump and Zeek's tab-separated logs."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import clevercsv
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from harness.errors import InputError
from harness.flows.addresses import parse_address
from harness.flows.cells import Batch, check_width, clean, parse_number
from harness.flows.sources import Block, side_by_side
from harness.flows.table import unique_names

_HEAD_LINES = 100
_BLANK = r"""[ \t,;|"\x1a\xa0]*"""
_NFDUMP_SUMMARY = (
    rf'"?Summary{_BLANK}\n+"?flows\W+bytes.*\n+.*|Summary: total flows.*|Time window: .*'
    r"|Total (?:flows|records) processed: .*|Sys: .*flows/second.*|No matching flows"
)
_SURE_DECIMAL = r"(?m)^ *[+-]?(?:\d+{0}(?:\d\d?|\d{{4,}})|(?:0|\d{{4,}}){0}\d+)(?:[eE][+-]?\d+| ?[KMG])? *$"


@dataclass(frozen=True)
class Dialect:
    delimiter: str = ","
    quote: str = '"'
    missing: str = ""


def column_names(cells: Iterable[str]) -> list[str]:
    """Trimmed and unique. A column without a name is called `unnamed`."""
    return unique_names(" ".join(clean(cell.replace("\ufeff", "")).split()) or "unnamed" for cell in cells)


def parse_block(file: str, block: Block, names: Sequence[str], dialect: Dialect) -> dict[str, Any]:
    """The block's cells as text, by column."""

    def ragged(row: Any) -> str:
        bad_rows.append(row)
        return "error"

    bad_rows: list[Any] = []
    quoted = bool(dialect.quote) and dialect.quote in block.text  # parsing is quicker without quotes
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(block.text.encode() or b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**27),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=quoted and dialect.quote,
                newlines_in_values=quoted,
                invalid_row_handler=ragged,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[dialect.missing],
                strings_can_be_null=True,
                quoted_strings_can_be_null=not dialect.missing,
            ),
        )
    except pa.ArrowInvalid:
        if not bad_rows:
            raise
        row = bad_rows[0]
        line = block.line_at(f"\n{block.text}".find("\n" + row.text.rstrip("\n") + "\n"))
        raise InputError(
            f"{file}, line {line}: the row has {row.actual_columns} columns, but {len(names)} are expected. "
            "Mend or remove it; if it is the last line, the file may be cut off."
        ) from None
    cells = {name: _whole(table[name]) for name in names}
    if quoted:
        # An unclosed quote in the last column swallows the rows after it without making any row ragged.
        swallowed = rf"\n([^\n]*{re.escape(dialect.delimiter)}){{{min(len(names) - 1, 50)}}}"
        for cell in cells[names[-1]].filter(pc.match_substring_regex(cells[names[-1]], swallowed))[:1].to_pylist():
            line = block.line_at(block.text.find(dialect.quote + "\n".join(cell.split("\n")[:2])))
            raise InputError(f"{file}, line {line}: a quote is never closed. Close or remove it.")
    return cells


def _whole(chunks: Any) -> Any:
    return chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()  # combining copies


def blank_out(block: Block, noise: str) -> Block:
    """Empties the lines that match `noise`, so that the others keep their numbers."""
    text = re.sub(rf"\n(?:{noise})(?=\n)", lambda match: "\n" * match[0].count("\n"), "\n" + block.text)
    return Block(block.line, text[1:])


def read_delimited(file: str, head: Block, rest: Iterator[Block]) -> Iterator[Batch]:
    """Finds the separator and the header, and passes over everything that is not a row."""
    noise = f"{_BLANK}|{_NFDUMP_SUMMARY}"
    lines = blank_out(Block(1, "\n".join(head.text.split("\n", 500)[:500]) + "\n"), noise).text.split("\n")
    numbered = [(number, line) for number, line in enumerate(lines) if line][:_HEAD_LINES]
    if not numbered:
        raise InputError(f"{file} is empty. Give a flow log with a header and rows.")
    dialect = _sniff([line for _, line in numbered])
    rows = [_split(line, dialect) for _, line in numbered]
    header = _find_header(file, rows)
    names = column_names(rows[header])
    check_width(file, names)
    decimal = _decimal_mark(rows[header + 1 :], dialect.delimiter)
    # Files that were joined repeat their titles and their header.
    titles = "".join(f"|\ufeff?{re.escape(line)}" for _, line in numbered[:header])
    start = numbered[header][0] + 1
    # A column of numbers or addresses, not the first, where a title may stand.
    witnesses = [name for name, cell in zip(names[1:], rows[-1][1:], strict=False) if cell[:1].isdigit()]

    def parse(block: Block) -> Batch:
        if dialect.delimiter == " ":
            block = Block(block.line, re.sub(r"(?m)^ +| +$| +(?= )", "", block.text))
        elif dialect.quote in block.text and f"{dialect.delimiter} {dialect.quote}" in block.text:
            block = Block(block.line, _unpad_quotes(block.text, dialect))
        # Looking for noise costs as much as parsing, and there is none if a digit starts a column in every row.
        with suppress(InputError):
            cells = parse_block(file, block, names, dialect) if witnesses else {}
            if any(_starts_with_digits(cells[name]) for name in witnesses):
                return Batch(file, cells, decimal)
        block = _without_headers(file, blank_out(block, noise + titles), names, dialect)
        return Batch(file, parse_block(file, block, names, dialect), decimal)

    return side_by_side(parse, chain([Block(head.line + start, "".join(head.text.split("\n", start)[start:]))], rest))


def _starts_with_digits(cells: Any) -> bool:
    bounds = pc.min_max(cells, skip_nulls=False).as_py()
    return bool(bounds["min"] and bounds["min"][0].isdigit() and bounds["max"][0] <= "9")


def _sniff(lines: list[str]) -> Dialect:
    # The last lines are past any title. Only the shape of the rows matters, and long lines are slow.
    sample = "\n".join(line[:2000] for line in lines[-min(20, len(lines) // 2 + 1) :])
    candidates = [mark for mark in ",;\t|" if mark in sample] or [" "]
    found = clevercsv.Detector().detect(sample, delimiters=candidates)
    if not found or not found.delimiter:
        return Dialect(max(candidates, key=sample.count))
    return Dialect(found.delimiter, "'" if found.quotechar == "'" else '"')


def _split(line: str, dialect: Dialect) -> list[str]:
    try:
        return next(
            csv.reader([line.strip(" ")], delimiter=dialect.delimiter, quotechar=dialect.quote, skipinitialspace=True)
        )
    except csv.Error:  # a cell longer than the module's limit
        return line.split(dialect.delimiter)


def _unpad_quotes(text: str, dialect: Dialect) -> str:
    """`a, "b"` is how people type `a,"b"`, but a CSV parser takes such a quote for text."""
    quote, delimiter = dialect.quote, re.escape(dialect.delimiter)
    cell = rf"(^|{delimiter}) *({quote}(?:[^{quote}]|{quote}{quote})*+{quote})"
    return re.sub(cell, r"\1\2", text, flags=re.MULTILINE)


def _find_header(file: str, rows: list[list[str]]) -> int:
    """The row with the most words before the first flow, as wide as the flows if there is such a row."""
    width = Counter(len(row) for row in rows[len(rows) // 2 :]).most_common(1)[0][0]
    ranks = []
    for row in rows[:50]:
        if any(map(parse_address, row)) and 2 * sum(map(bool, row)) > width:
            break
        words = sum(parse_number(cell) is None for cell in row)
        ranks.append((2 * words > width, len(row) == width, words))
    if not ranks or max(ranks)[-1] < 2:
        raise InputError(f"{file} has no header row above its rows. Add a first line that names the columns.")
    return ranks.index(max(ranks))


def _decimal_mark(rows: list[list[str]], delimiter: str) -> str:
    cells = "\n".join(cell for row in rows for cell in row)
    commas, points = (len(re.findall(_SURE_DECIMAL.format(mark), cells)) for mark in (",", r"\."))
    if commas or points:
        return "," if commas > points else "."
    return {",": ".", ";": ","}.get(delimiter, "?")


def _without_headers(file: str, block: Block, names: list[str], dialect: Dialect) -> Block:
    expected = [name.casefold() for name in names]

    def drop(match: re.Match[str]) -> str:
        found = [name.casefold() for name in column_names(_split(match[1], dialect))]
        if found != expected and sorted(found) == sorted(expected):
            raise InputError(
                f"{file}, line {block.line_at(match.start())}: the header is repeated with the columns in another "
                "order. Split the file there and give both parts."
            )
        return "\n" if found == expected else match[0]

    starts = "|".join(re.escape(name) for name in names)
    header = rf"""\n(?!\d)(\ufeff?[ "']*+{re.escape(dialect.delimiter)}?[ "']*+(?i:{starts}).*)"""
    return Block(block.line, re.sub(header, drop, "\n" + block.text)[1:])


def read_zeek(file: str, head: Block, rest: Iterator[Block]) -> Iterator[Batch]:
    """Zeek's own format. Logs that were joined may each bring their `#fields`."""
    names: list[str] = []
    said = {"separator": r"\x09", "unset_field": "-", "types": ""}
    for block in chain([head], rest):
        line = block.line
        for part in re.split(r"(\n\ufeff?#.*)", "\n" + block.text):
            separator = re.sub(r"\\x([0-7][0-9a-f])", lambda code: chr(int(code[1], 16)), said["separator"])[:1] or "\t"
            if directive := re.fullmatch(r"\n\ufeff?#(\w*).?(.*)", part):
                said[directive[1]] = directive[2].strip()
            elif part.strip():
                if "fields" not in said:
                    raise InputError(f"{file}, line {line}: a row comes before #fields. Give the whole Zeek log.")
                text = part[1:] + "\n"
                if "   " in said["fields"]:  # the IoT-23 logs set their label columns off with three spaces
                    text = text.replace("   ", separator)
                names, types = (said[key].replace("   ", separator).split(separator) for key in ("fields", "types"))
                names = column_names(names)
                check_width(file, names)
                rows = blank_out(Block(line, text), _BLANK)
                cells = parse_block(file, rows, names, Dialect(separator, "", said["unset_field"]))
                times = frozenset(name for name, kind in zip(names, types, strict=False) if kind == "time")
                yield Batch(file, cells, times=times)
            line += part.count("\n")


def read_headerless(file: str, blocks: Iterator[Block], names: Sequence[str], delimiter: str) -> Iterator[Batch]:
    """Files whose columns are known, as the datasets' publishers ship them."""
    return side_by_side(
        lambda block: Batch(file, parse_block(file, blank_out(block, _BLANK), names, Dialect(delimiter))), blocks
    )
