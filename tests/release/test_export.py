"""The exported SQL, run in DuckDB, against Weka's answers."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import harness
from harness.flows.text import MISSING_WORDS
from tests.support import FIXTURES, awkward_traffic, iptrunc, traffic

NASTY = "x\"; DROP TABLE flows; --'"


def flows(seed, rows=2500):
    frame, random = traffic(rows, seed), np.random.RandomState(seed + 9)
    frame["duration"] = random.randint(1, 60, rows) / 7  # more digits than Weka prints
    frame["local"] = random.rand(rows) < 0.5
    frame[NASTY] = random.choice([NASTY, "tcp", "a\\b", "é%"], rows)
    site = random.randint(3, size=rows)
    frame.loc[::3, "dst"] = [f"2001:db8:{each}::{random.randint(1, 99):x}" for each in site[::3]]
    frame.loc[::11, "src"] = [f"198.18.0.{random.randint(99)}" for _ in frame.index[::11]]
    frame.loc[1::13, ["src", "attack"]] = "10.1.5.9", "it's listed"
    frame.loc[2::13, ["src", "attack"]] = "gateway", "local"
    frame.loc[frame.dst.str.startswith("2001:db8:1:") | frame.src.str.startswith("198."), "attack"] = "tunnel"
    frame.loc[(frame.duration > 6) & frame.local & (frame[NASTY] == NASTY), "attack"] = NASTY
    return frame


def in_duckdb(expression, path, **options):
    with duckdb.connect() as connection:
        connection.read_csv(str(path), **options).create("flows")
        return connection.sql(f"SELECT {expression} FROM flows ORDER BY rowid").df().iloc[:, 0].to_numpy()


def compare(release, path, *options, **reading):
    """Returns, for the rows without missing or unknown values, whether SQL gives Weka's class."""
    wekas = harness.predict(release, path, out=path.parent / "p", arff=True, quiet=True, home=options[1:])["class"]
    rows = (path.parent / "p" / "rows.arff").read_text().partition("@data\n")[2].splitlines()
    is_known = np.array(["?" not in row.rpartition(",")[0] for row in rows])
    ours = in_duckdb(iptrunc("export", release, "--to", "sql", *options), path, **reading)
    assert pd.notna(ours).all()
    return (ours == wekas.to_numpy())[is_known]


@pytest.mark.parametrize("scheme", ["k-range:16", "k-prefix:16", "truncate:8", "truncate:24", "scope", "drop"])
@pytest.mark.parametrize("classifier", ["J48", "J48 -B -U"])
def test_it_gives_wekas_class(tmp_path, scheme, classifier):
    (tmp_path / "exempt").write_text("10.1.5.9")
    options = {"scheme": scheme, "classifier": classifier, "exempt": tmp_path / "exempt", "quiet": True}
    harness.release(flows(0), "attack", out=tmp_path / "r", test=flows(1), keep=NASTY, **options)
    new = flows(2)
    new.loc[::17, "src"] = np.resize(["203.0.113.9", "010.003.007.001", "::FFFF:10.3.7.1", "167970561", "ff02::1"], 148)
    new.loc[::19, "dst"] = np.resize(["2001:DB8:1:0:0:0:0:5", "[2001:db8:1::]", "::1", "fe80::1%eth0", None], 132)
    new.loc[::23, "duration"] += 1e-9
    new.loc[::29, NASTY] = np.resize([" TCP", "unseen"], 87)
    new.loc[::31, "bytes"] = None
    new.to_csv(tmp_path / "new.csv", index=False)
    for reading in ({}, {"all_varchar": True}):
        same = compare(tmp_path / "r", tmp_path / "new.csv", **reading)
        assert len(same) > 2000 and same.all()


def test_joined_ports_rare_values_times_and_another_site(tmp_path):
    def log(seed):
        frame = awkward_traffic(1500, seed).assign(seen=pd.date_range("2024-01-01", periods=1500, freq="min"))
        frame.loc[1400:, "attack"] = "late"
        return frame

    harness.release(log(0), "attack", out=tmp_path / "r", scheme="scope", home="10.3.0.0/16", keep="seen", folds=2)
    log(1).replace({"src": {r"^10\.3\.": "10.77."}}, regex=True).to_csv(path := tmp_path / "new.csv", index=False)
    assert compare(tmp_path / "r", path, "--home", "10.77.0.0/16").all()
    expected = in_duckdb(iptrunc("export", tmp_path / "r", "--home", "10.77.0.0/16"), path)
    pd.read_csv(path).rename(columns={"src": "from"}).to_csv(path, index=False)
    renamed = iptrunc("export", tmp_path / "r", "--home", "10.77.0.0/16", "--column", "src=from")
    assert list(in_duckdb(renamed, path)) == list(expected) and {"bot", "scan", "tunnel", "late"} < set(expected)


@pytest.mark.parametrize("fixture", ["release-1", "release-3"])
def test_stored_releases(tmp_path, fixture):
    traffic(500, 5).to_csv(tmp_path / "new.csv", index=False)
    assert compare(FIXTURES / fixture, tmp_path / "new.csv").all()


@pytest.mark.parametrize(("column", "scheme"), [("src", "k-range:16"), ("bytes", "drop")])
def test_every_word_for_a_missing_cell_is_as_an_empty_cell(tmp_path, column, scheme):
    frame = traffic(1500)[["src", "bytes"]]
    is_low = frame.src.str.startswith("10.0.") if column == "src" else frame.bytes < 500
    is_high = frame.src.str.startswith("10.3.") if column == "src" else frame.bytes > 2500
    frame["attack"] = np.select([is_low, is_high], ["low", "high"], "busy")
    harness.release(frame, "attack", out=tmp_path / "r", scheme=scheme, folds=2, quiet=True)
    new = frame[: len(MISSING_WORDS)].assign(**{column: [word.upper() for word in MISSING_WORDS]})
    new.to_csv(tmp_path / "new.csv", index=False)
    assert set(in_duckdb(iptrunc("export", tmp_path / "r"), tmp_path / "new.csv", all_varchar=True)) == {"busy"}


def test_a_deep_tree_and_the_busiest_branch(tmp_path):
    position = np.tile(np.arange(700), 30)
    frame = pd.DataFrame({"src": "10.0.0.1", "bytes": position, "attack": np.where(position % 2, "a", "b")})
    frame = pd.concat([frame, frame[:1].assign(bytes=-5, attack="busy").iloc[[0] * 30_000]]).sample(
        frac=1, random_state=0
    )
    harness.release(frame, "attack", out=tmp_path / "r", scheme="drop", classifier="J48 -U -J", test=frame, quiet=True)
    pd.DataFrame({"src": "10.0.0.1", "bytes": [3, 698, None]}).to_csv(tmp_path / "new.csv", index=False)
    iptrunc("export", tmp_path / "r", "--out", tmp_path / "tree.sql")
    assert list(in_duckdb((tmp_path / "tree.sql").read_text(), tmp_path / "new.csv")) == ["a", "b", "busy"]
    assert "not written by iptrunc" in iptrunc("export", tmp_path / "r", "--out", tmp_path / "new.csv", status=2)
