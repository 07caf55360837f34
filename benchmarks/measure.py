"""Timing whole processes, with their memory."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Measured(NamedTuple):
    seconds: float
    peak_gib: float  # all processes together; pages that they share count once for each
    started_java: bool
    output: str


def iptrunc(*arguments):
    return measure([sys.executable, "-m", "harness", *map(str, arguments)])


def measure(command):
    with tempfile.TemporaryFile("w+") as output:
        started, peak, java = time.perf_counter(), 0, False
        process = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT)
        while True:
            with suppress(psutil.TimeoutExpired):
                status = process.wait(0.1)
                break
            with suppress(psutil.Error):
                children = process.children(recursive=True)
                peak = max(peak, sum(each.memory_info().rss for each in (process, *children)))
                java |= bool(children)
        seconds = time.perf_counter() - started
        output.seek(0)
        text = output.read()
    if status:
        raise SystemExit(f"{' '.join(command)} failed:\n{text}")
    return Measured(seconds, peak / 2**30, java, text)


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result
