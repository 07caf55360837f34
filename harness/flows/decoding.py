"""Turning a file's bytes into UTF-8, in whichever encoding it was saved."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO, Any

import chardet

from harness.errors import InputError

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_PIECE_BYTES = 2**18
_CONTEXT_BYTES = 2048  # on either side of the first byte that is not plain ASCII
_NOT_PLAIN_ASCII = re.compile(rb"[\x00\x80-\xff]")  # a byte of an accent, or the NUL of UTF-16


def not_text(file: str) -> InputError:
    """Return the message for a file that holds something other than text."""
    return InputError(f"{file} is a binary file, or has NUL bytes. Export the flows as text or Parquet.")


def detect_encoding(file: str, sample: bytes) -> str:
    """Return the encoding of some bytes of a file, or refuse the file as binary."""
    # charset_normalizer will not do: it takes some UTF-8, such as a Cyrillic label among numbers, for Windows-1252.
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding=None)["encoding"]
    if encoding is None:
        raise not_text(file)
    return encoding


def as_utf8(file: str, stream: IO[bytes]) -> IO[bytes]:
    """Return a stream of the same text in UTF-8. It is converted as it is read, so that memory stays flat."""
    return io.BufferedReader(_PieceStream(_utf8_pieces(file, stream)))


def _utf8_pieces(file: str, stream: IO[bytes]) -> Iterator[bytes]:
    pieces = iter(partial(stream.read, _PIECE_BYTES), b"")
    for piece in pieces:
        # Plain ASCII is UTF-8 already, and says nothing of the encoding. The first accent may come after gigabytes.
        if piece.isascii() and b"\0" not in piece:
            yield piece
            continue
        piece += stream.read(_CONTEXT_BYTES)
        encoding = detect_encoding(file, _around_first_accent(piece))
        for text in codecs.iterdecode(chain([piece], pieces), encoding):
            yield text.encode()


def _around_first_accent(piece: bytes) -> bytes:
    position = next(_NOT_PLAIN_ASCII.finditer(piece)).start()
    return piece[max(position - _CONTEXT_BYTES, 0) : position + _CONTEXT_BYTES]


class _PieceStream(io.RawIOBase):
    """A readable stream of the bytes that an iterator yields."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._current = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._current.readinto(buffer)
        if size == 0:
            self._current = io.BytesIO(next(self._pieces, b""))
            size = self._current.readinto(buffer)
        return size
