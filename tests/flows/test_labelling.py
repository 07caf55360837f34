"""Classes from a blocklist or a table, as people write them."""

from ipaddress import ip_address, ip_network

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.errors import InputError
from harness.flows.choices import ColumnChoices, Labels
from harness.flows.load import load
from tests.support import all_text, iptrunc, traffic

SEEN = pd.date_range("2024-01-01", periods=300, freq="15min")
FRAME = traffic(300).drop(columns="attack").assign(seen=SEEN)
IN_NETWORK = FRAME.src.str.startswith("10.3.7.")


def labelled(folder, text, frame=FRAME, **labels):
    frame.to_csv(folder / "flows.csv", index=False)
    (folder / "list").write_bytes(text if isinstance(text, bytes) else text.encode())
    flows = load([folder / "flows.csv"], [], ColumnChoices(None, labels=Labels(folder / "list", **labels)))
    return [flows.label.names[code] for code in flows.label.data], flows.summary


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("10.3.7.0/24\n", "listed"),
        ("; Spamhaus\n10.3.7.0/24 ; SBL1\n203.0.113.0/24 ; SBL2\n", "listed"),
        ("Bad hosts of May\r\n\r\n# a remark\r\n10.3.7.0/24  # another\r\n203.0.113.9\r\n".encode("utf-16"), "listed"),
        ("10.3.7.1 - 10.3.7.200\n", "listed"),
        ("ip,score\n10.3.7.0/24,7\n203.0.113.9,2\n", "listed"),
        ("10.3.7.0/24,bot\n", "bot"),
        ("10.3.7.0/24 bot\n203.0.113.9 scan\n", "bot"),
        ("10.3.7.0/24\tDoS Hulk\n203.0.113.9\tscan\n", "DoS Hulk"),
        ("Class;Network;Remark\nbot;10.3.7.0/24;a, b\nscan;203.0.113.9;\n", "bot"),
        ('"first_seen_utc","dst_ip","malware"\n"2023-01-01 10:00:00","10.3.7.0/24","Emotet"\n', "Emotet"),
        ("10.3.7.0/24,bot,,2030-01-01\n203.0.113.9,scan\n", "bot"),
    ],
)
def test_the_ways_of_writing_a_list(tmp_path, text, name):
    assert labelled(tmp_path, text)[0] == [name if inside else "normal" for inside in IN_NETWORK]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("10.3.7.0/24\n10.3.7.300\n", "line 2: this is no address"),
        ("10.3.7.300\n10.3.7.0/24\n", "line 1: this is no address"),
        ("10.3.7.1/2\n", "line 1: the address is not the first"),
        ("10.3.7.1,10.3.7.2\n", "not clear what the cells are"),
        ("10.3.7.1,bot,2024-02-01,2024-01-01\n", "line 1: the entry ends before"),
        ("10.3.7.1,bot,01/02/2024\n", "ambiguous"),
        ("10.3.7.1,bot,45292.5\n", "not both dates"),
        ("203.0.113.9\n", "no flow matches"),
        ("# nothing\n", "lists no address"),
    ],
)
def test_bad_lists(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        labelled(tmp_path, text)


NETWORKS = ["10.0.0.0/8", "10.3.0.0/16", "10.3.7.0/24", "10.3.7.1", "192.0.2.0/28", "2001:db8::/32", "198.18.0.0/15"]
MOMENTS = st.one_of(st.none(), st.sampled_from(list(SEEN[::40])))


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(NETWORKS), MOMENTS, MOMENTS), max_size=6))
def test_the_first_entry_that_matches_either_end(tmp_path, entries):
    entries = [("10.1.5.2", None, None), ("10.1.5.3", None, None), *entries]
    entries = [(net, *(sorted([start, end]) if start and end else [start, end])) for net, start, end in entries]
    lines = [f"{net},c{number},{start or ''},{end or ''}" for number, (net, start, end) in enumerate(entries)]

    def matches(row, net, start, end):
        is_inside = any(ip_address(host) in ip_network(net) for host in (row.src, row.dst))
        return is_inside and (start or row.seen) <= row.seen <= (end or row.seen)

    hits = [[n for n, entry in enumerate(entries) if matches(row, *entry)] for row in FRAME.itertuples()]
    found, summary = labelled(tmp_path, "\n".join(["address,class,start,end", *lines]), unlabelled="rest")
    assert found == [f"c{numbers[0]}" if numbers else "rest" for numbers in hits]
    unmatched = [str(n + 2) for n in range(len(entries)) if not any(n in numbers for numbers in hits)]
    assert not unmatched or any(note.endswith(f" {', '.join(unmatched)})") for note in summary.notes)


def test_an_end_without_a_time_includes_its_day_and_a_router_is_no_end(tmp_path):
    frame = FRAME.assign(date=SEEN.date, clock=SEEN.time).drop(columns="seen")
    frame.insert(0, "exporter", "10.3.7.254")
    text = "10.3.7.0/24,bot,2024-01-02,2024-01-02\n"
    with pytest.raises(InputError, match="--label-time DATE\\+TIME"):
        labelled(tmp_path, text, frame)
    found, _ = labelled(tmp_path, text, frame, time="date+clock")
    assert [name == "bot" for name in found] == list(IN_NETWORK & (SEEN.day == 2))


def test_a_label_column_that_leaves_normal_rows_blank(tmp_path):
    frame = traffic().replace({"normal": None, "scan": "-"})
    frame.to_csv(path := tmp_path / "flows.csv", index=False)
    summary = load([path], [], ColumnChoices("attack", labels=Labels(unlabelled="benign"))).summary
    assert summary.classes == {"benign": (frame.attack != "bot").sum(), "bot": (frame.attack == "bot").sum()}
    iptrunc("release", path, "--label", "attack", "--unlabelled", "benign", "--folds", 2, "--out", tmp_path / "r")
    assert "of 900 labelled rows" in iptrunc("predict", tmp_path / "r", path, "--out", tmp_path / "p")
    traffic().drop(columns="attack").to_csv(path, index=False)
    assert "Accuracy" not in iptrunc("predict", tmp_path / "r", path, "--out", tmp_path / "p")


def test_a_study_says_what_matched_names_no_entry_and_notices_a_changed_list(tmp_path):
    FRAME.to_csv(tmp_path / "flows.csv", index=False)
    study = ["study", "flows.csv", "--labels", "list", "--folds", 2, "--scheme", "k-range:16", "--scheme", "drop"]
    (tmp_path / "list").write_text("10.3.7.0/24\n203.0.113.9\n")
    printed = iptrunc(*study, cwd=tmp_path)
    assert f"listed ({IN_NETWORK.sum()})" in printed and "matched nothing: 1 of 2 (line 2)" in printed
    assert "flatters the schemes that keep addresses" in printed
    assert "203.0.113" not in printed + all_text(tmp_path / "reports" / "study")
    (tmp_path / "list").write_text("10.2.6.0/24\n")
    assert "from the cache" not in iptrunc(*study, cwd=tmp_path)
