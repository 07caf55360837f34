"""The private cache: finished results under the hash of all that went into them, and each run's working folder."""

import hashlib
import os
import pickle
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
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
_SECONDS_KEPT = 30 * 86400
_ENTRY = re.compile(r"(?:[0-9a-f]{8}-)?[0-9a-f]{64}|\.[0-9a-f]{32}\.partial")  # of any version, or half-written


@cache
def _code_version() -> str:
    """Identify Weka and our code by content, so that an edited checkout or extension is never served old results."""
    own = (path for path in Path(harness.__file__).parent.rglob("*.*") if path.suffix != ".pyc")
    code = b"".join(path.read_bytes() for path in [*sorted(own), *extension_files()])
    return weka_version() + hashlib.sha256(code).hexdigest()


def cache_key(*parts: object) -> str:
    """Hash the `repr` of all that a result depends on, together with the version of the code."""
    return _version_mark() + hashlib.sha256(ascii((_code_version(), parts)).encode()).hexdigest()


def _version_mark() -> str:
    """Return how every key of this version starts."""
    return hashlib.sha256(_code_version().encode()).hexdigest()[:8] + "-"


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()


def _is_of_no_use(entry: Path) -> bool:
    return not entry.name.startswith(_version_mark()) or time.time() - entry.stat().st_mtime > _SECONDS_KEPT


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
            os.utime(self._results / key)  # its age counts from its last use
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
        changing_folders = self._lock()
        with changing_folders:
            if not self._remove_abandoned_folders():  # a run under way may be of another version
                self._remove_entries(_is_of_no_use)
            folder = Path(tempfile.mkdtemp(prefix="run-", dir=self._work))
            in_use = FileLock(folder / "in-use", mode=_PRIVATE_FILE)
            in_use.acquire()
        try:
            yield folder
        finally:
            with changing_folders:
                in_use.release()
                shutil.rmtree(folder, ignore_errors=True)

    def size(self) -> tuple[int, int]:
        """Return the number of entries, and the bytes of those and of all working files."""
        size = 0
        for path in [*self._entries(), *self._work.rglob("*")]:
            with suppress(OSError):  # a run under way has removed it
                size += path.stat().st_size if path.is_file() else 0
        return len(self._entries()), size

    def clear(self) -> int:
        """Remove all that no run under way needs, and return the number of such runs."""
        with self._lock():
            self._remove_entries(lambda entry: entry.suffix != ".partial")
            running = self._remove_abandoned_folders()
            if not running:
                self._remove_entries(lambda _: True)
        return running

    def _lock(self) -> FileLock:
        return FileLock(self._work / "lock", mode=_PRIVATE_FILE)

    def _entries(self) -> list[Path]:
        return [path for path in self._results.iterdir() if _ENTRY.fullmatch(path.name)]

    def _remove_entries(self, is_unwanted: Callable[[Path], bool]) -> None:
        for entry in filter(is_unwanted, self._entries()):
            entry.unlink(missing_ok=True)

    def _remove_abandoned_folders(self) -> int:
        """Remove the folders of runs that were killed, which no longer hold their lock, and count the others."""
        for lock in self._work.glob("run-*/in-use"):
            with suppress(Timeout), FileLock(lock, timeout=0, mode=_PRIVATE_FILE):
                shutil.rmtree(lock.parent, ignore_errors=True)
        return len(list(self._work.glob("run-*/in-use")))
