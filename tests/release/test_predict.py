import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from harness.engine.learner import Learner
from harness.files import sha256
from harness.flows import sources
from harness.flows.table import ColumnKind
from harness.releases import pieces
from harness.releases.manifest import Attribute, open_release
from harness.releases.site import Site
from tests.support import FIXTURES, NO_JAVA, awkward_traffic, iptrunc, traffic


def predictions(release, folder, *files):
    printed = iptrunc("predict", release, *files, "--out", folder / "out")
    return pd.read_csv(folder / "out" / "predictions.csv"), printed


def test_any_format_without_labels_in_input_order(released, flows_csv, tmp_path):
    expected, printed = predictions(released, tmp_path, flows_csv)
    assert f"({(expected['class'] == traffic().attack).sum()} of 900 labelled rows)" in printed
    frame = traffic().drop(columns="attack").iloc[:, ::-1].rename(columns=str.upper).assign(extra=1)
    frame[:400].to_parquet(tmp_path / "b")
    frame[400:].to_json(tmp_path / "a", orient="records", lines=True)
    found, printed = predictions(released, tmp_path, tmp_path / "b", tmp_path / "a")
    assert found[["class", "confidence"]].equals(expected[["class", "confidence"]])
    assert found.iloc[399:401, :2].to_numpy().tolist() == [["b", 400], ["a", 1]]
    assert "Accuracy" not in printed


def test_a_long_file_comes_in_pieces(released, flows_csv, monkeypatch):
    monkeypatch.setattr(sources, "_BLOCK", 100)
    monkeypatch.setattr(pieces, "_CELLS_AT_ONCE", 1000)
    found = list(pieces.PieceReader(open_release(released), Site()).pieces([flows_csv]))
    sizes = [len(piece.labelled) for piece in found]
    assert max(sizes) < 300
    assert [piece.first_row for piece in found] == [1 + sum(sizes[:at]) for at in range(len(sizes))]
    assert np.concatenate([piece.columns["bytes"].data for piece in found]).tolist() == list(traffic()["bytes"])


def test_a_missing_column_is_named(released, tmp_path):
    traffic().drop(columns="duration").to_csv(tmp_path / "new.csv", index=False)
    assert "no column 'duration'" in iptrunc(
        "predict", released, tmp_path / "new.csv", "--out", tmp_path / "out", status=2
    )
    assert not (tmp_path / "out").exists()


def test_a_field_that_no_event_has_is_missing_and_named(released, tmp_path):
    traffic().drop(columns="duration").to_json(tmp_path / "new.json", orient="records", lines=True)
    assert "count as missing: duration\n" in iptrunc(
        "predict", released, tmp_path / "new.json", "--out", tmp_path / "a"
    )
    (tmp_path / "other.json").write_text('{"message": "started"}\n')
    assert "has no column" in iptrunc("predict", released, tmp_path / "other.json", "--out", tmp_path / "b", status=2)


def test_at_another_site_the_lost_class_and_the_unseen_values_are_named(released, tmp_path):
    frame = traffic(seed=1).replace({"src": {r"^10\.": "11."}}, regex=True)
    frame.loc[:89, "proto"], frame.loc[:8, "attack"] = "sctp", "new"
    frame.to_csv(tmp_path / "new.csv", index=False)
    found, printed = predictions(released, tmp_path, tmp_path / "new.csv")
    assert "never seen: src 100.0 %, dst 0.0 %, proto 10.0 %." in printed
    assert "Much less is found here than the release states of 'bot' (0 %" in printed
    is_right, stated = found["class"] == frame.attack, open_release(released).quality
    recall, precision = is_right[frame.attack == "scan"].mean(), is_right[found["class"] == "scan"].mean()
    shares = [100 * recall, 100 * precision, stated["recall:scan"], stated["precision:scan"]]
    rows = [line.split() for line in printed.splitlines()]
    assert ["scan", str((frame.attack == "scan").sum()), *(f"{share:.1f}" for share in shares)] in rows
    assert ["new", "9", "0.0"] in rows
    assert f"25.00 % macro recall, and {100 * (frame.attack == 'normal').mean():.2f} % accuracy" in printed


def test_other_names_and_copied_columns(released, flows_csv, tmp_path):
    expected, _ = predictions(released, tmp_path, flows_csv)
    frame = traffic().rename(columns={"src": "dst", "dst": "src", "bytes": "size"})
    frame.assign(bytes=0, row=[f"={number}" for number in frame.index], id="007").to_csv(
        tmp_path / "new.csv", index=False
    )
    names = ["--column", "src=dst", "--column", "dst=src", "--column", "SIZE=bytes", "--with", "row", "--with", "ID"]
    predictions(released, tmp_path, tmp_path / "new.csv", *names)
    found = pd.read_csv(tmp_path / "out" / "predictions.csv", dtype={"ID": str})
    assert found[["class", "confidence"]].equals(expected[["class", "confidence"]])
    assert found.iloc[5, 4:].to_dict() == {"row.1": "'=5", "ID": "007"}
    for wrong in (["--column", "sorce=x"], ["--column", "src=x"], ["--with", "x"]):
        assert "has no column" in iptrunc("predict", released, flows_csv, *wrong, "--out", tmp_path / "out", status=2)


@pytest.mark.parametrize(
    ("release", "flows"),
    [
        ("release-1", traffic(40, 5)),
        ("release-2", awkward_traffic(60, 5)),  # a rare value, an address column of one value, and joined ports
        ("release-3", traffic(60, 5)),  # ranges, an exempt host, and options of J48
    ],
    ids=["format 1", "format 2", "format 3"],
)
def test_stored_releases_open(tmp_path, release, flows):
    """They were made from generated traffic. Never make them again: every later version must open these very bytes."""
    flows.to_csv(tmp_path / "new.csv", index=False)
    found, _ = predictions(FIXTURES / release, tmp_path, tmp_path / "new.csv")
    assert found.equals(pd.read_csv(FIXTURES / f"{release}-predictions.csv"))


@pytest.mark.parametrize("release", ["release-2", "release-3"])
def test_stored_releases_that_keep_the_guarantee_pass_the_audit(release):
    assert iptrunc("audit", FIXTURES / release).startswith("PASSED")


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "j48.model").write_bytes(b"x"), "j48.model is missing or does not match"),
        (lambda folder: (folder / "rules.txt").unlink(), "rules.txt is missing"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "damaged"),
        (lambda folder: edit(folder / "manifest.json", "k-prefix:16", "k-prefix:17"), "damaged"),
        (lambda folder: edit(folder / "manifest.json", '"format": 3', '"format": 4'), "Upgrade iptrunc"),
        (lambda folder: (folder / "manifest.json").write_text(json.dumps({"name": "an app"})), "not a release"),
    ],
)
def test_refusals(released, flows_csv, tmp_path, damage, message):
    damage(folder := shutil.copytree(released, tmp_path / "r"))
    assert message in iptrunc("predict", folder, flows_csv, "--out", tmp_path / "out", status=2, env=NO_JAVA)


def save_naive_bayes(path, columns):
    from harness.engine.model import Model

    columns = {name: replace(column, data=np.zeros(4, column.data.dtype)) for name, column in columns.items()}
    Model.train(Learner.parse("NaiveBayes"), columns, np.arange(4)).save(path)


def test_the_serial_filter_refuses_other_classes(released, flows_csv, worker, tmp_path):
    folder = shutil.copytree(released, tmp_path / "r")
    manifest = open_release(folder)
    worker.call(save_naive_bayes, folder / "j48.model", manifest.header)
    replace(manifest, checksums=manifest.checksums | {"j48.model": sha256(folder / "j48.model")}).write(folder)
    # Without the filter the object would load, and fail the later comparison with the manifest instead.
    assert "holds more than one needs" in iptrunc("predict", folder, flows_csv, "--out", tmp_path / "out", status=2)


def test_a_release_of_format_1_gets_the_cells_that_it_was_trained_on(tmp_path):
    manifest = open_release(FIXTURES / "release-1")
    proto = Attribute("proto", ColumnKind.NOMINAL, ["d\\xc3\\xa9ni", "(empty)", "True"])
    manifest = replace(manifest, columns=[proto if column.name == "proto" else column for column in manifest.columns])
    frame = traffic(3).assign(duration=pd.to_timedelta([1, 2, 3], unit="s").as_unit("ms"), proto=proto.values)
    frame.to_parquet(tmp_path / "typed")
    rows = frame.assign(duration=1).to_csv(index=False, sep="\t")
    (tmp_path / "zeek").write_text(f"#fields\t{rows}")
    typed, zeek = pieces.PieceReader(manifest, Site()).pieces([tmp_path / "typed", tmp_path / "zeek"])
    assert list(typed.columns["duration"].data) == [1000, 2000, 3000]
    assert list(typed.columns["proto"].data) == list(zeek.columns["proto"].data) == [0, 1, 2]
