"""Writing outputs so that nothing is half-written, nothing stale stays and nothing foreign is lost."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from harness.errors import InputError

LEDGER = ".iptrunc-files"


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yields a temporary path that becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid4().hex}.partial")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def check_output(folder: Path, names: Iterable[str]) -> set[str]:
    """Refuses a folder where one of `names` is somebody else's file. Returns the files that are ours."""
    if not next(parent for parent in (folder, *folder.absolute().parents) if parent.exists()).is_dir():
        raise InputError(f"{folder} cannot be a folder, because a file is in the way. Choose another --out.")
    ours: set[str] = set()
    with suppress(FileNotFoundError, ValueError, TypeError):
        listed = json.loads((folder / LEDGER).read_bytes())
        ours = {name for name in listed if (folder / name).resolve().is_relative_to(folder.resolve())}
    for name in names:
        if name not in ours and (folder / name).exists():
            raise InputError(f"{folder / name} was not written by iptrunc. Move it, or choose another --out.")
    return ours


def publish(folder: Path, files: Mapping[str, bytes | Path], claim: bool = False) -> None:
    """Replaces what an earlier call wrote in `folder` by `files`. A path as content is moved.

    With `claim`, files of the same names count as ours.
    """

    def record(names: Iterable[str]) -> None:
        with atomically(folder / LEDGER) as ledger:
            ledger.write_text(json.dumps(sorted(names)))

    folder.mkdir(parents=True, exist_ok=True)
    staging = folder / ".iptrunc-partial"
    with FileLock(folder / ".iptrunc-lock"):
        earlier = check_output(folder, () if claim else files)
        staging.mkdir(exist_ok=True)
        try:
            for number, content in enumerate(files.values()):
                if isinstance(content, Path):
                    shutil.move(content, staging / str(number))
                else:
                    (staging / str(number)).write_bytes(content)
            # Listed before they appear, so that the run after a crash still knows them as ours.
            record(earlier | set(files))
            for number, name in enumerate(files):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (staging / str(number)).replace(folder / name)
            for name in earlier - set(files):
                (folder / name).unlink(missing_ok=True)
                with suppress(OSError):
                    (folder / name).parent.rmdir()
            record(files)
        finally:
            shutil.rmtree(staging)
