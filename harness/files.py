"""Writing files so that none is ever half-written."""

import hashlib
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

LOCK = ".iptrunc-lock"
STAGING = ".iptrunc-partial"
Contents = Mapping[str, bytes | Path]  # by the name in the folder; a path is moved there


def sha256(path: Path) -> str:
    """Return the SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid4().hex}.partial")
    try:
        yield temporary
        temporary.replace(path)
    except OSError as error:
        error.filename = error.filename or str(path.parent)  # a failed write names no file
        raise
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path, leave_no_trace: bool = False) -> Iterator[None]:
    """Make `folder` if need be, and let one process at a time write into it."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / LOCK):
        try:
            yield
        finally:
            if leave_no_trace:
                (folder / LOCK).unlink(missing_ok=True)


def replace_files(folder: Path, contents: Contents, outdated: Collection[str] = ()) -> None:
    """Put `contents` into `folder` and remove the `outdated` files. If that fails, the folder is as it was.

    The folder itself stays, with its mode and its other files. Hold the lock while calling this.
    """
    staging = folder / STAGING
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    moves: list[tuple[Path, Path]] = []
    try:
        # All that can fill the disk happens before the first file is touched.
        for number, content in enumerate(contents.values()):
            if isinstance(content, Path):
                shutil.move(content, staging / f"new-{number}")
            else:
                (staging / f"new-{number}").write_bytes(content)
        old = [name for name in {*contents, *outdated} if (folder / name).is_file()]
        planned = [(folder / name, staging / f"old-{number}") for number, name in enumerate(old)]
        planned += [(staging / f"new-{number}", folder / name) for number, name in enumerate(contents)]
        for source, target in planned:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            moves.append((source, target))
    except BaseException as error:
        if isinstance(error, OSError):
            error.filename = error.filename or str(folder)  # a failed write names no file
        for source, target in reversed(moves):
            target.replace(source)
        raise
    finally:
        shutil.rmtree(staging)
    for emptied in {(folder / name).parent for name in outdated} - {folder}:
        with suppress(OSError):  # it is not empty
            emptied.rmdir()
