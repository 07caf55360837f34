"""Starting real processes, and waiting for what they print or for their end."""

import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil


@contextmanager
def running(arguments):
    # A shell that runs the tests in the background has Ctrl-C ignored, and children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with psutil.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield process
        finally:
            with suppress(psutil.Error):
                process.kill()


def read_until(process, text):
    return next(line for line in process.stdout if text in line)


def assert_gone(processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 20
    while any(map(alive, processes)):
        assert time.monotonic() < deadline
        time.sleep(0.1)
