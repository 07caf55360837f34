"""A file as people really save it reads as the clean one does."""

import json
from ipaddress import ip_address

import numpy as np
import pandas as pd
import pytest

import harness
from harness.flows import sources
from tests.flows.forms import CLEAN, FORMS, FRAME, HEADER, ROWS, cells, changed, lines, read, save


@pytest.mark.parametrize("block", [2**21, 700])
@pytest.mark.parametrize("form", FORMS)
def test_the_same_table(tmp_path, monkeypatch, form, block):
    monkeypatch.setattr(sources, "_BLOCK", block)
    flows = read(tmp_path, FORMS[form])
    assert cells(flows) == FRAME.fillna(-1).to_dict("list")
    assert list(flows.columns) == list(FRAME)
    assert flows.summary.addresses == ["src", "dst"]
    assert all(column.values == tuple(FRAME[name].unique()) for name, column in flows.columns.items() if column.values)


def test_the_same_results(tmp_path):
    """The tables above are equal to the last bit, so a few forms stand for all here."""
    outputs = set()
    for form in (CLEAN, *(FORMS[name] for name in ("UTF-16", "addresses as integers", "columns to leave out", "Zeek"))):
        harness.study(save(tmp_path, form), "attack", schemes="truncate:8", folds=2, out=tmp_path / "out", quiet=True)
        outputs.add((tmp_path / "out" / "results.csv").read_bytes())
    assert len(outputs) == 1


def test_what_is_left_out_is_said(tmp_path):
    reasons = read(tmp_path, FORMS["columns to leave out"]).summary.left_out
    words = {"uid": "identifier", "seen": "date", "Type": "second label", "attack_cat": "second label"}
    words |= dict.fromkeys(["flow", "mac", "number"], "carries addresses")
    assert {name: words[name] in reason for name, reason in reasons.items()} == dict.fromkeys(words, True)
    assert read(tmp_path, FORMS["unlabelled rows"]).summary.notes == ["Rows without a label, left out: 2"]
    assert read(tmp_path, FORMS["a few odd cells"]).summary.notes[0].endswith("count as missing: 43")


def test_overrides(tmp_path):
    text = changed(uid=[f"C{at}" for at in FRAME.index], seen="2024-01-02 00:00:10", mac="00:15:17:2c:e5:2d")
    flows = read(tmp_path, text, address=["MAC"], drop=["dst"], keep=["uid", "seen"])
    assert (flows.summary.addresses, flows.summary.kinds["uid"]) == (["src", "mac"], "nominal")
    assert flows.columns["seen"].data[0] == 1704153610


def test_one_address_in_a_text_column_leaves_it_out(tmp_path):
    notes = ["ok"] * 299 + ["seen from 10.0.4.7"]
    assert "carries addresses" in read(tmp_path, changed(note=notes)).summary.left_out["note"]


def test_an_address_column_that_is_mostly_something_else(tmp_path):
    flows = read(tmp_path, changed(via=["10.1.1.1", "gateway", "TOKEN_1"] * 100))
    assert flows.summary.addresses == ["src", "dst", "via"]
    assert flows.summary.notes[0].endswith(": 200")


def test_addresses_as_numbers_never_stay_numbers(tmp_path):
    numbers = pd.Series([float(int(ip_address(host))) for host in FRAME.src])
    assert cells(read(tmp_path, changed(number=numbers), keep=["number"]))["number"] == list(FRAME.src)
    assert cells(read(tmp_path, FRAME.assign(src=numbers * 20 % 2**32).to_parquet()))["src"][0].count(".") == 3


def test_the_fields_of_a_whole_nfdump_row(tmp_path):
    summary = read(tmp_path, changed(nh="0.0.0.0", ismc="00:00:00:00:00:00", mpls1="0-0-0", ra="192.0.2.200")).summary
    assert (summary.addresses, list(summary.left_out)) == (["src", "dst", "ra"], ["nh", "ismc"])
    assert summary.notes == [
        "'ra' has fewer than 16 hosts, too few to hide among, so the schemes that hide hosts in networks make it "
        "one value."
    ]


@pytest.mark.parametrize("name", ["src_int", "source_num", "client", "orig", "exporter_ip", "SrcIPNum"])
def test_integers_named_like_an_end_of_the_flow_are_addresses(tmp_path, name):
    frame = FRAME.assign(src=[int(ip_address(host)) for host in FRAME.src]).rename(columns={"src": name})
    assert cells(read(tmp_path, frame.to_csv(index=False)))[name] == list(FRAME.src)


@pytest.mark.parametrize("name", ["src_bytes", "SrcTCPBase", "client_ts", "src_as", "orig_ip_bytes"])
def test_other_large_integers_stay_numbers(tmp_path, name):
    numbers = np.random.RandomState(0).randint(2**24, 2**32, len(FRAME))
    assert read(tmp_path, changed(**{name: numbers})).summary.kinds[name] == "numeric"


@pytest.mark.parametrize("options", [{}, {"address": ["dst"]}, {"keep": ["dst"]}])
@pytest.mark.parametrize(("ipv4", "ipv6"), [("{}:{}", "[{}]:{}"), ("{}.{}", "{}.{}")])
def test_an_address_with_its_port_is_two_columns(tmp_path, ipv4, ipv6, options):
    joined = [
        (ipv6 if ":" in host else ipv4).format(host, port) for host, port in zip(FRAME.dst, FRAME.port, strict=True)
    ]
    joined[0] = FRAME.dst[0]
    flows = read(tmp_path, changed(dst=joined), **options)
    assert (flows.summary.addresses, list(flows.columns)[:3]) == (["src", "dst"], ["src", "dst", "dst_port"])
    assert (cells(flows)["dst"], cells(flows)["dst_port"]) == (list(FRAME.dst), [-1, *FRAME.port[1:]])
    assert not {"dst", "dst_port"} & set(read(tmp_path, changed(dst=joined), drop=["dst"]).columns)


def test_case_counts_in_flags(tmp_path):
    assert len(read(tmp_path, changed(history=["Shr", "shr", "SHR"] * 100)).columns["history"].values) == 3


def test_repeated_column_names(tmp_path):
    flows = read(tmp_path, CLEAN.replace("duration", "port", 1))
    assert cells(flows)["port.1"] == list(FRAME.duration)


def test_an_accent_far_into_a_windows_file(tmp_path):
    plain = [row for row in ROWS if row.isascii()] * 200
    assert "détecté" in read(tmp_path, lines(HEADER, *plain, *ROWS).encode("cp1252")).summary.classes


@pytest.mark.parametrize(
    ("labels", "pattern", "classes"),
    [
        (["0", "1", "1.0"], None, {"0": 100, "1": 200}),
        (["DoS Hulk", 'a, "b"', "?"], None, {"DoS Hulk": 100, 'a, "b"': 100}),
        (["-", "none", "N/A"], None, {"-": 100, "none": 100}),
        (["True", "F", "false"], None, {"True": 100, "F": 200}),
        (["flow=From-Botnet-V5", "flow=To-Normal", "other"], "Botnet|Normal", {"Botnet": 100, "Normal": 100}),
        (["x=a;1", "x=b;2", "x=a;3"], r"x=(\w)", {"a": 200, "b": 100}),
    ],
)
def test_labels(tmp_path, labels, pattern, classes):
    assert read(tmp_path, changed(attack=labels * 100), label_pattern=pattern).summary.classes == classes


def test_zeek_json_equals_zeeks_own_format(tmp_path):
    names = ["ts", "id.orig_h", "id.resp_h", "service", "orig_bytes", "local_orig", "label"]
    rows = [[1.5, "10.0.0.1", "::1", None, None, True, "a"], [2.5, "10.0.0.2", "::2", "dns", 7, False, "b"]] * 5
    spelled = {None: "-", True: "T", False: "F"}
    own = lines(
        "#fields\t" + "\t".join(names), "#types\ttime", *("\t".join(spelled.get(c, str(c)) for c in r) for r in rows)
    )
    objects = lines(*(json.dumps({n: c for n, c in zip(names, row, strict=True) if c is not None}) for row in rows))
    first, second = (read(tmp_path, text, "label").columns for text in (own, objects))
    assert list(first) == list(second) == names[1:]
    for name in first:
        assert first[name].values == second[name].values
        np.testing.assert_array_equal(first[name].data, second[name].data)


@pytest.mark.parametrize(
    ("layout", "period", "sizes"),
    [
        ("%Y-%m-%d %H:%M:%S", "week", [168, 132]),
        ("%d.%m.%Y %H:%M", "week", [168, 132]),
        ("%m/%d/%Y %I:%M %p", "day", [24] * 12 + [12]),
        ("%Y/%m/%d %H:%M:%S.%f", "week", [168, 132]),
        ("%d %b %Y %H:%M", "week", [168, 132]),
        (1, "week", [168, 132]),
        (1000, "week", [168, 132]),
    ],
)
def test_periods(tmp_path, layout, period, sizes):
    moments = pd.date_range("2024-03-06", periods=300, freq="h", unit="s")
    cells = moments.strftime(layout) if isinstance(layout, str) else moments.astype("int64") * layout
    assert read(tmp_path, changed(when=cells), by_time=f"when:{period}").summary.periods == sizes
