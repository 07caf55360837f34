"""Cutting a chunk of lines into cells, once the separator and the columns are known."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from harness.errors import InputError
from harness.flows.batch import Batch
from harness.flows.sources import TextChunk, side_by_side
from harness.flows.table import unique_names
from harness.flows.text import clean
from harness.flows.unpacking import unreadable

# A line without content: only spaces, separators, quotes, or the end-of-file mark of DOS.
BLANK = r"""[ \t,;|"\x1a\xa0]*"""
BYTE_ORDER_MARK = "\ufeff"  # files that were joined have one at the start of each part
ARROW_BLOCK_BYTES = 2**27  # more than any chunk has, so that Arrow parses it in one go
_SEPARATORS_THAT_PROVE_A_ROW = 50


@dataclass(frozen=True)
class Dialect:
    """How a file writes its cells."""

    delimiter: str = ","
    quote: str = '"'  # empty if the format has no quotes
    missing: str = ""


def column_names(cells: Iterable[str]) -> list[str]:
    """Return the cells of a header as trimmed, unique names. A column without a name is called `unnamed`."""
    names = []
    for cell in cells:
        words = clean(cell.replace(BYTE_ORDER_MARK, "")).split()
        names.append(" ".join(words) if words else "unnamed")
    return unique_names(names)


def parse_chunk(file: str, chunk: TextChunk, names: Sequence[str], dialect: Dialect) -> dict[str, Any]:
    """Return the chunk's cells by column, as Arrow arrays of text."""
    has_quotes = dialect.quote != "" and dialect.quote in chunk.text  # parsing is quicker without quotes
    table = _read_table(file, chunk, names, dialect, has_quotes)
    cells = {name: one_array(table[name]) for name in names}
    if has_quotes and len(table) < chunk.count_lines():  # with a row for each line, no line was swallowed
        for name in names:
            _check_no_rows_inside(file, chunk, cells[name], len(names), dialect)
    return cells


def _read_table(file: str, chunk: TextChunk, names: Sequence[str], dialect: Dialect, has_quotes: bool) -> Any:
    ragged_rows: list[Any] = []

    def stop_at(row: Any) -> str:
        ragged_rows.append(row)
        return "error"

    try:
        return pyarrow.csv.read_csv(
            pa.py_buffer(chunk.utf8 or b"\n"),  # Arrow refuses an empty buffer
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=ARROW_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=dialect.quote if has_quotes else False,
                newlines_in_values=has_quotes,
                invalid_row_handler=stop_at,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[dialect.missing],
                strings_can_be_null=True,
                quoted_strings_can_be_null=dialect.missing == "",  # in ARFF, a quoted `?` is a value
            ),
        )
    except pa.ArrowInvalid as error:
        if ragged_rows:
            raise _ragged(file, chunk, ragged_rows[0]) from None
        raise unreadable(file, error) from None


def _ragged(file: str, chunk: TextChunk, row: Any) -> InputError:
    whole_line = "\n" + row.text.rstrip("\n") + "\n"
    line = chunk.line_at(("\n" + chunk.text).find(whole_line))
    return InputError(
        f"{file}, line {line}: the row has {row.actual_columns} columns, but {row.expected_columns} are expected. "
        "Mend or remove it; if it is the last line, the file may be cut off."
    )


def _check_no_rows_inside(file: str, chunk: TextChunk, cells: Any, width: int, dialect: Dialect) -> None:
    """Refuse a cell with a whole row in it. An unclosed quote can swallow rows without making any row ragged."""
    separators = min(width - 1, _SEPARATORS_THAT_PROVE_A_ROW)
    line_like_a_row = rf"\n([^\n]*{re.escape(dialect.delimiter)}){{{separators}}}"
    overgrown = cells.filter(pc.match_substring_regex(cells, line_like_a_row))
    if len(overgrown) > 0:
        first_line, second_line, *_ = overgrown[0].as_py().split("\n")
        line = chunk.line_at(chunk.text.find(f"{dialect.quote}{first_line}\n{second_line}"))
        raise InputError(f"{file}, line {line}: a quote is never closed. Close or remove it.")


def one_array(column: Any) -> Any:
    """Return a chunked Arrow array as a plain one."""
    if column.num_chunks == 1:
        return column.chunk(0)  # combining would copy it
    return column.combine_chunks()


def blank_out(chunk: TextChunk, noise: str) -> TextChunk:
    """Empty the lines that match the regular expression `noise`, so that the others keep their numbers."""
    # Searching for a line feed is quicker than searching for `^`, so the first line gets one too.
    text = re.sub(rf"\n(?:{noise})(?=\n)", _only_line_feeds, "\n" + chunk.text)
    return TextChunk(chunk.line, text.removeprefix("\n"))


def _only_line_feeds(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def read_headerless(file: str, chunks: Iterator[TextChunk], names: Sequence[str], delimiter: str) -> Iterator[Batch]:
    """Yield the rows of a file whose columns are known, as the datasets' publishers ship them."""

    def parse(chunk: TextChunk) -> Batch:
        return Batch(file, parse_chunk(file, blank_out(chunk, BLANK), names, Dialect(delimiter)))

    return side_by_side(parse, chunks)
