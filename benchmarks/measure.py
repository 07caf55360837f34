"""Timing calls, and whole processes with their memory."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

GIB = 2**30
_SECONDS_BETWEEN_SAMPLES = 0.1


class Measured(NamedTuple):
    """What one command took, and what it printed."""

    seconds: float
    peak_gib: float  # all processes together; pages that they share count once for each
    started_java: bool
    output: str


def iptrunc(*arguments):
    """Run and measure one iptrunc command in a process of its own."""
    return measure([sys.executable, "-m", "harness", *map(str, arguments)])


def measure(command):
    """Run and measure a command. End the benchmarks if it fails."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT)
        peak_bytes, had_children = _watch(process)
        seconds = time.perf_counter() - started
        output.seek(0)
        text = output.read()
    if process.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed:\n{text}")
    # iptrunc runs Java only in child processes.
    return Measured(seconds, peak_bytes / GIB, started_java=had_children, output=text)


def timed(function, *arguments):
    """Call a function, and return the seconds that it took and its result."""
    started = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - started, result


def _watch(process):
    """Wait for a process to end. Return its peak memory with its children's, and whether it had any children."""
    peak_bytes, had_children = 0, False
    while not _ends_within(process, _SECONDS_BETWEEN_SAMPLES):
        with suppress(psutil.Error):  # any of them may end while it is looked at
            children = process.children(recursive=True)
            used_bytes = sum(member.memory_info().rss for member in [process, *children])
            peak_bytes = max(peak_bytes, used_bytes)
            if children:
                had_children = True
    return peak_bytes, had_children


def _ends_within(process, seconds):
    try:
        process.wait(seconds)
    except psutil.TimeoutExpired:
        return False
    return True
