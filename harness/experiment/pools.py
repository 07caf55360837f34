"""Where tasks run: on this machine or on a Dask cluster, behind one interface."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from harness.engine.java import java_home
from harness.errors import InputError, WorkerError
from harness.experiment.cells import Outcome
from harness.experiment.resources import BESIDE_HEAP, GIB, Resources, cores, free_memory
from harness.experiment.tasks import Task, run_task
from harness.experiment.worker import Setup, Worker


class Pool(NamedTuple):
    executor: Executor
    run: Callable[[Task, Setup], list[Outcome]]
    setup: Setup
    jobs: int

    def submit(self, task: Task) -> Future[list[Outcome]]:
        return self.executor.submit(self.run, task, self.setup)


def _local_jobs(resources: Resources, needed: int) -> int:
    """Plans on half of the free memory, because what a tree needs depends on a depth that nobody knows beforehand."""
    allowed = (
        int(resources.memory * GIB) // needed if resources.memory else free_memory() // 2 // (needed + BESIDE_HEAP)
    )
    return resources.jobs or max(min(cores(), allowed), 1)


def local_setup(resources: Resources, scratch: Path, needed: int, jobs: int = 1, loads_models: bool = False) -> Setup:
    java_home()  # its absence is bad input, not a failed cell
    heap = (
        int(resources.memory * GIB / jobs) if resources.memory else max(free_memory() // jobs - BESIDE_HEAP, GIB // 4)
    )
    # From 32 GiB on, the JVM's references double in size.
    return Setup(scratch, min(heap, 31 * GIB) if needed < 16 * GIB and jobs > 1 else heap, needed, loads_models)


@contextmanager
def local_pool(resources: Resources, scratch: Path, needed: int, most_jobs: int) -> Iterator[Pool]:
    """Each thread keeps one worker, and so one warm JVM, until that fails."""
    jobs = min(_local_jobs(resources, needed), most_jobs)
    own, workers, lock, closed = threading.local(), [], threading.Lock(), threading.Event()

    def run(task: Task, setup: Setup) -> list[Outcome]:
        with lock:
            if closed.is_set():
                raise WorkerError("The run was stopped.")
            if not hasattr(own, "worker"):
                own.worker = Worker(setup)
                workers.append(own.worker)
        worker: Worker = own.worker
        try:
            return worker.call(run_task, task)
        except WorkerError:
            worker.stop()
            del own.worker
            raise

    threads = ThreadPoolExecutor(jobs)
    try:
        yield Pool(threads, run, local_setup(resources, scratch, needed, jobs), jobs)
    finally:
        with lock:
            closed.set()
        for worker in workers:
            worker.stop()
        threads.shutdown(cancel_futures=True)


def _run_once(task: Task, setup: Setup) -> list[Outcome]:
    """No JVM is kept warm on a cluster, where it would outlive a client that was killed."""
    with Worker(setup) as worker:
        return worker.call(run_task, task)


@contextmanager
def cluster_pool(resources: Resources, scratch: Path, needed: int, most_jobs: int) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. In the checkout, run `pip install '.[cluster]'`.") from None
    try:
        client = Client(resources.scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {resources.scheduler}. Start it, or check the address."
        ) from None
    with client:
        workers = client.scheduler_info(n_workers=-1)["workers"].values()
        if not workers:
            raise InputError(f"The scheduler at {resources.scheduler} has no workers. Start some with `dask worker`.")
        shares = ((w["memory_limit"] or 2 * needed) // min(w["nthreads"], most_jobs) - BESIDE_HEAP for w in workers)
        heap = int(resources.memory * GIB) if resources.memory else max(min(shares), GIB // 4)
        jobs = min(sum(worker["nthreads"] for worker in workers), most_jobs)
        yield Pool(client.get_executor(pure=False), _run_once, Setup(scratch, heap, needed), jobs)
