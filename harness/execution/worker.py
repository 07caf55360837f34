"""A process with a JVM, which runs functions for its parent and ends with it.

It is a plain subprocess, not one of `multiprocessing`. It has to start from notebooks, from scripts without a main
guard and from Dask's daemon processes, each time with its own environment, and its death must cost only its own call.
"""

import gc
import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self, TypeVar

import harness
from harness.engine.jvm_settings import STACK_BYTES, jvm_environment
from harness.errors import InputError, WorkerBugError, WorkerError, describe_os_error
from harness.execution.deaths import cause_of_death

T = TypeVar("T")


@dataclass(frozen=True)
class WorkerSetup:
    """Where a worker may keep files, and the memory of its JVM, in bytes."""

    scratch: Path
    heap: int
    expected_heap: int
    loads_models: bool = False  # whether the JVM gets the filter that admits only J48 models
    out_of_heap: str = "Weka ran out of heap."  # the message for that, with the remedy that fits what set the limit


class Worker:
    """The parent's handle on one worker process. Use it in a `with` block, or call `stop`."""

    def __init__(self, setup: WorkerSetup) -> None:
        if not setup.scratch.is_dir():
            raise InputError(f"A worker cannot see {setup.scratch}. Give a --cache that all machines share.")
        self._setup = setup
        self._folder = Path(tempfile.mkdtemp(prefix="worker-", dir=setup.scratch))
        environment = jvm_environment(self._folder, setup.heap, setup.expected_heap, setup.loads_models)
        environment["PYTHONPATH"] = _import_path()
        # Answers have a pipe of their own, since anything may print to the standard output, even before `serve`.
        reading_end, writing_end = os.pipe()
        self._answers = os.fdopen(reading_end, "rb")
        with (self._folder / "log").open("wb") as log, os.fdopen(writing_end, "wb"):
            self._process = subprocess.Popen(
                [sys.executable, "-c", f"from {__name__} import serve; serve({writing_end})"],
                stdin=subprocess.PIPE,
                stdout=log,
                pass_fds=[writing_end],
                stderr=log,
                cwd=self._folder,
                env=environment,
                start_new_session=True,  # Ctrl-C is the parent's to handle
            )

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Run a function of an importable module in the worker, and return its result or raise its error."""
        assert self._process.stdin
        # Pickled twice, so that the worker can report a request that it fails to import.
        request = pickle.dumps((function, arguments))
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            answer: T | Exception = pickle.load(self._answers)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise self._cause_of_death() from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _cause_of_death(self) -> Exception:
        status, log = self._process.wait(), ""
        with suppress(OSError):  # `stop` may have removed it
            log = (self._folder / "log").read_text(errors="replace")
        return cause_of_death(status, log, self._setup.out_of_heap)

    def stop(self) -> None:
        """End the process and any stock Weka that it started, and remove its files."""
        if self._process.returncode is None:  # until it is waited for, no other process can have its number
            with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a process that has ended
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        for pipe in (self._process.stdin, self._answers):
            assert pipe
            with suppress(OSError):
                pipe.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def _import_path() -> str:
    """Return the parent's import path, so that the worker runs the same copy of the harness.

    The first entry is the user's own folder, where a file such as `random.py` could hide a module. It stays only if
    the harness itself lies there.
    """
    folders = [Path(entry).absolute() for entry in sys.path]
    if folders[0] != Path(harness.__file__).parents[1]:
        del folders[0]
    return os.pathsep.join(map(str, folders))


def serve(answers_descriptor: int) -> None:
    """Answer the parent's requests until its pipe closes, which it does however the parent ends."""
    os.umask(0o077)
    os.set_inheritable(answers_descriptor, False)
    answers = os.fdopen(answers_descriptor, "wb")
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    # Weka runs on the stack of the thread that calls it, and the main thread's is too small for a deep tree.
    threading.stack_size(STACK_BYTES)
    threading.Thread(target=_answer_all, args=(requests, answers), daemon=True).start()
    threading.stack_size(0)  # back to the default
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)  # this process leads its group, which holds any stock Weka too


def _answer_all(requests: "queue.SimpleQueue[bytes]", answers: BinaryIO) -> None:
    try:
        while True:
            answers.write(_answer(requests.get()))
            answers.flush()
            gc.collect()  # Java cannot free what Python still holds
    finally:
        os._exit(1)


def _answer(request: bytes) -> bytes:
    """Run one request, and return its result or its error, pickled."""
    try:
        function, arguments = pickle.loads(request)
        return pickle.dumps(function(*arguments))
    except (InputError, WorkerError) as error:
        return pickle.dumps(error)
    except OSError as error:
        return pickle.dumps(WorkerError(describe_os_error(error)))
    except MemoryError:
        remedy = "Free memory, lower --jobs or --memory, or raise the limit of `ulimit -v`."
        return pickle.dumps(WorkerError(f"The worker ran out of memory beside Weka's heap. {remedy}"))
    except Exception:
        return pickle.dumps(WorkerBugError(traceback.format_exc()))
