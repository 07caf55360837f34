import pytest

import harness
from harness.datasets.catalogue import find_recipe
from tests.support import iptrunc, read_logs, results, shared


@pytest.mark.parametrize(
    ("folder", "names", "label", "rows", "left_out"),
    [
        ("flows/zeek", "*", "label", 11_010, ["ts", "uid", "detailedlabel"]),
        ("samples/cidds-001", "internal*", "class", 10_117, ["Date first seen", "attackType", "attackID"]),
    ],
)
def test_real_logs_need_no_editing(tmp_path, folder, names, label, rows, left_out):
    files = sorted(shared(folder).glob(names))
    printed = iptrunc("study", *files, "--label", label, "--scheme", "truncate:16", "--folds", 2, "--out", tmp_path)
    assert list(results(tmp_path).tested) == [rows]
    assert all(f"Left out '{name}'" in printed for name in left_out)


@pytest.mark.parametrize("scheme", ["original", "truncate:8"])
def test_the_output_of_convert_gives_the_counts_of_reproduce(reproduced, official_layouts, tmp_path, scheme):
    iptrunc("convert", "unsw-nb15", "--scheme", scheme, "--train", "1~3", "--data", official_layouts, "--out", tmp_path)
    test, train = sorted(tmp_path.glob("*.arff"))
    ours = harness.study(train, "attack_cat", test=test, schemes="original", quiet=True).iloc[0]
    theirs = results(reproduced).set_index(["dataset", "train", "scheme"]).loc["unsw-nb15", "1~3", scheme]
    assert [ours.tested, ours.correct, ours.nodes] == [theirs.tested, theirs.correct, theirs.nodes]


def test_the_official_unsw_files_lose_only_their_times_and_second_label():
    names = list(find_recipe("unsw-nb15").layout({"class": "Label"}).kinds)
    summary = read_logs([shared("data/unsw-nb15")], "Label", columns=names).summary
    assert (summary.rows, list(summary.left_out)) == (50_335, ["Stime", "Ltime", "attack_cat"])
    assert "sttl" in summary.deciding


@pytest.mark.parametrize(
    ("folder", "pattern", "left_out"),
    [
        ("flows/zeek", None, ["ts", "uid", "tunnel_parents", "detailedlabel"]),
        ("flows/ctu13", "Background|Normal|Botnet", ["StartTime"]),
    ],
)
def test_real_logs_lose_no_ordinary_feature(folder, pattern, left_out):
    assert list(read_logs([shared(folder)], "label", label_pattern=pattern).summary.left_out) == left_out
