"""From a path to text: unpacking, the size limits and decoding."""

import gzip
import io
import tarfile
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeVar

import charset_normalizer
import numpy as np
import pyarrow as pa

from harness.errors import InputError
from harness.flows import limits

Stream = io.BufferedReader
T = TypeVar("T")
_BLOCK, _TAIL = 2 * 2**20, 4096
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, tarfile.TarError, RuntimeError, pa.ArrowException)


@dataclass
class TextChunk:
    """Whole lines of a file, and the number of the first."""

    line: int
    text: str

    def __post_init__(self) -> None:
        self.utf8 = self.text.encode()

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, offset)


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turns the libraries' complaints about a file into one message."""
    try:
        yield
    except UnicodeError:
        raise InputError(f"{name}: the text is not in one encoding throughout. Save it again as UTF-8.") from None
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"{name} cannot be read ({cause}). If it is cut off or damaged, get it again.") from None


def require_file(path: Path) -> Path:
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}. Give the path of a file.")
    return path


def unpack(path: Path, wanted: Callable[[str], bool] = lambda name: True) -> Iterator[tuple[str, Stream]]:
    """Each file inside `path`, through any nesting of gzip, zip and tar, or else `path` itself."""

    def worth_opening(name: str) -> bool:
        inner = PurePosixPath(name)
        return "__MACOSX" not in inner.parts and not inner.name.startswith(".") and wanted(name)

    def walk(name: str, raw: Any, depth: int) -> Iterator[tuple[str, Stream]]:
        if depth > limits.NESTED_ARCHIVES:
            raise InputError(f"{path}: archives are nested more than {limits.NESTED_ARCHIVES} deep. Unpack it first.")
        stream = io.BufferedReader(raw)
        magic = stream.peek(512)
        if magic.startswith(b"\x1f\x8b"):
            yield from walk(name, gzip.GzipFile(fileobj=stream), depth + 1)
        elif magic.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            archive = zipfile.ZipFile(stream)
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                raise InputError(f"{name} is an office document. Save the sheet as CSV.")
            for entry in archive.infolist():
                if not entry.is_dir() and worth_opening(inner := f"{name}/{entry.filename}"):
                    yield from walk(inner, archive.open(entry), depth + 1)
        elif magic[257:263] in (b"ustar\0", b"ustar "):
            with tarfile.open(fileobj=stream, mode="r:") as tar:
                while member := tar.next():
                    tar.members.clear()  # type: ignore[attr-defined]  # or millions of payload entries pile up
                    if member.isfile() and worth_opening(inner := f"{name}/{member.name}"):
                        yield from walk(inner, tar.extractfile(member), depth + 1)
        else:
            yield name, stream

    with reading(path), require_file(path).open("rb", buffering=0) as file:
        yield from walk(str(path), file, 0)


def check_size(path: Path, unpacked: int) -> None:
    packed = path.stat().st_size
    if max(packed, unpacked) > limits.UNPACKED_BYTES:
        raise InputError(f"{path} is past the limit of {limits.UNPACKED_BYTES >> 30} GiB unpacked. Use a part of it.")
    if unpacked > max(limits.EXPANSION_FROM_BYTES, limits.EXPANSION * packed):
        raise InputError(f"{path} unpacks to over {limits.EXPANSION} times its size, the limit. Unpack it first.")


def survey(path: Path) -> list[str]:
    """Checks the limits in little memory, and returns the encoding of each file inside, or `parquet`."""
    encodings, size = [], 0
    for name, stream in unpack(path):
        with reading(name):
            if (start := stream.peek(4096)[:4096]).startswith(b"PAR1"):
                encodings.append("parquet")
                continue
            accents = b""
            while chunk := stream.read(limits.LINE_BYTES // 2):
                # Reading on to the end of the line keeps characters whole and measures the line.
                chunk += stream.readline(limits.LINE_BYTES)
                size += len(chunk)
                check_size(path, size)
                last_break = max(chunk.rfind(b"\n", 0, -1), chunk.rfind(b"\r", 0, -2))
                if len(chunk) - last_break > limits.LINE_BYTES:
                    _encoding(name, start)
                    raise InputError(f"{name} has a line past the limit of 1 MiB. Is it a flow log, one row a line?")
                # The first accent may come long after the start, and only accents tell the encodings apart.
                if not accents and not chunk.isascii():
                    accents = b"\n".join([line for line in chunk.splitlines() if not line.isascii()][:50])
        encodings.append(_encoding(name, start if b"\0" in start else accents or start))
    if not encodings:
        raise InputError(f"{path} is an empty archive. Give a flow log.")
    return encodings


def _encoding(name: str, sample: bytes) -> str:
    matches = charset_normalizer.from_bytes(sample, threshold=10, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    wide = 5 * sample.count(0) > len(sample)  # in UTF-16, every other byte of a flow log is zero
    readable = [match for match in matches if "\0" not in str(match) and wide == ("16" in match.encoding)]
    if not readable:
        raise InputError(f"{name} is a binary file, or has NUL bytes. Export the flows as text or Parquet.")
    best = max(readable, key=lambda match: (match.encoding == "utf_8", match.bom, str(match).count("\n")))
    return "utf_8_sig" if best.encoding == "utf_8" else str(best.encoding)


def blocks(stream: IO[bytes], encoding: str = "utf_8_sig") -> Iterator[TextChunk]:
    """The text in pieces of a few megabytes that end where a row ends, with plain line feeds."""
    text, line = io.TextIOWrapper(stream, encoding), 1
    ahead = text.read(_TAIL)
    while ahead:
        parts = [ahead, text.read(_BLOCK), text.readline(limits.LINE_BYTES)]
        if sum(part.count('"') for part in parts if '"' in part) % 2:  # a quoted cell may go on in the next line
            for _ in range(100):
                parts.append(text.readline(limits.LINE_BYTES))
                if parts[-1].count('"') % 2:
                    break
        if len(ahead := text.read(_TAIL)) < _TAIL:  # a closing summary must not be cut in two
            parts, ahead = [*parts, ahead], ""
        piece = "".join(parts)
        yield (block := TextChunk(line, piece if piece.endswith("\n") else piece + "\n"))
        line += int(np.count_nonzero(np.frombuffer(block.utf8, np.uint8) == ord("\n")))  # `count` is slower


def side_by_side(work: Callable[[TextChunk], T], pieces: Iterable[TextChunk]) -> Iterator[T]:
    """Like `map`, on threads, and only a few blocks ahead, so that memory stays flat."""
    with ThreadPoolExecutor(ahead := min(pa.cpu_count(), 4)) as threads:
        running: deque[Future[T]] = deque()
        for block in pieces:
            running.append(threads.submit(work, block))
            if len(running) > ahead:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def read_text(path: Path) -> str:
    """All the text of a file, such as a list of hosts or a pasted tree."""
    with reading(path):
        encoded = zip(unpack(path), survey(path), strict=True)
        return "".join(
            block.text
            for (_, stream), encoding in encoded
            for block in blocks(stream, encoding.replace("parquet", "ascii"))
        )
