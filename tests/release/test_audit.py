import shutil
import textwrap

import pytest

from benchmarks.stock import run_stock
from tests.support import FIXTURES, NO_JAVA, iptrunc, shared, traffic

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
    assert printed.startswith("FAILED") and "Hosts named: 3." in printed
    assert "The host 192.0.2.0 is named in 'dst'." in printed
    assert "  web (12 rows) when dst = 192.0.2.0 and port > 22\n" in printed


def test_the_page_and_its_order(tmp_path):
    page = audit(tmp_path, TREE, "--scheme", "truncate:8", status=0)
    assert page.startswith("PASSED")
    assert page[page.index("Networks named") :] == textwrap.dedent(
        """\
        Networks named
          dst (3, the smallest first): 192.0.2.0/24, 198.51.100.0/24, 203.0.113.0/24

        Rules that tie a network or a host to a class other than 'ssh', the commonest
          In all: 1 for normal, 1 for web.
          normal (7 rows) when dst = 198.51.100.0/24
          web (12 rows) when dst = 192.0.2.0/24 and port > 22

        Columns whose values appear
          The classes: normal, ssh, web
          As thresholds, which are training values: port
        """
    )
    everything = audit(tmp_path, TREE, "--scheme", "truncate:8", "--all", status=0)
    assert "ssh (30 rows) when dst = 192.0.2.0/24 and port <= 22" in everything


def test_truncated_addresses_and_the_hosts_behind_them(tmp_path):
    assert "host 192.0.2.0 is named" in audit(tmp_path, TREE, "--scheme", "truncate:16", status=1)
    assert "192.0.2.0/28 in 'dst' is too small" in audit(tmp_path, TREE, "--scheme", "truncate:4", status=1)
    (tmp_path / "hosts").write_text("192.0.2.1\n192.0.2.2\n192.000.002.002\n198.51.100.9\n")
    printed = audit(tmp_path, TREE, "--scheme", "truncate:8", "--hosts", tmp_path / "hosts", status=1)
    assert "192.0.2.0/24 (2 listed)" in printed and "Objections: 1." in printed
    assert "198.51.100.0/24 in 'dst' holds only 1 of the listed hosts" in printed


def test_a_listed_host_as_the_threshold_of_any_column(tmp_path):
    (tmp_path / "hosts").write_text("10.0.0.1")
    tree = "x <= 167772161: a (2.0)\nx > 167772161: b (2.0)"
    assert "host 10.0.0.1 is named" in audit(tmp_path, tree, "--hosts", tmp_path / "hosts", status=1)


@pytest.mark.parametrize(
    "text",
    [
        "src_ip <= 167772161: a (2.0)\nsrc_ip > 167772161: b (2.0)",
        "client <= 1.67772161E8: a (2.0)\nclient > 1.67772161E8: b (2.0)",
        "flow = 10.0.0.1-80: a (2.0)\nflow = none: b (2.0)",
        "x <= 1: bot of 10.0.0.1 (2.0)\nx > 1: b (2.0)",
        "Relation: capture-10.0.0.1\n\nJ48 pruned tree\n------------------\n: a (4.0)\n\nNumber of Leaves  : 1",
    ],
)
def test_hosts_in_other_places(tmp_path, text):
    assert "The host 10.0.0.1 is named" in audit(tmp_path, text, status=1)


def test_wekas_whole_output(tmp_path):
    traffic(hosts=6).to_csv(flows_csv := tmp_path / "flows.csv", index=False)
    output = run_stock("weka.classifiers.trees.J48", "-t", flows_csv)
    assert "Hosts named: 24." in audit(tmp_path, output, status=1)


def test_what_is_no_tree(tmp_path):
    assert "no whole J48 tree" in audit(tmp_path, "Dear all,\nplease find attached", status=2)


def test_a_release_passes_until_a_file_is_put_beside_it(released, tmp_path):
    (tmp_path / "hosts").write_text("\n".join([*traffic().src, *traffic().dst]))
    folder = shutil.copytree(released, tmp_path / "r")
    assert iptrunc("audit", folder, "--hosts", tmp_path / "hosts", env=NO_JAVA).startswith("PASSED")
    (folder / "notes.txt").write_text("anything at all")
    assert "'notes.txt' is no part of a release" in iptrunc("audit", folder, status=1)


def test_what_was_stored_in_format_1_is_held_to_the_guarantee():
    assert "10.3.7.16/28 in 'src' is too small" in iptrunc("audit", FIXTURES / "release-1", status=1)
    assert "10.3.7.0/24 is named in run.json" in iptrunc("audit", FIXTURES / "results-1", status=1)


@pytest.mark.full_size
def test_the_original_tree_of_darpa98(tmp_path):
    iptrunc("convert", "darpa98", "--scheme", "original", "--data", shared("data"), "--out", tmp_path)
    output = run_stock("weka.classifiers.trees.J48", "-t", next(tmp_path.glob("*train.arff")), "-no-cv", "-v")
    assert "The host 172.16.112.20 is named" in audit(tmp_path, output, "--all", status=1)
