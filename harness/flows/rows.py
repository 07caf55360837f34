"""Cutting a block of lines into cells, once the separator and the columns are known."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from harness.errors import InputError
from harness.flows.sources import TextChunk, side_by_side
from harness.flows.table import unique_names
from harness.flows.values import Batch, clean

BLANK = r"""[ \t,;|"\x1a\xa0]*"""


@dataclass(frozen=True)
class Dialect:
    delimiter: str = ","
    quote: str = '"'
    missing: str = ""


def column_names(cells: Iterable[str]) -> list[str]:
    """Trimmed and unique. A column without a name is called `unnamed`."""
    return unique_names(" ".join(clean(cell.replace("\ufeff", "")).split()) or "unnamed" for cell in cells)


def parse_block(file: str, block: TextChunk, names: Sequence[str], dialect: Dialect) -> dict[str, Any]:
    """The block's cells as text, by column."""

    def ragged(row: Any) -> str:
        bad_rows.append(row)
        return "error"

    bad_rows: list[Any] = []
    quoted = bool(dialect.quote) and dialect.quote in block.text  # parsing is quicker without quotes
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(block.utf8 or b"\n"),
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


def blank_out(block: TextChunk, noise: str) -> TextChunk:
    """Empties the lines that match `noise`, so that the others keep their numbers."""
    text = re.sub(rf"\n(?:{noise})(?=\n)", lambda match: "\n" * match[0].count("\n"), "\n" + block.text)
    return TextChunk(block.line, text[1:])


def read_headerless(file: str, blocks: Iterator[TextChunk], names: Sequence[str], delimiter: str) -> Iterator[Batch]:
    """Files whose columns are known, as the datasets' publishers ship them."""
    return side_by_side(
        lambda block: Batch(file, parse_block(file, blank_out(block, BLANK), names, Dialect(delimiter))), blocks
    )
