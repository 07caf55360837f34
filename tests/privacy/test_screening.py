"""Which columns are copies of an address column, and which values are rare."""

from ipaddress import ip_address

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.datasets.catalogue import recipes
from harness.flows.choices import ColumnChoices
from harness.flows.giveaways import without_giveaways
from harness.flows.load import load
from harness.privacy.screening import screen
from tests.support import read_logs, renaming, shared, traffic

FRAME = traffic()
NUMBERS = pd.Series([int(ip_address(host)) for host in FRAME.src])
NAMES = "pc-" + NUMBERS.rank(method="dense").astype(int).astype(str)


def screened(folder, frame, **choices):
    frame.to_csv(folder / "flows.csv", index=False)
    return read_logs([folder / "flows.csv"], **choices)


@settings(max_examples=150)
@given(
    seed=st.integers(0, 10**6),
    hosts=st.integers(2, 60),
    end=st.sampled_from(["src", "dst"]),
    spelling=st.sampled_from(["text", "hexadecimal", "small", "large", "fraction"]),
    name=st.sampled_from(["extra", "service", "port_id", "src_n"]),
    dropped=st.booleans(),
)
def test_a_renaming_of_the_hosts_is_left_out(tmp_path, seed, hosts, end, spelling, name, dropped):
    frame = traffic(600, seed, hosts)
    frame[name] = renaming(frame[end], spelling, seed)
    flows = screened(tmp_path, frame, drop=[end] if dropped else [])
    assert name not in flows.columns
    assert set(flows.summary.left_out) == {name, *([end] if dropped else [])}


@pytest.mark.parametrize("hosts", [2, 3, 7])
@pytest.mark.parametrize("spelling", ["text", "small"])
def test_so_is_a_renaming_of_a_few_hosts(tmp_path, hosts, spelling):
    frame = FRAME.assign(dst=[f"192.0.2.{number % hosts + 1}" for number in FRAME.index])
    assert list(screened(tmp_path, frame.assign(extra=renaming(frame.dst, spelling))).summary.left_out) == ["extra"]


def either_end():
    device = pd.Series([f"10.9.9.{number % 12}" for number in FRAME.index])
    outgoing = FRAME["bytes"] % 2 == 0
    return {
        "src": device.where(outgoing, FRAME.dst),
        "dst": device.mask(outgoing, FRAME.dst),
        "extra": renaming(device),
    }


COPIES = {
    "byte-swapped": {"extra": NUMBERS.to_numpy(np.uint32).byteswap()},
    "the last octet": {"extra": NUMBERS % 256},
    "an octet of the network": {"extra": NUMBERS // 256 % 256},
    "only for some hosts": {"extra": NAMES.where(NUMBERS % 8 == 0, "unknown")},
    "mostly empty": {"extra": NAMES.where(NUMBERS % 8 == 0)},
    "with wrong cells": {"extra": NAMES.mask(FRAME.index % 30 == 0, NAMES[::-1].to_numpy())},
    "leased anew halfway": {"extra": NAMES + np.where(FRAME.index < 450, "a", "b")},
    "shared by two hosts": {"extra": renaming(NUMBERS // 2, "small")},
    "at either end": either_end(),
}


@pytest.mark.parametrize("kind", COPIES)
def test_imperfect_copies(tmp_path, kind):
    assert list(screened(tmp_path, FRAME.assign(**COPIES[kind])).summary.left_out) == ["extra"]


ORDINARY = {
    "a few values that follow from the host": {"ttl": np.array([64, 128, 255])[NUMBERS % 3]},
    "the same, under any name": {"extra": np.array(["linux", "windows", "bsd"])[NUMBERS % 3]},
    "nothing for most hosts, as in a scan": {"extra": FRAME["bytes"].where(NUMBERS % 50 == 0, 0)},
    "nearly always the same, beside a router": {
        "router": "203.0.113.1",
        "extra": np.where(FRAME.index % 30, "GET", "POST"),
    },
    "three servers with a port each": {
        "dst": "192.0.2." + (FRAME.index % 3 + 1).astype(str),
        "port": np.array([25, 53, 80])[FRAME.index % 3],
    },
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_columns_stay_as_they_are(tmp_path, kind):
    flows = screened(tmp_path, FRAME.assign(**ORDINARY[kind]))
    assert (flows.summary.left_out, flows.rare) == ({}, {})


def real_logs(folder):
    names = list(recipes()["unsw-nb15"].layout({"class": "attack_cat"}).kinds)
    for path in sorted(shared("data/unsw-nb15").glob("*.csv")):
        pd.read_csv(path, names=names, dtype=str).fillna({"attack_cat": "normal"}).to_csv(folder / path.name)
    groups = [
        (sorted(folder.glob("UNSW*")), "attack_cat"),
        (sorted(shared("flows/ctu13").iterdir()), "Label"),
        (sorted(shared("flows/zeek").iterdir()), "label"),
        (sorted(shared("samples/cidds-001").glob("internal*")), "Proto"),
    ]
    # One of the CIDDS-001 files has a single class, so `Proto` stands in for the label.
    cidds_labels = ["class", "attackType", "attackID", "attackDescription"]
    for paths, label in groups:
        for files in [paths, *([path] for path in paths)]:
            choices = ColumnChoices(label, drop=cidds_labels if label == "Proto" else ())
            yield without_giveaways(load(files, [], choices), choices)


def test_the_real_logs_lose_no_column_and_no_value(tmp_path):
    for flows in real_logs(tmp_path):
        after = screen(flows, ColumnChoices(flows.summary.label), 16)
        assert (after.summary.kinds, after.rare) == (flows.summary.kinds, {})


def with_values(**seen_in):
    """A column of two common values, and each further value in the rows given."""
    extra = pd.Series(np.where(FRAME["bytes"] % 2, "curl", "firefox"))
    for value, rows in seen_in.items():
        extra = extra.mask(rows, value)
    return extra


def test_a_value_is_rare_if_it_has_few_hosts_in_every_address_column(tmp_path):
    sources = FRAME.src.drop_duplicates()
    frame = FRAME.assign(
        extra=with_values(fifteen=FRAME.index.isin(sources.index[:15]), sixteen=FRAME.index.isin(sources.index[15:31]))
    )
    frame.loc[frame.extra.isin(["fifteen", "sixteen"]), "dst"] = "192.0.2.1"
    assert screened(tmp_path, frame).rare == {"extra": {"fifteen"}}
    assert screened(tmp_path, frame, drop=["src"]).rare == {"extra": {"fifteen"}}
    assert screened(tmp_path, frame, keep=["extra"]).rare == {}
    assert screened(tmp_path, frame.rename(columns={"extra": "service"})).rare == {}


def test_the_name_of_one_host_is_rare_however_many_servers_it_visits(tmp_path):
    frame = FRAME.assign(src=FRAME.src.mask(FRAME.index < 200, "10.0.4.200"))
    frame["extra"] = np.where(frame.index < 200, "the-boss", "unknown")
    assert screened(tmp_path, frame).rare == {"extra": {"the-boss"}}
    assert screened(tmp_path, frame.replace({"unknown": None})).rare == {"extra": {"the-boss"}}


@pytest.mark.parametrize("spelling", ["text", "small"])
def test_a_kept_copy_is_text_whose_values_are_rare(tmp_path, spelling):
    flows = screened(tmp_path, FRAME.assign(extra=renaming(FRAME.src, spelling)), keep=["extra"])
    assert flows.summary.kinds["extra"] == "nominal"
    assert len(flows.rare["extra"]) == FRAME.src.nunique()
