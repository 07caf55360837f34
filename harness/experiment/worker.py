"""A process with a JVM, which runs functions for its parent and dies with it.

A plain subprocess, not `multiprocessing`: it has to start from notebooks, from scripts without a main guard and from
Dask's daemon processes, each time with its own environment, and its death must cost nothing but its own call.
"""

import gc
import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

from harness.engine.java import STACK_BYTES, jvm_environment
from harness.errors import InputError, WorkerError

T = TypeVar("T")


@dataclass(frozen=True)
class Setup:
    scratch: Path
    heap: int
    expected_heap: int
    loads_models: bool = False


class Worker:
    def __init__(self, setup: Setup) -> None:
        if not setup.scratch.is_dir():
            raise InputError(f"A worker cannot see {setup.scratch}. Give a --cache that all machines share.")
        self._setup = setup
        self._folder = Path(tempfile.mkdtemp(prefix="worker-", dir=setup.scratch))
        environment = jvm_environment(self._folder, setup.heap, setup.expected_heap, setup.loads_models)
        # The parent's own copy of the harness, but not whatever else lies in the user's folder.
        first, *others = (str(Path(entry).absolute()) for entry in sys.path)
        environment["PYTHONPATH"] = os.pathsep.join([first] * (Path(first) == Path(__file__).parents[2]) + others)
        with (self._folder / "log").open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-c", f"from {__name__} import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self._folder,
                env=environment,
                start_new_session=True,  # Ctrl-C is the parent's to handle
            )

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump((function, arguments), self._process.stdin)
            self._process.stdin.flush()
            answer: T | Exception = pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise WorkerError(self._cause_of_death()) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _cause_of_death(self) -> str:
        status, log = self._process.wait(), ""
        with suppress(OSError):
            log = (self._folder / "log").read_text(errors="replace")
        if "OutOfMemoryError" in log:
            return f"Weka ran out of its {self._setup.heap / 2**30:.2f} GiB of heap. Free memory, or raise --memory."
        if status == -9:
            return "The worker was killed, most likely for lack of memory. Free memory, or lower --memory."
        return f"The worker ended with status {status} ({' '.join(log.split()[-30:])}). Check your Java."

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def serve() -> None:
    os.umask(0o077)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever Java prints goes to the log
    requests: queue.SimpleQueue[tuple[Callable[..., Any], tuple[object, ...]]] = queue.SimpleQueue()

    def work() -> None:
        try:
            while True:
                pickle.dump(_answer(*requests.get()), answers)
                answers.flush()
                gc.collect()  # Java cannot free what Python still holds
        finally:
            os._exit(1)

    # Weka runs on this thread's stack, and the main thread's is too small for a deep tree.
    threading.stack_size(STACK_BYTES)
    threading.Thread(target=work, daemon=True).start()
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(1)  # the pipe closes when the parent dies, however it dies


def _answer(function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
    try:
        return function(*arguments)
    except InputError as error:
        return error
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:300] or type(error).__name__
        return WorkerError(f"Weka or its worker failed: {cause}. Check the classifier, the disk and your Java.")
