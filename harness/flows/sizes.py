"""Refusing input that is past the stated limits on size, quickly and in little memory."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.errors import InputError
from harness.flows import limits
from harness.flows.decoding import detect_encoding
from harness.flows.unpacking import Stream, reading, unpack

_PARQUET_MAGIC = b"PAR1"
_GIB = 2**30


def is_parquet(stream: Stream) -> bool:
    """Tell whether a stream that has not been read yet holds a Parquet file."""
    return stream.peek(len(_PARQUET_MAGIC)).startswith(_PARQUET_MAGIC)


def check_limits(path: Path) -> None:
    """Refuse a path that holds no file, unpacks to too many bytes, or has too long a line."""
    files = 0
    unpacked = 0
    for file, stream in unpack(path):
        files += 1
        with reading(file):
            if is_parquet(stream):  # it has no lines, and its reader checks the size that it declares
                continue
            for piece in _whole_lines(stream):
                unpacked += len(piece)
                check_size(path, unpacked)
                _check_last_line(file, piece)
    if files == 0:
        raise InputError(f"{path} is an empty archive. Give a flow log.")


def check_size(path: Path, unpacked: int) -> None:
    """Refuse a path whose `unpacked` bytes are too many, in all or for its packed size."""
    packed = path.stat().st_size
    if max(packed, unpacked) > limits.UNPACKED_BYTES:
        raise InputError(f"{path} is past the limit of {limits.UNPACKED_BYTES // _GIB} GiB unpacked. Use a part of it.")
    if unpacked > max(limits.EXPANSION_FROM_BYTES, limits.EXPANSION * packed):
        raise InputError(f"{path} unpacks to over {limits.EXPANSION} times its size, the limit. Unpack it first.")


def check_width(file: str, names: Sequence[str]) -> None:
    """Refuse a file with too many columns."""
    if len(names) > limits.COLUMNS:
        raise InputError(f"{file} has {len(names):,} columns, past the limit of {limits.COLUMNS:,}. Remove some.")


def _whole_lines(stream: Stream) -> Iterator[bytes]:
    """Yield pieces that are shorter than the longest line allowed, each with the rest of its last line."""
    while piece := stream.read(limits.LINE_BYTES // 2):
        yield piece + stream.readline(limits.LINE_BYTES)


def _check_last_line(file: str, piece: bytes) -> None:
    # The line end that closes the piece does not count.
    previous_line_end = max(piece.rfind(b"\n", 0, -len(b"\n")), piece.rfind(b"\r", 0, -len(b"\r\n")))
    if len(piece) - previous_line_end > limits.LINE_BYTES:
        detect_encoding(file, piece)  # a binary file has no lines either, and gets its own message here
        raise InputError(f"{file} has a line past the limit of 1 MiB. Is it a flow log, one row a line?")
