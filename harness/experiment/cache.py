"""The private cache: finished results by the hash of all that went into them, and each run's working folder."""

import hashlib
import os
import pickle
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock, Timeout

import harness
from harness.engine.java import weka_version
from harness.errors import InputError
from harness.files import atomically


@cache
def _versions() -> str:
    """The harness counts by its code, so that an edited checkout is never served old results."""
    files = sorted(path for path in Path(harness.__file__).parent.rglob("*.*") if path.suffix != ".pyc")
    return weka_version() + hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def key(*parts: object) -> str:
    return hashlib.sha256(ascii((_versions(), parts)).encode()).hexdigest()


class Cache:
    def __init__(self, folder: Path | None) -> None:
        self.folder = (folder or platformdirs.user_cache_path("iptrunc")).absolute()
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        if {path.name for path in self.folder.iterdir()} <= {"results", "work"}:  # or it is not ours to close
            self.folder.chmod(0o700)
        for name in ("results", "work"):
            (self.folder / name).mkdir(0o700, exist_ok=True)
            # Entries are pickles, which only their owner may be trusted with.
            if hasattr(os, "getuid") and (self.folder / name).stat().st_uid != os.getuid():
                raise InputError(f"The cache {self.folder} belongs to another user. Choose another --cache.")
            (self.folder / name).chmod(0o700)

    def get(self, name: str) -> Any:
        """None if the entry is absent or damaged."""
        with suppress(OSError):
            content = (self.folder / "results" / name).read_bytes()
            if hashlib.sha256(name.encode() + content[32:]).digest() == content[:32]:
                return pickle.loads(content[32:])
        return None

    def put(self, name: str, value: object) -> None:
        content = pickle.dumps(value)
        with atomically(self.folder / "results" / name) as temporary:
            temporary.touch(0o600)
            temporary.write_bytes(hashlib.sha256(name.encode() + content).digest() + content)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder for this run alone. Those that killed runs left behind are removed first."""
        work = self.folder / "work"
        with FileLock(work / "lock", mode=0o600):
            for lock in work.glob("run-*/in-use"):
                with suppress(Timeout), FileLock(lock, timeout=0, mode=0o600):
                    shutil.rmtree(lock.parent, ignore_errors=True)
            folder = Path(tempfile.mkdtemp(prefix="run-", dir=work))
            in_use = FileLock(folder / "in-use", mode=0o600)
            in_use.acquire()
        try:
            yield folder
        finally:
            with FileLock(work / "lock", mode=0o600):
                in_use.release()
                shutil.rmtree(folder, ignore_errors=True)
