"""The guarantee, from the log to the files that leave the machine."""

import json
import re
from dataclasses import replace
from functools import partial
from ipaddress import ip_address, ip_network

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import harness
from harness.engine.learner import Learner
from harness.experiment.cells import Declaration
from harness.experiment.training import Training, run_training
from harness.privacy.rare import merge_rare_values
from harness.releases.model import keep_model
from harness.results.splits import CrossValidation
from harness.schemes.catalogue import parse_scheme
from tests.support import NO_JAVA, all_text, awkward_traffic, iptrunc, read_logs, renaming, results, traffic

MODEL_FILES = ["tree.txt", "rules.txt", "header.arff"]


def release(frame, folder, *options, status=0):
    frame.to_csv(folder / "flows.csv", index=False)
    arguments = [folder / "flows.csv", "--label", "attack", "--folds", 2, "--out", folder / "r", "--force", *options]
    return iptrunc("release", *arguments, status=status)


def model_files(folder):
    return [(folder / name).read_bytes() for name in MODEL_FILES]


def with_class_of_each_host(frame, seed):
    """The class follows from the source, so a tree will use any column that tells the sources apart."""
    hosts = frame.src.unique()
    classes = np.random.RandomState(seed).choice(["normal", "bot"], len(hosts))
    attack = frame.src.map(dict(zip(hosts, classes, strict=True)))
    return frame.assign(attack=attack.where(frame.port != 22, "scan"))  # so that something is left to detect


@settings(max_examples=2)
@given(st.integers(0, 10**6))
def test_a_renaming_of_the_hosts_reaches_no_output(tmp_path_factory, seed):
    def outputs(frame):
        folder = tmp_path_factory.mktemp("renamed")
        printed = release(frame, folder)
        schemes = ["--scheme", "original", "--scheme", "drop"]
        printed += iptrunc("study", folder / "flows.csv", "--label", "attack", "--folds", 2, *schemes, cwd=folder)
        study = folder / "reports" / "study"
        learned = model_files(folder / "r"), all_text(study / "trees"), (study / "results.csv").read_bytes()
        return learned, printed + all_text(folder / "r") + all_text(study)

    frame = with_class_of_each_host(traffic(600, seed, hosts=10), seed)
    copies = {"name": renaming(frame.src, "text", seed), "asset": renaming(frame.src, "large", seed)}
    learned, text = outputs(frame.assign(**copies))
    assert learned == outputs(frame)[0]
    assert not [value for column in copies.values() for value in column.unique() if str(value) in text]


def moved(hosts, random):
    """Gives each host another address in its /24, or its /48. No two get the same."""
    places = {}
    for host in map(ip_address, dict.fromkeys(hosts)):
        block = ip_network((host, 24 if host.version == 4 else 48), strict=False)
        free = places.setdefault(block, random.permutation(256).tolist())
        places[str(host)] = str(block[free.pop() * (1 if host.version == 4 else 2**71 + 1)])
    return hosts.map(places)


def scattered_traffic(seed):
    random, frame = np.random.RandomState(seed), traffic(700, seed)
    scattered = [f"10.{random.randint(3)}.{random.randint(20)}.{random.randint(256)}" for _ in range(70)]
    frame.loc[::2, "src"] = random.choice(scattered, 350)
    return with_class_of_each_host(frame, seed)


@settings(max_examples=25)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["k-prefix:16", "k-prefix:40", "k-range:16", "k-range:4", "scope", "truncate:8", "truncate:16"]),
)
def test_moving_the_hosts_within_their_networks_changes_no_byte(worker, tmp_path_factory, seed, name):
    def trained(frame):
        folder = tmp_path_factory.mktemp("moved")
        frame.to_csv(folder / "flows.csv", index=False)
        merge_rare_values(read_logs([folder / "flows.csv"])).save(folder / "table")
        scheme = replace(parse_scheme(name), merges_small_columns=True).for_release()
        keeper = partial(keep_model, folder / "r")
        training = Training(folder / "table", CrossValidation(2), None, (scheme,), Learner(), Declaration(), keeper)
        worker.call(run_training, training)
        return model_files(folder / "r")

    frame, random = scattered_traffic(seed), np.random.RandomState(seed)
    assert trained(frame) == trained(frame.assign(src=moved(frame.src, random), dst=moved(frame.dst, random)))


@pytest.mark.parametrize("scheme", ["k-prefix:16", "k-range:16"])
def test_the_same_through_the_command(tmp_path, scheme):
    frame, random = scattered_traffic(0), np.random.RandomState(0)
    release(frame, tmp_path, "--scheme", scheme)
    before = model_files(tmp_path / "r"), (tmp_path / "r" / "manifest.json").read_bytes()
    release(frame.assign(src=moved(frame.src, random), dst=moved(frame.dst, random)), tmp_path, "--scheme", scheme)
    assert (model_files(tmp_path / "r"), (tmp_path / "r" / "manifest.json").read_bytes()) == before
    assert b"src " in before[0][0]


def test_a_full_pool_shows_neither_its_addresses_nor_their_number(tmp_path):
    frame = traffic(3000).assign(src=[f"10.1.0.{number % 203}" for number in range(3000)]).drop(columns="dst")
    printed = release(frame, tmp_path, "--scheme", "k-prefix:16")
    manifest = json.loads((tmp_path / "r" / "manifest.json").read_text())
    assert manifest["prefixes"] == {"src": ["10.1.0.0/24"]}
    assert not re.search(r"\b203\b", printed + json.dumps(manifest | {"quality": None}))
    release(frame, tmp_path, "--scheme", "k-prefix:16", "--min-addresses", 64)
    assert "WEAKER THAN THE DEFAULT" in iptrunc("audit", tmp_path / "r")
    assert "10.1.0.64/26 in 'src' is too small" in iptrunc("audit", tmp_path / "r", "--min-addresses", 256, status=1)


@pytest.mark.parametrize("scheme", ["k-prefix:16", "k-range:16", "truncate:8", "scope", "drop"])
def test_a_router_ports_and_rare_values_in_a_release(tmp_path, scheme):
    frame = awkward_traffic()
    printed = release(frame, tmp_path, "--scheme", scheme)
    text = all_text(tmp_path / "r")
    assert not re.search(r"secret-tool|203\.0\.113|/64", printed + text)
    assert "agent = '(rare)'" in text.replace('"', "'") and "src_port <= 22" in text
    assert "device" not in printed
    # `predict` cannot know which values were rare, so each that the release does not list is.
    frame[:12].assign(agent="never seen").to_csv(tmp_path / "new.csv", index=False)
    answers = iptrunc("predict", tmp_path / "r", tmp_path / "new.csv", "--out", tmp_path / "p")
    assert int(re.search(r"(\d+) of 12 labelled", answers)[1]) >= 9


def test_a_study_shows_placeholders_and_is_blocked_by_no_small_column(tmp_path):
    frame = awkward_traffic()
    frame.loc[20, "src"] = "00:15:17:2c:e5:2d"
    frame.loc[::2, "router"] = "198.51.100.1"
    frame.to_csv(path := tmp_path / "conn.00:00:00-01:00:00.log", index=False)
    printed = iptrunc("study", path, "--label", "attack", "--folds", 2, "--out", tmp_path / "s")
    text = printed + all_text(tmp_path / "s" / "trees") + (tmp_path / "s" / "run.json").read_text()
    assert not re.search(r"\d+\.\d+\.\d+\.\d+|2001:db8|00:15:17|secret-tool", text)
    assert all(shown in text for shown in ("src = net#1/24", "agent = value#1", "agent = curl", path.name))
    assert "\nUse " in printed
    truncated = results(tmp_path / "s").set_index("scheme").loc["truncate:8"]
    assert (truncated.smallest_group, truncated.lone_hosts, truncated.releasable) == (20, 0, True)
    assert iptrunc("audit", tmp_path / "s", env=NO_JAVA).startswith("PASSED")

    (tmp_path / "s" / "tables" / "log.csv").write_text(path.read_text())
    assert "'tables/log.csv' is no part of the report" in iptrunc("audit", tmp_path / "s", status=1)
    (tmp_path / "s" / "report.md").write_text("see 10.3.0.0/16")
    assert "10.3.0.0/16 is named in report.md" in iptrunc("audit", tmp_path / "s", status=1)

    iptrunc("study", path, "--label", "attack", "--folds", 2, "--out", tmp_path / "shown", "--show-addresses")
    assert all(shown in all_text(tmp_path / "shown") for shown in ("src = 10.3.7.0/24", "secret-tool-1"))
    assert iptrunc("audit", tmp_path / "shown", status=1).startswith("FAILED")
    assert results(tmp_path / "shown").equals(results(tmp_path / "s"))


def test_a_scheme_finer_than_the_guarantee_is_never_recommended(tmp_path, capsys):
    frame = traffic()
    frame["dst"] = [f"2001:db8:0:{number % 2}::{number % 50}" for number in frame.index]
    table = harness.study(frame, "attack", schemes=["original", "truncate:7", "truncate:8"], folds=2, out=tmp_path)
    assert (table.smallest_group[1:] >= 16).all() and not table.releasable.any()
    assert "none of these schemes meets the guarantee" in capsys.readouterr().out


@pytest.mark.parametrize("label", ["bot at 10.3.7.1", "bot 0a030701", "bot 167970561", "bot at pc-10-3-7-1x", "bot {}"])
def test_a_host_in_a_class_is_refused_also_if_its_column_is_dropped(tmp_path, label):
    frame = traffic(300)
    frame["name"] = renaming(frame.src)
    frame.loc[frame.attack == "bot", "attack"] = label = label.format(frame.name[frame.src == "10.3.7.1"].iloc[0])
    printed = release(frame, tmp_path, "--drop", "src", status=2)
    assert "a host would be named in a class" in printed and label not in printed
    assert not (tmp_path / "r").exists()


def test_classes_that_are_the_names_of_the_hosts(tmp_path):
    frame = traffic(hosts=5)
    printed = release(frame.assign(attack=renaming(frame.src)), tmp_path, status=2)
    assert "each host has a class of its own" in printed and "alias" not in printed


def test_the_owner_alone_learns_what_rests_on_one_host(tmp_path):
    peers = [f"192.0.2.{number % 40}" for number in range(200)]
    frame = pd.DataFrame(
        {
            "src": ["10.0.0.1"] * 100 + ["10.0.0.2", "10.0.0.3"] * 50,
            "dst": peers,
            "bytes": range(200),
            "attack": ["bot"] * 100 + ["normal"] * 100,
        }
    )
    printed = release(frame, tmp_path)
    assert "Rules that rest on the rows of one host: 1 of 2." in printed
    assert "Every row involves one of 3 devices" in printed
    assert not re.search("one host|devices", all_text(tmp_path / "r"))
