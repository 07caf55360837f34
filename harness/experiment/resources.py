"""How many JVMs this machine can hold, and how much memory and disk a run needs."""

import ctypes
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyarrow as pa

from harness.errors import InputError
from harness.flows.table import Flows

GIB = 2**30
BESIDE_HEAP = GIB // 2  # a worker's Python, and the JVM's own use
_CGROUPS = (
    ("memory.max", "memory.stat", "anon"),
    ("memory/memory.limit_in_bytes", "memory/memory.stat", "total_rss"),
)


@dataclass(frozen=True)
class Resources:
    """What the user allows. None leaves it to the machine."""

    cache: Path | None = None
    jobs: int | None = None
    memory: float | None = None  # GiB, for all heaps together
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if (self.jobs is not None and self.jobs < 1) or (self.memory is not None and not 0.03 <= self.memory < 1e6):
            raise InputError("--jobs must be 1 or more, and --memory at least 0.03 GiB.")


def free_memory(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """psutil sees the whole machine, also from inside a container or a batch job."""
    free: int = psutil.virtual_memory().available
    groups = {cgroup}
    with suppress(OSError):
        own = cgroup / Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].strip()
        groups |= {folder for folder in (own, *own.parents) if folder.is_relative_to(cgroup)}
    for group in groups:
        for limit, statistics, field in _CGROUPS:
            with suppress(OSError, ValueError, KeyError):  # no such file, or no limit
                used = dict(line.split() for line in (group / statistics).read_text().splitlines())[field]
                free = min(free, int((group / limit).read_text()) - int(used))
    return free


def give_back_memory() -> None:
    """After reading, the allocators keep gigabytes that the JVMs can use."""
    pa.default_memory_pool().release_unused()
    with suppress(OSError, AttributeError, TypeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)


def cores() -> int:
    import loky  # it knows the container's quota, but is slow to import

    return int(loky.cpu_count())


def heap_needed(flows: Flows, rows: int) -> int:
    """An estimate: the rows, J48's copies of them along the tree, and the leaves of splits on addresses."""
    values = sum(len(column.names) for column in flows.columns.values())
    return GIB // 4 + rows * (8 * len(flows.columns) + 560) + 40 * values * (16 * len(flows.label.names) + 250)


def table_bytes(flows: Flows) -> int:
    return flows.period.nbytes + sum(column.data.nbytes for column in flows.columns.values())


def arff_bytes(flows: Flows, rows: int) -> int:
    """An estimate for one working file: nine bytes a cell."""
    return 9 * rows * len(flows.columns)


def check_disk(folder: Path, needed: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        raise InputError(
            f"The run needs {needed / GIB:.2f} GiB of disk in {folder}, but {free / GIB:.2f} GiB are free. "
            "Free some, or choose another folder."
        )
