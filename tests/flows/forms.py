"""One generated log in the many forms in which people save it, and how the tests read it."""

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
