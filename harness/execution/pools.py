"""Where functions run: in workers on this machine or on a Dask cluster, behind one interface."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from harness.engine.java import java_home
from harness.engine.jvm_settings import user_limits_the_heap
from harness.errors import InputError, WorkerError
from harness.execution.resources import BESIDE_HEAP, GIB, Resources, cores, free_memory, heap_under_ulimit
from harness.execution.worker import Worker, WorkerSetup

T = TypeVar("T")
_LEAST_HEAP = GIB // 4
_SHARE_PLANNED_ON = 0.6  # of the free memory, because a tree's need depends on a depth that is not yet known
_SECONDS_WITHOUT_WORKERS = 30  # Dask restarts a worker in a few
_LARGEST_COMPACT_HEAP = 31 * GIB  # from 32 GiB on, the JVM's references double in size


class Pool(ABC):
    """Runs up to `jobs` calls side by side, each in a worker with the given setup."""

    def __init__(self, setup: WorkerSetup, jobs: int) -> None:
        self.setup = setup
        self.jobs = jobs
        self._threads = ThreadPoolExecutor(jobs)
        self._closed = False

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        """Start a call, or queue it. Its result is a `WorkerError` if its worker was lost."""
        return self._threads.submit(self._call, function, *arguments)

    @abstractmethod
    def _call(self, function: Callable[..., T], *arguments: object) -> T: ...

    def close(self) -> None:
        """Give up all calls that have not finished."""
        self._closed = True
        self._threads.shutdown(cancel_futures=True)


@contextmanager
def open_pool(resources: Resources, scratch: Path, heap_needed: int, most_jobs: int) -> Iterator[Pool]:
    """Open the pool that `resources` asks for, for at most `most_jobs` calls at once that each need `heap_needed`."""
    if resources.scheduler:
        with (
            _connect(resources.scheduler) as client,
            closing(_ClusterPool(client, resources, scratch, heap_needed, most_jobs)) as cluster,
        ):
            yield cluster
    else:
        jobs = min(_local_jobs(resources, heap_needed), most_jobs)
        with closing(_LocalPool(_local_setup(resources, scratch, heap_needed, jobs), jobs)) as pool:
            yield pool


def single_worker(resources: Resources, scratch: Path, heap_needed: int, loads_models: bool = False) -> Worker:
    """Start one worker on this machine, with all the memory allowed."""
    return Worker(_local_setup(resources, scratch, heap_needed, 1, loads_models))


def _local_jobs(resources: Resources, heap_needed: int) -> int:
    if resources.jobs:
        return resources.jobs
    if resources.memory:
        fitting = int(resources.memory * GIB) // heap_needed
    else:
        fitting = int(free_memory() * _SHARE_PLANNED_ON) // (heap_needed + BESIDE_HEAP)
    return max(min(cores(), fitting), 1)


def _local_setup(
    resources: Resources, scratch: Path, heap_needed: int, jobs: int, loads_models: bool = False
) -> WorkerSetup:
    java_home()  # raises here, so that a missing Java is bad input and not a failed cell
    if resources.memory:
        heap, remedy = int(resources.memory * GIB / jobs), "Raise --memory."
    else:
        heap = max(free_memory() // jobs - BESIDE_HEAP, _LEAST_HEAP)
        remedy = "That is all that is free. Free memory, ask your batch system for more, or use fewer rows."
    allowed = heap_under_ulimit(mapped=tables_in(scratch))
    if allowed is not None and allowed < heap:
        heap, remedy = max(allowed, _LEAST_HEAP), "That is all that `ulimit -v` allows. Raise that limit."
    if jobs > 1 and 2 * heap_needed < _LARGEST_COMPACT_HEAP:
        heap = min(heap, _LARGEST_COMPACT_HEAP)
    return WorkerSetup(scratch, heap, heap_needed, loads_models, _out_of_heap(heap, remedy))


def _out_of_heap(heap: int, remedy: str) -> str:
    if user_limits_the_heap():
        return "Weka ran out of the heap that your Java options allow. Raise their -Xmx, or take it out."
    return f"Weka ran out of its {heap / GIB:.2f} GiB of heap. {remedy}"


def tables_in(scratch: Path) -> int:
    """Return the bytes of the tables in a working folder, which the workers map into memory."""
    return sum(path.stat().st_size for path in scratch.glob("*/*.arrow"))


class _LocalPool(Pool):
    """Keeps its workers, and so their warm JVMs, from one call to the next."""

    def __init__(self, setup: WorkerSetup, jobs: int) -> None:
        super().__init__(setup, jobs)
        self._lock = threading.Lock()
        self._started: list[Worker] = []
        self._idle: list[Worker] = []

    def _call(self, function: Callable[..., T], *arguments: object) -> T:
        worker = self._take_worker()
        try:
            result = worker.call(function, *arguments)
        except Exception:
            worker.stop()  # it may be dead, or short of memory
            raise
        self._idle.append(worker)
        return result

    def _take_worker(self) -> Worker:
        with self._lock:
            if self._closed:
                raise WorkerError("The run was stopped.")
            if self._idle:
                return self._idle.pop()
            self._started.append(Worker(self.setup))
            return self._started[-1]

    def close(self) -> None:
        """Stop all workers, also those that are in the middle of a call."""
        with self._lock:
            self._closed = True
        for worker in self._started:
            worker.stop()
        super().close()


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. In the checkout, run `pip install '.[cluster]'`.") from None
    try:
        return Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {scheduler}. Start it, or check the address.") from None


class _ClusterPool(Pool):
    """Starts a new worker for each call, since a warm one would outlive a client that was killed."""

    def __init__(self, client: Any, resources: Resources, scratch: Path, heap_needed: int, most_jobs: int) -> None:
        machines = client.scheduler_info(n_workers=-1)["workers"].values()
        if not machines:
            raise InputError(f"The scheduler at {resources.scheduler} has no workers. Start some with `dask worker`.")
        if resources.memory:
            heap = int(resources.memory * GIB)
        else:
            least_share = min(
                (machine["memory_limit"] or 2 * heap_needed) // min(machine["nthreads"], most_jobs)
                for machine in machines
            )
            heap = max(least_share - BESIDE_HEAP, _LEAST_HEAP)
        threads = sum(machine["nthreads"] for machine in machines)
        message = _out_of_heap(heap, "Raise --memory, or give the cluster's workers more.")
        jobs = min(resources.jobs or threads, threads, most_jobs)
        super().__init__(WorkerSetup(scratch, heap, heap_needed, out_of_heap=message), jobs)
        self._client = client
        self._last_seen = time.monotonic()  # when the cluster last had a worker

    def _call(self, function: Callable[..., T], *arguments: object) -> T:
        from distributed import KilledWorker

        try:
            future = self._client.submit(_call_in_new_worker, self.setup, function, *arguments, pure=False)
            while not self._is_done(future):
                self._require_workers()
            result: T = future.result()
        except (KilledWorker, OSError, CancelledError) as error:
            raise WorkerError(f"The cluster lost this training ({error}). Check its workers' memory.") from None
        return result

    @staticmethod
    def _is_done(future: Any) -> bool:
        with suppress(TimeoutError):
            future.exception(timeout=1)
        return bool(future.done())

    def _require_workers(self) -> None:
        if self._closed:
            raise WorkerError("The run was stopped.")
        if self._client.nthreads():
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > _SECONDS_WITHOUT_WORKERS:
            raise WorkerError("The cluster has no worker left. Start some with `dask worker`, and run again.")


def _call_in_new_worker(setup: WorkerSetup, function: Callable[..., T], *arguments: object) -> T:
    with Worker(setup) as worker:
        return worker.call(function, *arguments)
