"""A release that cannot be opened, or that answers otherwise than its tree, is not written."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from harness.errors import WorkerError
from harness.experiment.resources import Resources
from harness.files import sha256
from harness.release.gate import check_release
from harness.release.manifest import open_release
from tests.support import iptrunc, traffic


def test_a_model_that_does_not_open(released, flows_csv, tmp_path):
    folder = shutil.copytree(released, tmp_path / "r")
    manifest = open_release(folder)
    (folder / "j48.model").write_bytes(b"no model")
    replace(manifest, checksums=manifest.checksums | {"j48.model": sha256(folder / "j48.model")}).write(folder)
    with pytest.raises(WorkerError, match="`predict` could not use it"):
        check_release(folder, [flows_csv], (), np.zeros(900), Resources(), tmp_path)


def test_other_answers_than_the_trained_tree_gave(released, flows_csv, tmp_path):
    with pytest.raises(WorkerError, match="does not give the answers"):
        check_release(released, [flows_csv], (), np.zeros(900), Resources(), tmp_path)


def deep_tree(depth=600):
    """Each of the columns singles out three rows, so the tree is a chain."""
    marks = np.repeat(np.eye(depth, dtype=bool), 3, axis=0)
    marks = np.vstack([marks, np.zeros((4 * depth, depth), bool)])
    frame = pd.DataFrame(np.where(marks, "y", "n")).add_prefix("f")
    hosts = [f"10.0.0.{number % 100}" for number in frame.index]
    return frame.assign(src=hosts, attack=np.where(marks.any(axis=1), "scan", "normal"))


@pytest.mark.parametrize(
    "make",
    [
        lambda: traffic().replace({"tcp": "x" * 300}),
        lambda: traffic().assign(proto=np.where(traffic().attack == "bot", "Number of Leaves", "tcp")),
        deep_tree,
    ],
    ids=["a long value", "a value like the summary", "a deep tree"],
)
def test_awkward_trees_pass_the_gate(tmp_path, make):
    make().to_csv(tmp_path / "flows.csv", index=False)
    printed = iptrunc("release", tmp_path / "flows.csv", "--label", "attack", "--folds", 2, "--out", tmp_path / "r")
    assert "gives the trained tree's answers" in printed
    assert make is not deep_tree or open_release(tmp_path / "r").quality["depth"] == 600
