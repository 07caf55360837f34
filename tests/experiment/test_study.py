import gzip
import re
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import harness
from tests.support import all_text, iptrunc, results, traffic


@pytest.fixture(scope="module")
def studied(flows_csv, tmp_path_factory):
    out = tmp_path_factory.mktemp("studied")
    return out, iptrunc("study", flows_csv, "--label", "attack", "--out", out)


def test_the_default_study(studied):
    out, printed = studied
    table, frame = results(out).set_index("scheme"), traffic()
    assert list(table.index) == [
        "original",
        "truncate:8",
        "truncate:16",
        "truncate:24",
        "k-prefix:16",
        "k-range:16",
        "scope",
        "drop",
    ]
    assert (
        table.lone_hosts["original"] == table.train_addresses["original"] == frame.src.nunique() + frame.dst.nunique()
    )
    assert table.smallest_group["truncate:8"] == frame.dst[frame.dst.str.contains(":")].nunique()
    assert table.smallest_group["k-prefix:16"] >= 16
    assert list(table.named_addresses[["truncate:8", "drop"]]) == [4, 0]
    assert table.majority_accuracy["drop"] == pytest.approx(100 * (frame.attack == "normal").mean())
    assert printed.index("Address columns: src, dst") < printed.index("Trainings")
    assert "\nUse k-range:16: " in printed
    assert list(table.disclosed[["truncate:8", "k-range:16", "scope", "drop"]]) == [6, 1, 0, 0]
    assert list(table.recommendation[["original", "truncate:8", "k-range:16"]]) == [
        "neither",
        "qualifying",
        "recommended",
    ]
    assert table.why["truncate:8"] == "it discloses more than k-range:16"
    assert "\x1b" not in printed


def test_measures_by_class_follow_from_the_confusion_matrix(studied):
    out, _ = studied
    row, counts = results(out).iloc[-1], pd.read_csv(out / "confusion.csv").query("scheme == 'drop'")
    right = counts[counts.actual == counts.predicted].set_index("actual").rows
    recall = (100 * right / counts.groupby("actual").rows.sum()).fillna(0)
    assert [row[f"recall:{name}"] for name in recall.index] == pytest.approx(list(recall))
    assert row.macro_recall == pytest.approx(recall.mean())
    assert row["precision:normal"] == pytest.approx(
        100 * right["normal"] / counts.groupby("predicted").rows.sum()["normal"]
    )


@settings(max_examples=4)
@given(
    st.lists(
        st.ip_addresses().filter(lambda host: int(host) % 2**32 > 2**24 and int(host) % 2),
        min_size=6,
        max_size=12,
        unique=True,
    )
)
def test_no_host_appears_in_any_output(tmp_path, capsys, hosts):
    rows = [host for host in hosts for _ in range(20)]
    frame = pd.DataFrame({"peer": map(str, rows), f"to {hosts[0]}": [f"{host} seen" for host in rows]})
    frame["class"] = [f"bot {hosts[0]}" if hosts.index(host) % 2 else f"bot {hosts[1]}" for host in rows]
    frame.loc[:19, "peer"] = "00:15:17:2c:e5:2d"
    frame.to_csv(path := tmp_path / f"{hosts[2]}.csv", index=False)
    (tmp_path / "exempt").write_text(str(hosts[3]))
    schemes = ["original", "truncate:1", "cryptopan", "k-prefix:2", "k-range:2", "scope"]
    harness.study(
        path, "class", schemes=schemes, keep=frame.columns[1], folds=2, exempt=tmp_path / "exempt", out=tmp_path / "out"
    )
    text = all_text(tmp_path / "out") + capsys.readouterr().out
    assert "peer = host#1" in text
    assert not [host for host in [*hosts, "00:15:17:2c:e5:2d"] if str(host) in text]


def test_addresses_are_shown_on_request_and_the_key_never(tmp_path):
    traffic(hosts=6).to_csv(flows_csv := tmp_path / "flows.csv", index=False)
    (tmp_path / "key").write_text(key := "a secret of exactly 32 letters!!")
    arguments = ["study", flows_csv, "--label", "attack", "--folds", 2, "--scheme", "original", "--scheme", "cryptopan"]
    iptrunc(*arguments, "--key-file", tmp_path / "key", "--out", tmp_path / "out", "--show-addresses")
    trees = [gzip.decompress(path.read_bytes()).decode() for path in sorted(tmp_path.glob("out/trees/*"))]
    assert ["src = 10.3.7." in tree for tree in trees] == [False, True]
    assert len({re.sub(r"= \S+", "", tree) for tree in trees}) == 1
    text = all_text(tmp_path / "out")
    assert key not in text and key.encode().hex() not in text
    assert "neither prunes the tree nor groups" in text


def test_splits_follow_the_files_in_the_order_given(tmp_path):
    paths = [tmp_path / name for name in "cab"]
    for path, rows in zip(paths, (100, 200, 300), strict=True):
        traffic(rows, rows).to_csv(path, index=False)
    options = ["--label", "attack", "--scheme", "drop", "--out", tmp_path / "out"]
    iptrunc("study", *paths, "--by-file", *options)
    assert results(tmp_path / "out")[["train", "test", "tested"]].to_numpy().tolist() == [
        ["1", "2~3", 500],
        ["1~2", "3", 300],
    ]
    iptrunc("study", paths[0], "--test", *paths[1:], *options)
    assert list(results(tmp_path / "out").tested) == [500]


def test_columns_that_leave_weka_nothing_to_work_with():
    frame = traffic()
    frame["late"] = [None] * 600 + ["x", "y"] * 150
    table = harness.study(frame[:600], "attack", test=frame[600:], schemes="original", quiet=True)
    assert list(table.status) == ["done"]
    table = harness.study(frame[["src", "attack"]], "attack", schemes="drop", folds=2, quiet=True)
    assert (table.nodes[0], table.accuracy[0]) == (1, table.majority_accuracy[0])


def test_options_that_weka_refuses(flows_csv):
    with pytest.raises(harness.InputError, match="Weka refuses it"):
        harness.study(flows_csv, "attack", schemes="drop", classifiers="J48 -nonsense", quiet=True)


def test_the_function_twice_in_a_script_without_a_main_guard(flows_csv, tmp_path):
    (tmp_path / "script.py").write_text(
        f"import harness, pandas\npath = {str(flows_csv)!r}\n"
        "one, two = (harness.study(data, 'attack', schemes='drop', folds=4, quiet=True)"
        " for data in (path, pandas.read_csv(path)))\n"
        "print(one.equals(two), one.tested[0])"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True 900\n", "")
