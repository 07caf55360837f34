"""What each column is, and which columns are left out."""

import json

import numpy as np
import pandas as pd
import pytest

from harness.errors import InputError
from harness.flows import sources
from harness.report.inputs import understood
from tests.flows.forms import CLEAN, FRAME, HEADER, ROWS, cells, changed, lines, read
from tests.support import iptrunc, read_logs

POSITION = np.arange(len(FRAME))
SHUFFLED = np.random.RandomState(0).permutation(len(FRAME))
IS_ATTACK = FRAME.attack != "normal"


def with_column(spellings, separator, **others):
    frame = FRAME.drop(columns="duration").assign(size=np.resize(spellings, len(FRAME)), **others)
    return frame.to_csv(index=False, sep=separator)


@pytest.mark.parametrize(
    ("spellings", "separator", "others", "numbers"),
    [
        (["60.610", "25.700"], ";", {"note": "ports 80,443"}, [60.61, 25.7]),
        (["60,610", "25,700"], ";", {}, [60.61, 25.7]),
        (["12.500", "950"], ",", {}, [12.5, 950]),
        (["12,500", "950"], ",", {}, [12500, 950]),
        (["12.500", "950"], ";", {"rate": "0,5"}, [12500, 950]),
        (["12.500", "95000"], ";", {}, [12.5, 95000]),
        (["12.501", "950"], ";", {"rate": "0.5"}, [12.501, 950]),
        (["12.500", "0.25"], ";", {"rate": "0,5"}, [12.5, 0.25]),
        (["12.500", "950"] * 149 + ["1.234.567", "1"], ";", {}, [12500, 950]),
        (["12,500", "950"] * 149 + ["0,5", "1"], "\t", {}, [12.5, 950]),
    ],
)
def test_each_column_shows_its_decimal_mark(tmp_path, spellings, separator, others, numbers):
    assert cells(read(tmp_path, with_column(spellings, separator, **others)))["size"][:2] == numbers


@pytest.mark.parametrize("separator", [";", "\t", "|"])
@pytest.mark.parametrize("spellings", [["12.500", "950"], ["12,500", "950"]])
def test_a_mark_that_could_be_either(tmp_path, spellings, separator):
    with pytest.raises(InputError, match="is ambiguous"):
        read(tmp_path, with_column(spellings, separator, version=f"1{spellings[0][2]}1"))
    with pytest.raises(InputError, match=f"column 'size': '{spellings[0]}' is ambiguous"):
        read(tmp_path, with_column(spellings, separator))


def test_a_column_that_uses_both_marks_settles_nothing(tmp_path):
    assert cells(read(tmp_path, with_column(["1.5", "0,25"], ";")))["size"][:2] == [1.5, 0.25]
    with pytest.raises(InputError, match="'12,500' is ambiguous"):
        read(tmp_path, with_column(["1.5", "0,25", "12,500"], ";"))


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("radio", ["3G", "4G", "5G", "5G", "5G", "LTE"]),
        ("ports", ["80,443", "22", "22"]),
        ("vlans", ["10,20", "30"]),
        ("tcp_flags", ["02"] * 9 + ["1b"]),
        ("tcp_flags", ["02", "1b"] + ["12"] * 298),
        ("version", ["1.1", "1.10", "1.9"]),
    ],
)
@pytest.mark.parametrize("separator", ",;\t")
def test_text_stays_text(tmp_path, name, spellings, separator):
    written = list(np.resize(spellings, len(FRAME)))
    assert cells(read(tmp_path, FRAME.assign(**{name: written}).to_csv(index=False, sep=separator)))[name] == written


def test_a_label_with_a_full_stop_or_wide_letters_is_the_same_class(tmp_path):
    labels = np.resize(["bot", "normal", "normal.", "\uff42\uff4f\uff54"], len(FRAME))
    assert read(tmp_path, changed(attack=labels)).columns["attack"].names == ("bot", "normal")


def test_fields_of_suricata_that_resemble_addresses(tmp_path):
    fields = {"sip.method": "INVITE", "tls.serial": np.resize(["41:5D:C6:31:2C:3B:34:0E", "13:9B"], len(FRAME))}
    summary = read(tmp_path, changed(**fields)).summary
    assert "sip.method" in summary.kinds
    assert summary.addresses == ["src", "dst"]


GIVEAWAYS = {
    "n": (POSITION, "row number"),
    "newest_first": (-3 * POSITION, "row number"),
    "pkSeqID": (SHUFFLED, "identifier"),
    "stime": (1.7e9 + SHUFFLED / 2, "time"),
    "t": (1.7e12 + SHUFFLED, "time"),
    "day": (20240301 + SHUFFLED % 9, "time"),
    "session": ([f"C{number // 3 * 7919:09x}" for number in SHUFFLED], "identifier"),
    "Cat": (FRAME.attack + "!", "second label"),
    "y": (pd.factorize(FRAME.attack)[0], "second label"),
    "outcome": (np.where(IS_ATTACK, "bad", "good"), "second label"),
    "is_attack": (IS_ATTACK ^ (POSITION % 50 == 0), "second label"),
}


@pytest.mark.parametrize("name", GIVEAWAYS)
def test_what_gives_the_class_away_is_left_out_unless_it_is_kept(tmp_path, name):
    values, reason = GIVEAWAYS[name]
    assert reason in read(tmp_path, changed(**{name: values})).summary.left_out[name]
    assert name in read(tmp_path, changed(**{name: values}), keep=[name]).columns


def test_a_row_number_may_start_anew_in_each_file(tmp_path):
    assert list(read(tmp_path, [changed(n=POSITION)] * 3).summary.left_out) == ["n"]


def test_a_second_label_of_a_rare_class_in_a_large_log(tmp_path):
    frame = pd.concat([FRAME[~IS_ATTACK]] * 1000 + [FRAME[IS_ATTACK][:6]])
    text = frame.assign(attack_cat=frame.attack.where(frame.attack != "normal")).to_csv(index=False)
    assert list(read(tmp_path, text).summary.left_out) == ["attack_cat"]


def test_ordinary_features_stay_whatever_their_names(tmp_path):
    features = {"qclass": SHUFFLED % 2, "RA": SHUFFLED % 3 == 0, "type": SHUFFLED % 5, "sport": 40000 + POSITION}
    features["interface"] = np.where(IS_ATTACK, "eth0", "")
    summary = read(tmp_path, changed(**features, cycle=POSITION % 100, vlan_id=SHUFFLED % 4)).summary
    assert (summary.left_out, summary.deciding) == ({}, [])


def test_a_column_that_decides_the_class_stays_and_is_named_beside_the_result(tmp_path):
    log = tmp_path / "flows.csv"
    log.write_text(changed(ttl=pd.factorize(FRAME.attack)[0] * 64 + SHUFFLED % 9))
    printed = iptrunc("study", log, "--label", "attack", "--folds", 2, "--scheme", "drop", "--out", tmp_path / "out")
    assert "Left out" not in printed
    for text in (printed.partition("The report is")[2], (tmp_path / "out" / "report.md").read_text()):
        assert "'ttl' decides the class nearly alone" in text


def test_a_column_that_only_some_files_have(tmp_path):
    forms = [CLEAN, changed(extra=SHUFFLED % 3, nat=FRAME.src.str.replace("10.", "11.", n=1))]
    flows = read(tmp_path, forms)
    assert flows.summary.left_out == dict.fromkeys(["extra", "nat"], "only some of the files have it")
    assert any(host.startswith("11.") for host in flows.hosts())
    assert read(tmp_path, forms, drop=["extra"]).summary.left_out["extra"] == "--drop names it"
    assert cells(read(tmp_path, forms, keep=["extra"]))["extra"] == [-1] * 300 + list(SHUFFLED % 3)


@pytest.mark.parametrize("block", [2**21, 5000])
def test_suricatas_mixed_events(tmp_path, monkeypatch, block):
    monkeypatch.setattr(sources, "_BLOCK", block)
    details = [
        {"event_type": "flow", "flow": {"bytes_toserver": 60, "alerted": False}, "vlan": 7},
        {"event_type": "alert", "alert": {"metadata": {"tag": ["a", "b"]}}, "flow": {"bytes_toserver": 90}},
        {"event_type": "dns", "dns": {"answers": [{"rdata": "192.0.2.1"}]}, "vlan": 8},
    ]
    events = [{"src_ip": host, **details[at % 3]} for at, host in enumerate(FRAME.src)]
    events[150]["vlan"] = [7, 8]
    events.append({"stats": {"uptime": 8, "decoder": {}}})
    flows = read(tmp_path, lines(*map(json.dumps, events)), "event_type", keep=["vlan"])
    assert cells(flows)["flow.bytes_toserver"] == [60, 90, -1] * 100
    assert flows.summary.left_out["dns.answers"] == flows.summary.left_out["alert.metadata.tag"] == "it holds lists"
    assert flows.summary.left_out["stats.uptime"] == "it is empty"
    assert "'vlan' is numeric; cells that are no number and count as missing: 1" in flows.summary.notes


def test_a_long_list_of_empty_columns_is_cut_short(tmp_path):
    printed = understood(read(tmp_path, changed(**{f"stats{number}": "" for number in range(50)})).summary)
    assert printed[-2:] == ["Left out 'stats19': it is empty", "Left out 30 more, each because it is empty"]


def test_cells_that_are_neither_text_nor_numbers(tmp_path):
    left_out = read(tmp_path, FRAME.assign(payload=b"\xff\x00").to_parquet()).summary.left_out
    assert left_out == {"payload": "its cells are neither text nor numbers"}


@pytest.mark.parametrize(
    "start",
    [[], ["Flows of sensor 4"], ["gateway,server,80,tcp,5,0.1,normal"], ["-,-,-,-,-,-,-"]],
    ids=["addresses", "a title", "host names", "no data"],
)
def test_a_file_without_a_header(tmp_path, start):
    text = lines(*start, *ROWS)
    with pytest.raises(InputError, match=r"no header row.*--columns"):
        read(tmp_path, text)
    with pytest.raises(InputError, match="has 7 columns, but --columns names 2"):
        read(tmp_path, text, columns="src,attack")
    flows = read(tmp_path, [text, CLEAN], columns=HEADER)
    assert flows.summary.rows == 600 + sum("," in line for line in start)


def test_a_header_may_number_its_columns(tmp_path):
    assert read(tmp_path, lines("src,0,1,2,3,4,attack", *ROWS)).summary.rows == 300


def test_a_folder_stands_for_its_logs(tmp_path):
    files = {"day10/a.csv": ROWS[200:], "day2.csv": ROWS[:200], "README.txt": [], ".git/HEAD": []}
    for name, rows in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(lines(HEADER, *rows))
    assert cells(read_logs([tmp_path]))["src"] == list(FRAME.src)
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="holds no log"):
        read_logs([tmp_path / "empty"])
