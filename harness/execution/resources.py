"""What the user allows a run to use, and what the machine has: cores, memory and disk."""

import ctypes
import resource
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import psutil
import pyarrow as pa

from harness.errors import InputError

GIB = 2**30
BESIDE_HEAP = GIB // 2  # what a worker needs for its Python, and for the JVM itself
_ADDRESSES_BESIDE_HEAP = 2 * GIB  # the same for `ulimit -v`, which counts what is only reserved too


@dataclass(frozen=True)
class Resources:
    """Where and with how much a command runs. None leaves the choice to the machine."""

    cache: Path | None = None
    jobs: int | None = None  # JVMs side by side
    memory: float | None = None  # GiB, for all their heaps together
    scheduler: str | None = None  # the address of a Dask cluster

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError("--jobs must be 1 or more.")
        if self.memory is not None and not 0.03 <= self.memory < 1e6:
            raise InputError("--memory is in GiB, and must be at least 0.03.")


class _CgroupFiles(NamedTuple):
    """Where one version of Linux's control groups states its memory limit, and the memory in use."""

    controller: str  # its name in /proc/self/cgroup, and its folder; version 2 has neither
    limit: str
    in_use: str  # the name of a line in memory.stat


_CGROUP_VERSIONS = (
    _CgroupFiles("", "memory.max", "anon"),
    _CgroupFiles("memory", "memory.limit_in_bytes", "total_rss"),
)


def free_memory(cgroup_root: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> int:
    """Return the bytes that this process may still take, also inside a container or a batch job."""
    machine: int = psutil.virtual_memory().available
    return min([machine, *_free_in_control_groups(cgroup_root, membership)])


def _free_in_control_groups(root: Path, membership: Path) -> Iterator[int]:
    """Yield what is left under the limit of each control group that holds this process, directly or not."""
    own_groups = {}
    with suppress(OSError):  # not Linux
        for line in membership.read_text().splitlines():
            _number, controllers, path = line.split(":", 2)
            own_groups.update(dict.fromkeys(controllers.split(","), Path(path.lstrip("/"))))
    for files in _CGROUP_VERSIONS:
        own = own_groups.get(files.controller, Path())
        for group in (root / files.controller / folder for folder in (own, *own.parents)):
            with suppress(OSError, ValueError, KeyError):  # the other version, or no limit
                statistics = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
                yield int((group / files.limit).read_text()) - int(statistics[files.in_use])


def heap_under_ulimit(mapped: int) -> int | None:
    """Return the largest heap that `ulimit -v` leaves a worker that maps so many bytes, or None without a limit."""
    limit, _hard_limit = resource.getrlimit(resource.RLIMIT_AS)
    return None if limit == resource.RLIM_INFINITY else limit - _ADDRESSES_BESIDE_HEAP - mapped


def give_back_memory() -> None:
    """Return freed memory to the system. After reading, the allocators keep gigabytes that the JVMs can use."""
    pa.default_memory_pool().release_unused()
    with suppress(OSError, AttributeError, TypeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)


def cores() -> int:
    """Return the cores that this process may use, a container's quota included."""
    import loky  # slow to import

    return int(loky.cpu_count())


def check_disk(folder: Path, needed: int) -> None:
    """Refuse to go on if the disk of `folder` has fewer than `needed` bytes free."""
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise InputError(
            f"The run needs {needed / GIB:.2f} GiB of disk in {folder}, but {free / GIB:.2f} GiB are free. "
            "Free some, or choose another folder."
        )
