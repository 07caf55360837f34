"""Timing whole processes, with their memory."""

import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Measured(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gib: float  # all processes together; pages that they share count once for each
    own_peak_gib: float  # the first process alone
    started_java: bool
    output: str


def iptrunc(*arguments):
    return measure([sys.executable, "-m", "harness", *map(str, arguments)])


def measure(command):
    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with tempfile.TemporaryFile("w+") as output:
        started, cpu_before, peak, own_peak, java = time.perf_counter(), cpu(), 0, 0, False
        process = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT)
        while True:
            with suppress(psutil.TimeoutExpired):
                status = process.wait(0.1)
                break
            with suppress(psutil.Error):
                children = process.children(recursive=True)
                own_peak = max(own_peak, own := process.memory_info().rss)
                peak = max(peak, own + sum(child.memory_info().rss for child in children))
                java |= bool(children)
        seconds = time.perf_counter() - started
        output.seek(0)
        text = output.read()
    if status:
        raise SystemExit(f"{' '.join(command)} failed:\n{text}")
    return Measured(seconds, cpu() - cpu_before, peak / 2**30, own_peak / 2**30, java, text)


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result
