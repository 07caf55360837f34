"""A release that cannot be opened, or that answers otherwise than its tree, is not written."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from harness.engine.learner import Learner
from harness.errors import WorkerError
from harness.execution.resources import Resources
from harness.files import sha256
from harness.flows.table import Column
from harness.releases.gate import check_release
from harness.releases.manifest import open_release
from harness.releases.site import Site
from tests.support import iptrunc, traffic


def test_a_model_that_does_not_open(released, flows_csv, tmp_path):
    folder = shutil.copytree(released, tmp_path / "r")
    manifest = open_release(folder)
    (folder / "j48.model").write_bytes(b"no model")
    replace(manifest, checksums=manifest.checksums | {"j48.model": sha256(folder / "j48.model")}).write(folder)
    with pytest.raises(WorkerError, match="`predict` could not use it"):
        check_release(folder, [flows_csv], Site(), (), np.zeros(900), Resources(), tmp_path)


def test_other_answers_than_the_trained_tree_gave(released, flows_csv, tmp_path):
    with pytest.raises(WorkerError, match="does not give the answers"):
        check_release(released, [flows_csv], Site(), (), np.zeros(900), Resources(), tmp_path)


@pytest.mark.parametrize("value", ["x" * 300, "Number of Leaves"], ids=["long", "like the summary"])
def test_awkward_values_pass_the_gate(tmp_path, value):
    frame = traffic()
    frame.assign(proto=np.where(frame.attack == "bot", value, "tcp")).to_csv(tmp_path / "flows.csv", index=False)
    printed = iptrunc("release", tmp_path / "flows.csv", "--label", "attack", "--folds", 2, "--out", tmp_path / "r")
    assert "gives the trained tree's answers" in printed
    assert f"proto = {value}" in (tmp_path / "r" / "tree.txt").read_text().replace("'", "")


def depth_after_saving_and_loading(path):
    from harness.engine.model import Model

    # The class changes every 30 rows, so each split cuts off one block, and the tree is a chain.
    rows = np.arange(30 * 700)
    columns = {"x": Column(rows.astype(float)), "class": Column(rows // 30 % 2, ("a", "b"))}
    Model.train(Learner(options=("-U", "-J")), columns, rows).save(path)
    return Model.load(path, columns).measures["depth"]


def test_a_deep_tree_opens(worker, tmp_path):
    assert worker.call(depth_after_saving_and_loading, tmp_path / "j48.model") >= 600
