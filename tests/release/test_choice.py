"""What `release` chooses, how it evaluates, and its ranges and roles."""

import json
import re
from ipaddress import ip_address

import numpy as np
import pandas as pd
import pytest

import harness
from benchmarks.stock import run_stock
from harness.flows.folders import log_files
from tests.support import NO_JAVA, all_text, iptrunc, results, shared, traffic


def release(folder, frame, *options, status=0):
    frame.to_csv(folder / "flows.csv", index=False)
    arguments = [folder / "flows.csv", "--label", "attack", "--out", folder / "r", "--force", *options]
    return iptrunc("release", *arguments, status=status)


def manifest(folder):
    return json.loads((folder / "r" / "manifest.json").read_text())


def classes(folder, frame, *options):
    frame.to_csv(folder / "new.csv", index=False)
    iptrunc("predict", folder / "r", folder / "new.csv", "--out", folder / "p", *options)
    return list(pd.read_csv(folder / "p" / "predictions.csv")["class"])


def test_it_chooses_as_the_study_does_and_names_only_the_boundary_that_it_uses(tmp_path):
    assert "Chose k-range:16: " in release(tmp_path, traffic(), "--folds", 2)
    assert manifest(tmp_path)["prefixes"] == {"src": ["10.2.255.255"], "dst": []}
    assert "src > 10.2.255.255" in (tmp_path / "r" / "rules.txt").read_text()
    assert set(re.findall(r"\b10\.\d+\.\d+\.\d+", all_text(tmp_path / "r"))) == {"10.2.255.255"}
    newcomers = traffic(2).assign(src=["10.2.255.254", "10.3.0.1"], port=80, bytes=100)
    assert classes(tmp_path, newcomers) == ["normal", "bot"]

    (tmp_path / "hosts").write_text("\n".join(f"10.3.7.{host}" for host in range(5)))
    page = iptrunc("audit", tmp_path / "r", "--hosts", tmp_path / "hosts", status=1, env=NO_JAVA)
    assert "The range from 10.3.0.0 in 'src' holds only 5 of the listed hosts." in page
    assert "ends inside a /15" in iptrunc("audit", tmp_path / "r", "--min-addresses", 2**17, status=1)
    iptrunc("audit", tmp_path / "r" / "tree.txt", status=1)
    assert "up to 10.2.255.255" in iptrunc("audit", tmp_path / "r" / "tree.txt", "--scheme", "k-range:16")

    first = (tmp_path / "r" / "tree.txt").read_text()
    assert "taken from the cache" in release(tmp_path, traffic(), "--folds", 2)
    assert (tmp_path / "r" / "tree.txt").read_text() == first


@pytest.mark.parametrize("options", ["J48", "J48 -B -U"])
def test_ranges_of_ipv6_exempt_hosts_and_other_cells(tmp_path, options):
    def flows(seed):
        frame, random = traffic(1500, seed), np.random.RandomState(seed + 9)
        site = random.randint(4, size=len(frame))
        frame["dst"] = [f"2001:db8:{each}::{random.randint(1, 99):x}" for each in site]
        frame.loc[site == 2, "attack"] = "tunnel"
        frame.loc[::10, ["src", "attack"]] = "10.1.5.9", "listed"
        frame.loc[1::10, ["src", "attack"]] = "gateway", "local"
        return frame

    (tmp_path / "exempt").write_text("10.1.5.9")
    arguments = ["--scheme", "k-range:16", "--folds", 2, "--exempt", tmp_path / "exempt", "--classifier", options]
    release(tmp_path, flows(0), *arguments)
    rules = (tmp_path / "r" / "rules.txt").read_text()
    assert all(
        f" <= {end}" in rules for end in ("2001:db8:1:ffff:ffff:ffff:ffff:ffff", "exempt:10.1.5.9", "not-an-address")
    )
    ours = classes(tmp_path, new := flows(1), "--arff")
    assert (new.attack == ours).mean() > 0.95
    printed = run_stock(
        "weka.classifiers.trees.J48", "-l", tmp_path / "r/j48.model", "-T", tmp_path / "p/rows.arff", "-p", 0
    )
    assert re.findall(r"(?m)^ +\d+ +\d:\w+ +\d:(\w+)", printed) == ours


def campus(network, seed=0):
    """Scans come from outside, and nothing else tells them from the other flows."""
    frame = traffic(seed=seed).assign(attack="normal")
    frame["src"] = [str(ip_address(network) + int(ip_address(host)) % 256) for host in frame.src]
    frame.loc[::4, "src"] = [f"{3 + 200 * (row % 2)}.0.0.{row % 99}" for row in range(225)]
    frame.loc[::4, "attack"] = "scan"
    return frame


def test_a_portable_release_moves_to_another_site(tmp_path):
    printed = release(tmp_path, campus("147.32.84.0"), "--portable", "--home", "147.32.0.0/16", "--folds", 2)
    assert "Chose scope" in printed and "k-range" not in printed and "It names no network" in printed
    assert "147.32" not in all_text(tmp_path / "r") + printed
    elsewhere = campus("130.1.2.0", seed=1)
    assert classes(tmp_path, elsewhere, "--home", "130.1.0.0/16") == list(elsewhere.attack)
    elsewhere_too = ["predict", tmp_path / "r", tmp_path / "new.csv", "--out", tmp_path / "p", "--home", "10.0.0.0/8"]
    assert "No host of these flows is at home" in iptrunc(*elsewhere_too)
    assert "with --home" in iptrunc("predict", tmp_path / "r", tmp_path / "new.csv", "--out", tmp_path / "p", status=2)


@pytest.mark.parametrize("scheme", [[], ["--scheme", "drop"]])
def test_a_tree_that_detects_nothing_is_refused(tmp_path, scheme):
    frame = traffic().assign(attack=np.random.RandomState(9).choice(["normal", "bot"], 900))
    assert "Nothing was released, because no detector" in release(tmp_path, frame, "--folds", 2, *scheme, status=2)
    assert not (tmp_path / "r").exists()


def test_test_files_give_the_quality_and_are_not_learnt_from(tmp_path):
    traffic(400, 1).to_csv(tmp_path / "later.csv", index=False)
    release(tmp_path, traffic(), "--test", tmp_path / "later.csv", "--scheme", "k-range:16", "-M", 50)
    quality = manifest(tmp_path)["quality"]
    assert manifest(tmp_path)["options"] == ["-M", "50"]
    assert (quality["tested"], quality["correct"]) == (
        400,
        sum(traffic(400, 1).attack == classes(tmp_path, traffic(400, 1))),
    )
    leaves = [int(rows) for rows in re.findall(r"\((\d+)\.0", (tmp_path / "r" / "tree.txt").read_text())]
    assert sum(leaves) == 900 and min(leaves) >= 50


def test_by_time_the_quality_is_the_studys_and_the_tree_has_all_rows(tmp_path):
    options = ["--by-time", "seen:day", "--scheme", "k-range:16"]
    release(tmp_path, traffic().assign(seen=pd.date_range("2024-01-01", periods=900, freq="4min")), *options)
    iptrunc("study", tmp_path / "flows.csv", "--label", "attack", *options, "--out", tmp_path / "s")
    assert manifest(tmp_path)["quality"]["accuracy"] == pytest.approx(results(tmp_path / "s").accuracy.mean())
    assert sum(int(rows) for rows in re.findall(r"\((\d+)\.0", (tmp_path / "r" / "tree.txt").read_text())) == 900


@pytest.mark.full_size
def test_a_scope_release_of_ctu13_gives_the_same_answers_on_that_campus_renumbered(tmp_path):
    parts = log_files([shared("flows/ctu13")])
    options = {"label_pattern": "Background|Normal|Botnet", "scheme": "scope", "home": "147.32.0.0/16", "quiet": True}
    made = harness.release(parts[:13], "Label", test=parts[13:], out=tmp_path / "r", **options)
    assert "SrcAddr = home" in (tmp_path / "r" / "rules.txt").read_text()
    later = pd.concat(pd.read_csv(path, dtype=str) for path in parts[13:])
    moved = later.replace({name: {r"^147\.32\.": "100.99."} for name in ("SrcAddr", "DstAddr")}, regex=True)
    assert not later.SrcAddr.str.startswith("100.99.").any() and not later.DstAddr.str.startswith("100.99.").any()
    at_home = harness.predict(made, later, home="147.32.0.0/16", quiet=True)
    assert harness.predict(made, moved, home="100.99.0.0/16", quiet=True).equals(at_home)
    assert not harness.predict(made, moved, home="147.32.0.0/16", quiet=True).equals(at_home)
