"""A file's text in chunks of whole rows, which can be parsed side by side."""

import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeVar

import numpy as np
import pyarrow as pa

from harness.flows import limits
from harness.flows.decoding import as_utf8, not_text
from harness.flows.sizes import check_limits
from harness.flows.unpacking import reading, unpack

Chunk = TypeVar("Chunk")
T = TypeVar("T")

START_CHARACTERS = 4096  # how much of a file's start is searched to tell what kind of file it is
_BLOCK = 2 * 2**20  # the characters in a chunk, roughly
_LOOKAHEAD = 4096  # more characters than a closing summary has
_MOST_LINES_IN_A_CELL = 100
_MOST_THREADS = 4
_PADDING = re.compile(r"(?<=\n)\0{2,}")  # Windows Firewall fills the space that it has reserved with NULs


@dataclass
class TextChunk:
    """Whole lines of a file, and the number of the first."""

    line: int
    text: str

    def __post_init__(self) -> None:
        self.utf8 = self.text.encode()

    def line_at(self, offset: int) -> int:
        """Return the number of the line that holds the character at `offset`."""
        return self.line + self.text.count("\n", 0, offset)

    def count_lines(self) -> int:
        """Return the number of line feeds, more quickly than `str.count` does."""
        return int(np.count_nonzero(np.frombuffer(self.utf8, np.uint8) == ord("\n")))


def text_chunks(file: str, stream: IO[bytes]) -> Iterator[TextChunk]:
    """Yield the text of a file of unknown encoding in chunks, and refuse one that is no text."""
    for chunk in cut_into_chunks(as_utf8(file, stream)):
        if "\0" in chunk.text:
            chunk = TextChunk(chunk.line, _PADDING.sub("", chunk.text))
        if chunk.line == 1 and "\0" in chunk.text[:START_CHARACTERS]:
            raise not_text(file)
        yield chunk


def cut_into_chunks(stream: IO[bytes], encoding: str = "utf_8_sig") -> Iterator[TextChunk]:
    """Yield the text in chunks of a few megabytes that end where a row ends, with plain line feeds."""
    reader = io.TextIOWrapper(stream, encoding)
    line = 1
    ahead = reader.read(_LOOKAHEAD)
    while ahead:
        parts = [ahead, reader.read(_BLOCK), reader.readline(limits.LINE_BYTES)]
        if _has_open_quote(parts):
            parts += _rest_of_quoted_cell(reader)
        ahead = reader.read(_LOOKAHEAD)
        if len(ahead) < _LOOKAHEAD:
            # The file ends here. Its end joins this chunk, so that a closing summary is not cut in two.
            parts.append(ahead)
            ahead = ""
        text = "".join(parts)
        if not text.endswith("\n"):
            text += "\n"
        chunk = TextChunk(line, text)
        yield chunk
        line += chunk.count_lines()


def _has_open_quote(parts: Iterable[str]) -> bool:
    quotes = sum(part.count('"') for part in parts if '"' in part)  # `in` is far quicker than `count`
    return quotes % 2 == 1


def _rest_of_quoted_cell(reader: IO[str]) -> list[str]:
    """Read lines up to the one that closes the quote, and give up if it does not come soon."""
    lines = []
    for _ in range(_MOST_LINES_IN_A_CELL):
        line = reader.readline(limits.LINE_BYTES)
        lines.append(line)
        if _has_open_quote([line]):
            break
    return lines


def side_by_side(work: Callable[[Chunk], T], chunks: Iterable[Chunk]) -> Iterator[T]:
    """Yield `work(chunk)` for each chunk in order, on threads that stay only a few chunks ahead to save memory."""
    thread_count = min(pa.cpu_count(), _MOST_THREADS)
    with ThreadPoolExecutor(thread_count) as threads:
        running: deque[Future[T]] = deque()
        for chunk in chunks:
            running.append(threads.submit(work, chunk))
            if len(running) > thread_count:
                yield running.popleft().result()
        for future in running:
            yield future.result()


def read_text(path: Path) -> str:
    """Return all the text of a file, such as a list of hosts or a pasted tree."""
    check_limits(path)
    texts: list[str] = []
    with reading(path):
        for file, stream in unpack(path):
            texts.extend(chunk.text for chunk in text_chunks(file, stream))
    return "".join(texts)
