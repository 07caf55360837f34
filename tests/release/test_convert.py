"""`convert` on the user's own logs."""

import pandas as pd
import pytest

from benchmarks.stock import run_stock, stock_counts
from tests.support import NO_JAVA, awkward_traffic, iptrunc, renaming, results, traffic


def convert(folder, frame, *options, status=0):
    frame.to_csv(folder / "flows.csv", index=False)
    return iptrunc("convert", "flows.csv", *options, cwd=folder, env=NO_JAVA, status=status)


def test_without_a_label_in_each_format(tmp_path):
    frame = awkward_traffic().drop(columns="attack").assign(note="=1+1")
    frame["name"] = renaming(frame.src.str.partition(":")[0])
    for file_format in ("csv", "parquet"):
        printed = convert(tmp_path, frame, "--scheme", "truncate:8", "--to", file_format, "--keep", "note")
    assert "Left out 'name'" in printed and "meet the guarantee: each value" in printed and "Classes" not in printed
    assert "ports, sizes and times" in printed
    table = pd.read_parquet(tmp_path / "converted" / "traffic_truncate-8.parquet")
    assert list(table) == ["src", "src_port", "dst", "proto", "duration", "bytes", "router", "agent", "note"]
    assert list(table.src) == list(frame.src.str.replace(r"\d+:\d+", "0", regex=True))
    assert set(table.agent) == {"curl", "firefox", "(rare)"} and set(table.router) == {"any-other"}
    assert table.duration.equals(frame.duration) and table.bytes.equals(frame.bytes)
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "converted" / "traffic_truncate-8.csv"), table.assign(note="'=1+1")
    )


def test_ranges_are_numbers_for_weka_and_addresses_for_people(tmp_path):
    convert(tmp_path, traffic(), "--label", "attack", "--scheme", "k-range:16", "--to", "csv")
    assert "10.0.255.255" in set(pd.read_csv(tmp_path / "converted" / "traffic_k-range-16.csv").src)
    convert(tmp_path, traffic(), "--label", "attack", "--scheme", "k-range:16")
    iptrunc("study", "flows.csv", "--test", "flows.csv", "--label", "attack", "--scheme", "k-range:16", cwd=tmp_path)
    arff = tmp_path / "converted" / "traffic_k-range-16.arff"
    theirs = stock_counts(run_stock("weka.classifiers.trees.J48", "-t", arff, "-T", arff))
    assert theirs == results(tmp_path / "reports" / "study").iloc[0][list(theirs)].to_dict()


@pytest.mark.parametrize("scheme", ["original", "cryptopan", "truncate:4", "k-range:2"])
def test_it_says_when_the_guarantee_is_not_met(tmp_path, scheme):
    assert "do NOT meet the guarantee" in convert(tmp_path, traffic(hosts=9), "--scheme", scheme)
    assert next((tmp_path / "converted").glob("*.arff")).stat().st_mode & 0o077 == 0


def test_a_host_in_a_class_is_refused(tmp_path):
    frame = traffic().replace({"bot": "bot at 10.3.7.1"})
    assert "Nothing was written" in convert(tmp_path, frame, "--label", "attack", "--scheme", "scope", status=2)
    assert not (tmp_path / "converted").exists()
