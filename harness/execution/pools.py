"""Where functions run: in workers on this machine or on a Dask cluster, behind one interface."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from harness.engine.java import java_home
from harness.errors import InputError, WorkerError
from harness.execution.resources import BESIDE_HEAP, GIB, Resources, cores, free_memory
from harness.execution.worker import Worker, WorkerSetup

T = TypeVar("T")
_LEAST_HEAP = GIB // 4
_LARGEST_COMPACT_HEAP = 31 * GIB  # from 32 GiB on, the JVM's references double in size


class Pool(ABC):
    """Runs up to `jobs` calls side by side, each in a worker with the given setup."""

    def __init__(self, setup: WorkerSetup, jobs: int) -> None:
        self.setup = setup
        self.jobs = jobs

    @abstractmethod
    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        """Start a call, or queue it."""

    def result(self, future: Future[T]) -> T:
        """Wait for a call. Raises `WorkerError` if its worker was lost."""
        return future.result()


@contextmanager
def open_pool(resources: Resources, scratch: Path, heap_needed: int, most_jobs: int) -> Iterator[Pool]:
    """Open the pool that `resources` asks for, for at most `most_jobs` calls at once that each need `heap_needed`."""
    if resources.scheduler:
        with _connect(resources.scheduler) as client:
            yield _ClusterPool(client, resources, scratch, heap_needed, most_jobs)
    else:
        jobs = min(_local_jobs(resources, heap_needed), most_jobs)
        pool = _LocalPool(_local_setup(resources, scratch, heap_needed, jobs), jobs)
        try:
            yield pool
        finally:
            pool.close()


def single_worker(resources: Resources, scratch: Path, heap_needed: int, loads_models: bool = False) -> Worker:
    """Start one worker on this machine, with all the memory allowed."""
    return Worker(_local_setup(resources, scratch, heap_needed, 1, loads_models))


def _local_jobs(resources: Resources, heap_needed: int) -> int:
    if resources.jobs:
        return resources.jobs
    if resources.memory:
        fitting = int(resources.memory * GIB) // heap_needed
    else:
        # Only half of the free memory is planned on, because a tree's need depends on a depth that is not yet known.
        fitting = free_memory() // 2 // (heap_needed + BESIDE_HEAP)
    return max(min(cores(), fitting), 1)


def _local_setup(
    resources: Resources, scratch: Path, heap_needed: int, jobs: int, loads_models: bool = False
) -> WorkerSetup:
    java_home()  # raises here, so that a missing Java is bad input and not a failed cell
    if resources.memory:
        heap = int(resources.memory * GIB / jobs)
    else:
        heap = max(free_memory() // jobs - BESIDE_HEAP, _LEAST_HEAP)
    if jobs > 1 and 2 * heap_needed < _LARGEST_COMPACT_HEAP:
        heap = min(heap, _LARGEST_COMPACT_HEAP)
    return WorkerSetup(scratch, heap, heap_needed, loads_models)


class _LocalPool(Pool):
    """Keeps its workers, and so their warm JVMs, from one call to the next."""

    def __init__(self, setup: WorkerSetup, jobs: int) -> None:
        super().__init__(setup, jobs)
        self._threads = ThreadPoolExecutor(jobs)
        self._lock = threading.Lock()
        self._started: list[Worker] = []
        self._idle: list[Worker] = []
        self._closed = False

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        return self._threads.submit(self._call, function, *arguments)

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
        self._threads.shutdown(cancel_futures=True)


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
        super().__init__(WorkerSetup(scratch, heap, heap_needed), min(threads, most_jobs))
        self._executor: Executor = client.get_executor(pure=False)

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        return self._executor.submit(_call_in_new_worker, self.setup, function, *arguments)

    def result(self, future: Future[T]) -> T:
        from distributed import KilledWorker

        try:
            return future.result()
        except (KilledWorker, OSError) as error:
            raise WorkerError(f"The cluster lost this training ({error}). Check its workers' memory.") from None


def _call_in_new_worker(setup: WorkerSetup, function: Callable[..., T], *arguments: object) -> T:
    with Worker(setup) as worker:
        return worker.call(function, *arguments)
