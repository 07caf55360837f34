"""A bug of ours keeps its traceback, and is never blamed on the user's Java or disk."""

import pytest

from harness.commands import study
from harness.errors import WorkerBugError
from harness.experiment import runner
from tests.support import BUG, iptrunc


def buggy(*_):
    return {}["10.0.4.7"]


@pytest.mark.parametrize(("module", "function"), [(study, "record"), (runner, "run_training")], ids=["here", "worker"])
def test_a_bug(flows_csv, tmp_path, monkeypatch, module, function):
    monkeypatch.setattr(module, function, buggy)
    options = ["--scheme", "drop", "--folds", 2, "--cache", tmp_path / "cache", "--out", tmp_path / "out"]
    printed = iptrunc("study", flows_csv, "--label", "attack", *options, status=BUG)
    assert "Traceback" in printed and "in buggy" in printed and "KeyError: '[address]'" in printed
    assert "this is a bug in iptrunc" in printed and "Please report it" in printed
    assert "Check the" not in printed and "10.0.4.7" not in printed


def test_a_failure_of_weka_is_a_failed_cell_with_its_cause(flows_csv, tmp_path):
    options = ["--scheme", "drop", "--folds", 2, "--classifier", "LinearRegression", "--out", tmp_path]
    printed = iptrunc("study", flows_csv, "--label", "attack", *options, status=1)
    assert "Weka failed" in printed and "Cannot handle multi-valued nominal class" in printed


class Unimportable:
    def __reduce__(self):
        return __import__, ("no_such_module",)


def test_a_request_that_the_worker_cannot_import(worker):
    with pytest.raises(WorkerBugError, match="No module named 'no_such_module'"):
        worker.call(print, Unimportable())
