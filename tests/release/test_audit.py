import shutil
import textwrap

import pytest

from benchmarks.stock import run_stock
from tests.support import NO_JAVA, iptrunc, shared, traffic

TREE = """\
dst = 192.0.2.0
|   port <= 22: ssh (30.0/1.0)
|   port > 22: web (12.0)
dst = 198.51.100.0: normal (7.0)
dst = 203.0.113.0: normal (0.0)
"""


def audit(tmp_path, text, *options, status):
    (tmp_path / "tree").write_bytes(text.encode() if isinstance(text, str) else text)
    return iptrunc("audit", tmp_path / "tree", *options, status=status, env=NO_JAVA)


@pytest.mark.parametrize(
    "text",
    [TREE, textwrap.indent(TREE, "> "), TREE.replace("   ", " ").replace("\n", " \r\n").encode("utf-16")],
    ids=range(3),
)
def test_bare_addresses_are_hosts(tmp_path, text):
    printed = audit(tmp_path, text, status=1)
    assert (
        "dst = 192.0.2.0: HOST SINGLED OUT\n    ssh (30 rows) when port <= 22\n    web (12 rows) when port > 22"
        in printed
    )
    assert "Hosts singled out: 3" in printed


def test_truncated_addresses_and_the_hosts_behind_them(tmp_path):
    assert "dst = 192.0.2.0/24: prefix" in audit(tmp_path, TREE, "--scheme", "truncate:8", status=0)
    assert "192.0.2.0: HOST" in audit(tmp_path, TREE, "--scheme", "truncate:16", status=1)
    (tmp_path / "hosts").write_text("192.0.2.1\n192.0.2.2\n192.000.002.002\n198.51.100.9\n")
    printed = audit(tmp_path, TREE, "--scheme", "truncate:8", "--hosts", tmp_path / "hosts", status=1)
    assert "192.0.2.0/24: prefix; listed hosts behind it: 2" in printed
    assert "198.51.100.0/24: HOST SINGLED OUT; listed hosts behind it: 1" in printed


@pytest.mark.parametrize(
    "text",
    [
        "src_ip <= 167772161: a (2.0)\nsrc_ip > 167772161: b (2.0)",
        "flow = 10.0.0.1-80: a (2.0)\nflow = none: b (2.0)",
        "x <= 1: bot of 10.0.0.1 (2.0)\nx > 1: b (2.0)",
        "Relation: capture-10.0.0.1\n\nJ48 pruned tree\n------------------\n: a (4.0)\n\nNumber of Leaves  : 1",
    ],
)
def test_hosts_in_other_places(tmp_path, text):
    assert "= 10.0.0.1: HOST SINGLED OUT" in audit(tmp_path, text, status=1)


def test_wekas_whole_output(tmp_path):
    traffic(hosts=6).to_csv(flows_csv := tmp_path / "flows.csv", index=False)
    output = run_stock("weka.classifiers.trees.J48", "-t", flows_csv)
    assert "Hosts singled out: 24." in audit(tmp_path, output, status=1)


def test_what_is_no_tree(tmp_path):
    assert "no whole J48 tree" in audit(tmp_path, "Dear all,\nplease find attached", status=2)


def test_a_release_passes_until_a_host_is_put_beside_it(released, tmp_path):
    (tmp_path / "hosts").write_text("\n".join([*traffic().src, *traffic().dst]))
    folder = shutil.copytree(released, tmp_path / "r")
    assert "No host is singled out" in iptrunc("audit", folder, "--hosts", tmp_path / "hosts", env=NO_JAVA)
    (folder / "notes.txt").write_text("trained on 10.0.4.7")
    assert "10.0.4.7: HOST" in iptrunc("audit", folder, status=1)


def test_the_original_tree_of_darpa98(tmp_path):
    iptrunc("convert", "darpa98", "--scheme", "original", "--data", shared("data"), "--out", tmp_path)
    output = run_stock("weka.classifiers.trees.J48", "-t", next(tmp_path.glob("*train.arff")), "-no-cv", "-v")
    assert "172.16.112.20: HOST SINGLED OUT" in audit(tmp_path, output, status=1)
