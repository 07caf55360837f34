"""A file as people really save it reads as the clean one does."""

import bz2
import gzip
import io
import json
import lzma
import re
import zipfile
from ipaddress import ip_address

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import harness
from harness.flows import sources
from tests.support import read_logs, traffic

FRAME = traffic(300).replace({"scan": "détecté"})
FRAME["bytes"] = FRAME["bytes"].astype("Int64").mask(FRAME.index % 7 == 3).mask(FRAME.index == 5, 2_100_000)
CLEAN = FRAME.to_csv(index=False)
HEADER, *ROWS = CLEAN.splitlines()


def lines(*parts):
    return "\n".join(parts) + "\n"


def changed(**columns):
    return FRAME.assign(**columns).to_csv(index=False)


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name.replace("_SLASH_", "/"), text)
    return content.getvalue()


def respelled(position, host):
    address = ip_address(host)
    padded = ".".join(part.zfill(3) for part in host.split("."))
    spellings = [address.exploded.upper(), f"[{host}]"] if address.version == 6 else [padded, f"::ffff:{host}"]
    return [host, *spellings][position % 3]


def arff():
    kinds = {"src": "string", "dst": "string", "proto": "{ tcp , 'udp' }", "attack": "string"}
    if FRAME.proto[0] == "udp":
        kinds["proto"] = '{"udp", tcp}'
    declared = (f"@ATTRIBUTE '{name}'\t{kinds.get(name, 'REAL')}" for name in FRAME)
    rows = (row.replace(",,", ",?,").replace(",", " , ").replace("détecté", "'détecté' % a remark") for row in ROWS)
    return lines("% a comment", "@RELATION x", *declared, "", "@DATA", "% another", *rows)


def zeek():
    rows = FRAME.assign(ts=1.7e9 + FRAME.index).to_csv(index=False, header=False, sep="\t", na_rep="-").splitlines()
    head = [
        "#separator \\x09",
        "#unset_field\t-",
        "\t".join(["#fields", *FRAME, "ts"]),
        "#types" + "\tx" * 7 + "\ttime",
    ]
    return lines(*head, *rows[:100], "#close\t2024", *head, *rows[100:], "#close\t2024")


SUMMARY = ["Summary", "flows,bytes,packets,avg_bps,avg_pps,avg_bpp", "300,1,2,3,4,5"]
FORMS = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "semicolons and decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "bars": FRAME.to_csv(index=False, sep="|"),
    "spaces": FRAME.to_csv(index=False, sep=" ", na_rep="-").replace(" ", "  "),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "quoted after a space": FRAME.to_csv(index=False, quoting=1).replace('","', '", "'),
    "a title": lines("Flows of sensor 4, exported 2024; confidential", "", CLEAN),
    "a title from a spreadsheet": lines("Flows,2024,,,,,", ",,,,,,", CLEAN),
    "empty rows": lines("", HEADER, "", *ROWS[:9], ",,,,,,", "  ", *ROWS[9:], "", ",,,,,,"),
    "padding": CLEAN.replace(",", "  , "),
    "a trailing separator": CLEAN.replace("\n", ",\n"),
    "an index column": FRAME.to_csv(),
    "the header again": lines(HEADER, *ROWS[:50], "\ufeff" + HEADER.upper(), *ROWS[50:]),
    "nfdump's summary": lines(CLEAN, *SUMMARY),
    "nfdump's summary from a spreadsheet": lines(CLEAN, SUMMARY[0] + ",,,,,,", *(row + "," for row in SUMMARY[1:])),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "Zstandard": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "nfdump 1.6 without further flows": lines(CLEAN, "No matched flows"),
    "Windows Firewall": lines(
        "#Version: 1.5",
        "#Fields: " + " ".join(FRAME),
        " " * 40,
        FRAME.to_csv(index=False, header=False, sep=" ", na_rep="-"),
    ).replace("\n", "\r\n")
    + "\0" * 100,
    "a zip from a Mac": zipped(**{"__MACOSX_SLASH_._flows.csv": "\0\5", "flows.csv": CLEAN}),
    "two files, the second in another order": [
        lines(HEADER, *ROWS[:99]),
        FRAME[99:].iloc[:, ::-1].rename(columns=str.upper).to_csv(index=False),
    ],
    "hexadecimal ports": changed(port=FRAME.port.map("0x{:04x}".format)),
    "words for missing": changed(
        bytes=FRAME["bytes"].astype(object).fillna(pd.Series(["-", " ", "NaN", "Infinity", "?"] * 60))
    ),
    "a few odd cells": changed(bytes=FRAME["bytes"].astype(object).fillna("oops")),
    "a scaled number": CLEAN.replace("2100000", "  2.1 M"),
    "thousands": re.sub(r",(\d)(\d{3}),(?=\D)", r',"\1,\2",', CLEAN),
    "an empty column": changed(nothing=""),
    "labels in other cases": changed(attack=[f" {x.upper()}" if at > 99 else x for at, x in enumerate(FRAME.attack)]),
    "values in other cases": changed(proto=[x.upper() if at > 99 else x for at, x in enumerate(FRAME.proto)]),
    "decomposed accents": CLEAN.replace("é", "e\u0301", 3),
    "JSON lines with NaN": lines(*map(json.dumps, FRAME.astype({"bytes": float}).to_dict("records"))),
    "unlabelled rows": lines(HEADER, "10.9.9.9,10.9.9.8,1,icmp,1,1,", *ROWS, "10.9.9.9,10.9.9.8,1,icmp,1,1, "),
    "other spellings of addresses": changed(dst=[respelled(*pair) for pair in enumerate(FRAME.dst)]),
    "addresses as integers": changed(
        src=[int(ip_address(x)) for x in FRAME.src], dst=[int(ip_address(x)) for x in FRAME.dst]
    ),
    "columns to leave out": changed(
        uid=[f"C{at}x" for at in FRAME.index],
        seen=[f"1/{at % 28 + 1}/2024 3:07 PM" for at in FRAME.index],
        flow=FRAME.src + "-80-6",
        mac="00:15:17:2c:e5:2d",
        number=[int(ip_address(x)) for x in FRAME.src],
        Type=FRAME.attack,
        attack_cat=FRAME.attack,
    ),
    "ARFF": arff(),
    "Parquet": FRAME.assign(when=pd.Timestamp("2024-01-01")).astype({"proto": "category"}).to_parquet(),
    "Zeek": zeek(),
    "JSON lines": lines(
        *(json.dumps({k: v for k, v in row.items() if v is not None}) for row in FRAME.to_dict("records"))
    ),
}


def save(folder, form):
    paths = []
    for number, content in enumerate(form if isinstance(form, list) else [form]):
        paths.append(folder / f"flows é {number}")
        paths[-1].write_bytes(content.encode() if isinstance(content, str) else content)
    return paths


def read(folder, form, label="attack", **choices):
    return read_logs(save(folder, form), label, **choices)


def cells(flows):
    return {
        name: [column.values[code] for code in column.data]
        if column.values
        else np.nan_to_num(column.data, nan=-1).tolist()
        for name, column in flows.columns.items()
    }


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
