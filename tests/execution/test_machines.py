"""Machines that are set up otherwise than ours: each works, or gets a message with the real cause."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness import terminal
from harness.engine.java import java_home
from harness.errors import InputError, WorkerError
from harness.execution.resources import check_disk, free_memory
from harness.execution.worker import Worker, WorkerSetup
from tests.support import command, iptrunc, iptrunc_process, results, traffic


@pytest.fixture
def study(tmp_path):
    frame = traffic()
    frame.assign(bytes=-frame.bytes).to_csv(tmp_path / "flows.csv", index=False)
    logs = [tmp_path / "flows.csv", "--test", tmp_path / "flows.csv", "--label", "attack", "--scheme", "drop"]
    return ["study", *logs, "--out", tmp_path / "out", "--cache", tmp_path / "cache"]


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("variable", ["JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"])
def test_a_swedish_java_with_its_own_heap_and_collector_and_a_chatty_python(study, tmp_path, variable):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text("print('welcome', flush=True)")
    options = "-Duser.language=sv -Duser.country=SE -Xmx100m -XX:+UseParallelGC"
    iptrunc_process(*study, env={variable: options, "PYTHONPATH": str(tmp_path / "site")})
    assert "bytes <= -26" in (tmp_path / "out" / "run.json").read_text()


def test_a_launcher_stub_and_an_old_java(tmp_path, monkeypatch):
    real, shell_path = java_home(), os.environ["PATH"]
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    stub = script(tmp_path / "shims" / "java", f'exec {real}/bin/java "$@"')
    monkeypatch.setenv("PATH", f"{stub.parent}:{shell_path}")
    assert java_home() == real

    old = script(tmp_path / "jdk8" / "bin" / "java", "")
    (tmp_path / "jdk8" / "release").write_text('JAVA_VERSION="1.8.0_392"')
    monkeypatch.setenv("PATH", str(old.parent))
    with pytest.raises(InputError, match=r"version 1\.8\.0_392, which is too old"):
        java_home()
    monkeypatch.setenv("PATH", str(script(tmp_path / "macos" / "java", "echo No Java runtime >&2; exit 1").parent))
    with pytest.raises(InputError, match="Java was not found"):
        java_home()


def test_a_containers_memory_limit_counts(tmp_path):
    (tmp_path / "memory.max").write_text("5000\n")
    (tmp_path / "memory.stat").write_text("anon 1000\nfile 3000\n")
    assert free_memory(tmp_path) == 4000


def test_too_little_disk(tmp_path):
    with pytest.raises(InputError, match="GiB of disk"):
        check_disk(tmp_path, 2**60)


def test_a_limit_on_a_parent_control_group_of_version_1(tmp_path):
    job = tmp_path / "memory" / "slurm" / "job_7"
    (job / "step_0").mkdir(parents=True)
    (job / "memory.limit_in_bytes").write_text("5000\n")
    (job / "memory.stat").write_text("rss 5\ntotal_rss 1000\n")
    (tmp_path / "cgroup").write_text("5:cpu,cpuacct:/\n4:memory:/slurm/job_7/step_0\n")
    assert free_memory(tmp_path, tmp_path / "cgroup") == 4000


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
def test_the_heap_fits_under_ulimit(study, tmp_path):
    limited = ["sh", "-c", 'ulimit -v 5242880; exec "$@"', "sh", *command(*study)]
    done = subprocess.run(limited, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "up to 3.00 GiB of heap" in done.stdout


def test_a_table_may_have_more_columns_than_the_system_allows_open_files(study, tmp_path):
    frame = traffic(rows=100)
    more = pd.DataFrame(np.random.RandomState(0).randint(9, size=(len(frame), 300))).add_prefix("count ")
    frame.join(more).to_csv(tmp_path / "flows.csv", index=False)
    as_on_macos = ["sh", "-c", 'ulimit -n 256; exec "$@"', "sh", *command(*study)]
    done = subprocess.run(as_on_macos, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"Other columns: 30\d numeric", done.stdout)


def die_with_a_jvm(how):
    from harness.engine.jvm import start

    start()
    if how == "exit":
        os._exit(7)
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize(("how", "message"), [("exit", "ended with status 7"), ("kill", "killed from outside")])
def test_a_dead_worker_has_not_run_out_of_heap(tmp_path, how, message):
    with Worker(WorkerSetup(tmp_path, 2**28, 2**27)) as worker, pytest.raises(WorkerError, match=message) as raised:
        worker.call(die_with_a_jvm, how)
    assert "OutOfMemory" not in str(raised.value)


def test_a_heap_that_the_system_refuses(tmp_path):
    with Worker(WorkerSetup(tmp_path, 2**48, 2**27)) as worker, pytest.raises(WorkerError, match="Lower --memory"):
        worker.call(die_with_a_jvm, "exit")


def test_a_reader_that_stops_early_still_gets_its_report(study, tmp_path):
    done = subprocess.run(["sh", "-c", '"$@" | head -1', "sh", *command(*study)], capture_output=True, text=True)
    assert (done.stdout.count("\n"), done.stderr) == (1, "")
    assert list(results(tmp_path / "out").status) == ["done"]


@pytest.mark.skipif(not Path("/proc/self").is_dir(), reason="needs a folder that not even root can write into")
def test_an_unwritable_folder_is_refused_before_training(study):
    assert "Nothing can be written" in iptrunc(*study, "--out", "/proc/out", status=2)


def test_a_full_disk_is_named_with_its_folder(study, tmp_path, monkeypatch):
    write = Path.write_bytes
    monkeypatch.setattr(
        Path, "write_bytes", lambda path, data: write(Path("/dev/full") if "new-" in path.name else path, data)
    )
    assert f"The disk is full at {tmp_path / 'out'}" in iptrunc(*study, status=2)


def test_options_that_contradict_each_other_are_a_usage_error(study):
    assert "Weka refuses it" in iptrunc(*study, "--classifier", "J48 -C 0.1 -U", status=2)


def test_a_file_in_a_learners_options(study, tmp_path):
    learner = ["--classifier", "CostSensitiveClassifier -C costs.txt -M -W weka.classifiers.trees.J48"]
    correct = []
    for cost in (1, 1000):  # the cache must notice the change
        (tmp_path / "costs.txt").write_text(f"3 3\n0 1 1\n{cost} 0 {cost}\n1 1 0\n")
        iptrunc(*study, *learner, cwd=tmp_path)
        correct.append(results(tmp_path / "out").correct[0])
    assert correct[0] != correct[1]


def test_long_work_prints_a_line_now_and_then(monkeypatch):
    monkeypatch.setattr(terminal, "_SECONDS_BETWEEN_LINES", 0.01)
    lines = []
    with terminal.progress("Training", 4, lines.append) as advance:
        advance(1)
        while not any("25 %" in line for line in lines):
            time.sleep(0.01)
    assert lines[-1].startswith("Training: 25 %, ") and lines[-1].endswith(" to go")


def test_the_cache_drops_what_is_of_no_use_and_can_be_cleared(study, tmp_path):
    def entries():
        return set((tmp_path / "cache" / "results").iterdir())

    iptrunc(*study)
    current = entries()
    for name in ("a" * 64, "00000000-" + "b" * 64, "notes.txt"):
        shutil.copy(next(iter(current)), tmp_path / "cache" / "results" / name)
    unused = shutil.copy(next(iter(current)), next(iter(current)).with_name(next(iter(current)).name[:9] + "c" * 64))
    os.utime(unused, (0, 0))
    iptrunc(*study)
    assert {path.name for path in entries() - current} == {"notes.txt"}
    assert f"holds {len(current)} entries" in iptrunc("cache", "--cache", tmp_path / "cache")
    assert "Cleared it." in iptrunc("cache", "--cache", tmp_path / "cache", "--clear")
    assert [path.name for path in entries()] == ["notes.txt"]
