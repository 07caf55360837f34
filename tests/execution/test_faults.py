"""Real processes, really killed."""

import signal
import sys

import pytest

from benchmarks.generated import flow_table
from harness.errors import WorkerError
from harness.execution import pools
from harness.execution.resources import Resources
from tests.processes import assert_gone, read_until, running
from tests.support import NO_JAVA, command, iptrunc, results


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The arguments of a study that takes some seconds, and the results of an undisturbed run."""
    folder = tmp_path_factory.mktemp("faults")
    flow_table(12_000).to_pandas().to_csv(folder / "flows.csv", index=False)
    arguments = ["study", folder / "flows.csv", "--label", "label", "--folds", 3, "--jobs", 2]
    iptrunc(*arguments, "--out", folder / "out")
    return arguments, results(folder / "out")


def folders(tmp_path):
    return ["--out", tmp_path / "out", "--cache", tmp_path / "cache"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_nothing_and_resumes(study, tmp_path, how):
    arguments, expected = study
    with running(command(*arguments, *folders(tmp_path))) as run:
        read_until(run, "done:")
        workers = run.children(recursive=True)
        assert len(workers) == 2
        assert not [c for process in (run, *workers) for c in process.net_connections("all") if c.status == "LISTEN"]
        run.send_signal(how)
        assert "Traceback" not in run.communicate()[0]
    assert run.returncode
    assert_gone(workers)
    assert not (tmp_path / "out").exists()
    assert "taken from the cache" in iptrunc(*arguments, *folders(tmp_path))
    assert results(tmp_path / "out").equals(expected)
    assert not list(tmp_path.glob("cache/work/run-*"))


def test_a_killed_worker_costs_one_more_try(study, tmp_path):
    arguments, expected = study
    with running(command(*arguments, *folders(tmp_path))) as run:
        read_until(run, "done:")
        run.children()[0].kill()
        assert "alone and with all the memory: 1" in run.stdout.read()
        assert run.wait() == 0
    assert results(tmp_path / "out").equals(expected)


def test_two_runs_at_once(study, tmp_path):
    arguments, expected = study
    with (
        running(command(*arguments, *folders(tmp_path))) as one,
        running(command(*arguments, *folders(tmp_path))) as two,
    ):
        assert [run.communicate() and run.returncode for run in (one, two)] == [0, 0]
    assert results(tmp_path / "out").equals(expected)


def test_out_of_heap_fails_only_its_cell_and_is_not_cached(tmp_path):
    flow_table(1000).to_pandas().to_csv(path := tmp_path / "flows.csv", index=False)
    arguments = ["study", path, "--test", path, "--label", "label", "--scheme", "drop", *folders(tmp_path)]
    arguments += ["--classifier", "ZeroR", "--classifier", "RandomForest -I 50000000", "--jobs", 2]
    printed = iptrunc(*arguments, "--memory", 0.125, status=1)
    assert "ran out of its 0.12 GiB of heap" in printed and "Raise --memory" in printed
    assert list(results(tmp_path / "out").status) == ["done", "failed"]
    again = iptrunc(*arguments, env=NO_JAVA, status=2)
    assert "taken from the cache: 1" in again and "JAVA_HOME" in again


def test_a_run_in_which_every_cell_fails_is_still_reported(tmp_path):
    flow_table(200_000).to_pandas().to_csv(path := tmp_path / "flows.csv", index=False)
    arguments = ["study", path, "--test", path, "--label", "label", "--scheme", "original", *folders(tmp_path)]
    assert "No recommendation" in iptrunc(*arguments, "--memory", 0.03, status=1)
    assert "Failed: Your traffic" in (tmp_path / "out" / "report.html").read_text()


def test_a_cluster_that_loses_a_worker(study, tmp_path):
    arguments, expected = study
    dask = [sys.executable, "-m", "dask"]
    private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with running([*dask, "scheduler", "--port", "0", *private]) as scheduler:
        address = read_until(scheduler, "Scheduler at").split()[-1]
        worker = [
            *dask,
            "worker",
            address,
            "--nthreads",
            "1",
            "--no-nanny",
            "--local-directory",
            str(tmp_path),
            *private,
        ]
        with running(worker) as doomed, running(worker) as survivor:
            for process in (doomed, survivor):
                read_until(process, "Registered to")
            few = ["--scheme", "original", "--scheme", "truncate:8"]
            with running(command(*arguments, *few, *folders(tmp_path), "--scheduler", address)) as run:
                read_until(run, "Trainings: 8, 2 at a time")
                while not (orphans := doomed.children()):
                    assert run.poll() is None
                doomed.kill()
                assert "Traceback" not in run.stdout.read()
                assert run.wait() == 0
            assert_gone(orphans + survivor.children())
    assert results(tmp_path / "out").equals(expected[:2].astype(results(tmp_path / "out").dtypes))


def test_a_cluster_obeys_jobs_and_does_not_wait_for_ever(tmp_path, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(pools, "_SECONDS_WITHOUT_WORKERS", 0)
    private = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp", "silence_logs": 100}
    with LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **private) as cluster:
        resources = Resources(jobs=1, scheduler=cluster.scheduler_address)
        with pools.open_pool(resources, tmp_path, 2**28, most_jobs=5) as pool:
            assert pool.jobs == 1
            cluster.scale(0)
            cluster.sync(cluster._correct_state)
            with pytest.raises(WorkerError, match="no worker left"):
                pool.submit(abs, -1).result()
