"""Opening a path and the archives inside it, with one message for a damaged file."""

import bz2
import gzip
import io
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from harness.errors import InputError
from harness.flows import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Stream = io.BufferedReader

_OPENERS: dict[bytes, Callable[[Stream], Any]] = {  # by the pattern that such a file starts with
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](?:1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd|[P-_]\*M\x18": zstd.open,
}
_ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")  # the second starts an empty archive
_TAR_MAGIC = (b"ustar\0", b"ustar ")
_TAR_MAGIC_OFFSET = 257
_OFFICE_ENTRIES = frozenset(["[Content_Types].xml", "mimetype"])  # of Microsoft Office and of OpenDocument

# What the operating system and the unpacking libraries raise for a file that is damaged or cut off.
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile, tarfile.TarError)
_LONGEST_CAUSE = 200


def unreadable(name: object, error: Exception) -> InputError:
    """Return the message for a file that a library has refused with `error`."""
    cause = str(error).partition("\n")[0][:_LONGEST_CAUSE]
    return InputError(f"{name} cannot be read ({cause}). If it is cut off or damaged, get it again.")


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turn a failure to read, unpack or decode the named file into a message, and let all other errors pass."""
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(f"{name}: the text is not in one encoding throughout. Save it again as UTF-8.") from None
    except _DAMAGE as error:
        raise unreadable(name, error) from None


def require_file(path: Path) -> Path:
    """Return `path`, or refuse it if it is not a regular file."""
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}. Give the path of a file.")
    return path


def unpack(path: Path, wanted: Callable[[str], bool] = lambda name: True) -> Iterator[tuple[str, Stream]]:
    """Yield the name and the content of each file inside `path`, or of `path` itself if it is no archive.

    Parameters
    ----------
    path
        A plain file, or any nesting of gzip, bzip2, xz, Zstandard, zip and tar.
    wanted
        Tells from the name of an archive's entry whether to open it.
    """
    with reading(path), require_file(path).open("rb", buffering=0) as file:
        yield from _walk(path, str(path), file, wanted, depth=0)


def _walk(path: Path, name: str, raw: Any, wanted: Callable[[str], bool], depth: int) -> Iterator[tuple[str, Stream]]:
    if depth > limits.NESTED_ARCHIVES:
        raise InputError(f"{path}: archives are nested more than {limits.NESTED_ARCHIVES} deep. Unpack it first.")
    stream = io.BufferedReader(raw)
    start = stream.peek(tarfile.BLOCKSIZE)
    entries: Iterator[tuple[str, Any]]
    if opener := next((opener for magic, opener in _OPENERS.items() if re.match(magic, start)), None):
        entries = iter([(name, opener(stream))])
    elif start.startswith(_ZIP_MAGIC):
        entries = _zip_entries(name, stream, wanted)
    elif start.startswith(_TAR_MAGIC, _TAR_MAGIC_OFFSET):
        entries = _tar_entries(name, stream, wanted)
    else:
        yield name, stream
        return
    for inner_name, content in entries:
        yield from _walk(path, inner_name, content, wanted, depth + 1)


def _zip_entries(name: str, stream: Stream, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Any]]:
    try:
        archive = zipfile.ZipFile(stream)
    except NotImplementedError as error:  # a newer version of the format
        raise unreadable(name, error) from None
    if _OFFICE_ENTRIES.intersection(archive.namelist()):
        raise InputError(f"{name} is an office document. Save the sheet as CSV.")
    for entry in archive.infolist():
        inner_name = f"{name}/{entry.filename}"
        if inner_name.endswith("/") or is_hidden(inner_name) or not wanted(inner_name):
            continue
        try:
            content = archive.open(entry)
        except RuntimeError as error:  # the entry is encrypted, or packed in a way that zipfile does not know
            raise unreadable(name, error) from None
        yield inner_name, content


def _tar_entries(name: str, stream: Stream, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Any]]:
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        while entry := archive.next():
            # tarfile remembers every entry, and GureKDDCup has millions.
            archive.members.clear()  # type: ignore[attr-defined]
            inner_name = f"{name}/{entry.name}"
            if entry.isfile() and not is_hidden(inner_name) and wanted(inner_name):
                yield inner_name, archive.extractfile(entry)


def is_hidden(name: str) -> bool:
    """Tell whether an entry is a dot file, or one that macOS adds to its archives."""
    entry = PurePosixPath(name)
    return "__MACOSX" in entry.parts or entry.name.startswith(".")
