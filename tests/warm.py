"""Lends the commands of all tests the same few real workers, since starting a JVM takes longer than most tests."""

import threading

from harness.execution.worker import Worker, WorkerSetup

HEAP = 6 * 2**30


class WarmWorkers:
    def __init__(self, scratch):
        self.scratch = scratch
        self.idle = {False: [], True: []}  # by whether their JVM has the filter for models

    def lend(self, setup):
        if setup.heap < 2**30:  # a test of running out of memory
            return Worker(setup)
        return LentWorker(self, setup.loads_models)

    def take(self, loads_models):
        try:
            return self.idle[loads_models].pop()
        except IndexError:
            return Worker(WorkerSetup(self.scratch, HEAP, 2**28, loads_models))

    def stop(self):
        for workers in self.idle.values():
            for worker in workers:
                worker.stop()


class LentWorker:
    """Passes each call on to a real worker, and gives that back when it is stopped."""

    def __init__(self, owner, loads_models):
        self._worker, self._idle = owner.take(loads_models), owner.idle[loads_models]
        self._in_call = threading.Lock()

    def call(self, function, *arguments):
        with self._in_call:
            return self._worker.call(function, *arguments)

    def stop(self):
        with self._in_call:
            if self._worker and self._worker._process.poll() is None:
                self._idle.append(self._worker)
            self._worker = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
