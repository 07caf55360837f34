"""The private cache: finished results under the hash of all that went into them, and each run's working folder."""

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
from harness.extensions import extension_files
from harness.files import atomically

_PRIVATE_FOLDER, _PRIVATE_FILE = 0o700, 0o600
_CHECKSUM_BYTES = 32


@cache
def _code_version() -> str:
    """Identify Weka and our code by content, so that an edited checkout or extension is never served old results."""
    own = (path for path in Path(harness.__file__).parent.rglob("*.*") if path.suffix != ".pyc")
    code = b"".join(path.read_bytes() for path in [*sorted(own), *extension_files()])
    return weka_version() + hashlib.sha256(code).hexdigest()


def cache_key(*parts: object) -> str:
    """Hash the `repr` of all that a result depends on, together with the version of the code."""
    return hashlib.sha256(ascii((_code_version(), parts)).encode()).hexdigest()


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()


class Cache:
    """A folder that only its owner can read, for it names hosts."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = (folder or platformdirs.user_cache_path("iptrunc")).absolute()
        self._results, self._work = self.folder / "results", self.folder / "work"
        self.folder.mkdir(_PRIVATE_FOLDER, parents=True, exist_ok=True)
        holds_other_files = bool(set(self.folder.iterdir()) - {self._results, self._work})
        if not holds_other_files:
            self.folder.chmod(_PRIVATE_FOLDER)
        for part in (self._results, self._work):
            part.mkdir(_PRIVATE_FOLDER, exist_ok=True)
            # Entries are pickles, which only their owner may be trusted with.
            if hasattr(os, "getuid") and part.stat().st_uid != os.getuid():
                raise InputError(f"The cache {self.folder} belongs to another user. Choose another --cache.")
            part.chmod(_PRIVATE_FOLDER)

    def get(self, key: str) -> Any:
        """Return what was stored under `key`, or None if the entry is absent or damaged."""
        try:
            entry = (self._results / key).read_bytes()
        except OSError:
            return None
        checksum, content = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
        return pickle.loads(content) if checksum == _checksum(key, content) else None

    def put(self, key: str, value: object) -> None:
        """Store `value` under `key`."""
        content = pickle.dumps(value)
        with atomically(self._results / key) as temporary:
            temporary.touch(_PRIVATE_FILE)
            temporary.write_bytes(_checksum(key, content) + content)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Yield a folder for this run alone, and remove it afterwards."""
        changing_folders = FileLock(self._work / "lock", mode=_PRIVATE_FILE)
        with changing_folders:
            self._remove_abandoned_folders()
            folder = Path(tempfile.mkdtemp(prefix="run-", dir=self._work))
            in_use = FileLock(folder / "in-use", mode=_PRIVATE_FILE)
            in_use.acquire()
        try:
            yield folder
        finally:
            with changing_folders:
                in_use.release()
                shutil.rmtree(folder, ignore_errors=True)

    def _remove_abandoned_folders(self) -> None:
        """Remove the folders of runs that were killed, which no longer hold their lock."""
        for lock in self._work.glob("run-*/in-use"):
            with suppress(Timeout), FileLock(lock, timeout=0, mode=_PRIVATE_FILE):
                shutil.rmtree(lock.parent, ignore_errors=True)
