import pytest

import harness
from tests.support import iptrunc, results, shared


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
