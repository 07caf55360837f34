"""The same rows give the same table from every format."""

import json
from ipaddress import ip_address

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.flows.choices import ColumnChoices
from harness.flows.frames import save_frame
from harness.flows.load import load
from tests.flows.forms import lines, save
from tests.support import iptrunc, read_logs, traffic

ROWS = 12
START = pd.Timestamp("2024-01-01")


def column(values):
    """Any cell may be missing but the first, so that no column is empty."""
    rest = st.lists(st.none() | values, min_size=ROWS - 1, max_size=ROWS - 1)
    return st.tuples(values, rest).map(lambda drawn: [drawn[0], *drawn[1]])


MICROSECONDS = st.integers(0, 10**13).map(lambda count: pd.Timedelta(count, "us"))
TABLES = st.fixed_dictionaries(
    {
        "src": column(st.integers(2**24, 2**32 - 1).map(lambda number: str(ip_address(number)))),
        "bytes": column(st.integers(0, 2**40)),
        "rate": column(st.floats(-1e9, 1e9, allow_subnormal=False)),
        "local": column(st.booleans()),
        "duration": column(MICROSECONDS),
        "seen": column(MICROSECONDS.map(lambda passed: START + passed)),
        "app.http.agent": column(st.sampled_from(["curl", "déni", 'say "hi", it\'s', "a\\b", "a;b|c"])),
        "app.ok": column(st.booleans()),
        "attack": st.just(["bot", "normal"] * (ROWS // 2)),
    }
)


def rows_of(table):
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def nested(row):
    """`{"a.b": 1}` as `{"a": {"b": 1}}`."""
    tree = {}
    for name, value in row.items():
        *parents, leaf = name.split(".")
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[leaf] = value
    return tree


def as_frame(table):
    frame = pd.DataFrame({name: pd.Series(cells, dtype=object) for name, cells in table.items()})
    return frame.astype({"duration": "timedelta64[ns]", "seen": "datetime64[us]"})


def as_json(table, first_line=""):
    def spell(value):
        return value.isoformat()

    return first_line + lines(*(json.dumps(nested(row), default=spell) for row in rows_of(table)))


def as_arff(table):
    def spell(value):
        if isinstance(value, pd.Timestamp):
            return f"'{value:%d/%m/%y %H.%M.%S.%f}'"
        if isinstance(value, str):
            return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
        if isinstance(value, pd.Timedelta):
            return str(value.value / 10**9)
        return "?" if value is None else str(value).lower()

    types = {"seen": "date 'dd/MM/yy HH.mm.ss.SSSSSS'", "local": "{true,false}"}
    header = [f"@attribute {name} {types.get(name, 'string')}" for name in table]
    return lines("@relation r", *header, "@data", *(",".join(map(spell, row.values())) for row in rows_of(table)))


def as_zeek(table):
    def spell(value):
        if isinstance(value, pd.Timestamp | pd.Timedelta):
            return f"{value.value // 10**9}.{value.value // 1000 % 10**6:06}"
        if isinstance(value, str):
            return "".join(f"\\x{byte:02x}" if byte > 126 or byte == 92 else chr(byte) for byte in value.encode())
        return "-" if value is None else str(value).replace("True", "T").replace("False", "F")

    types = ["time" if name == "seen" else "string" for name in table]
    rows = ("\t".join(map(spell, row.values())) for row in rows_of(table))
    return lines("\t".join(["#fields", *table]), "\t".join(["#types", *types]), *rows)


def as_parquet(table):
    content = pa.BufferOutputStream()
    pyarrow.parquet.write_table(pa.Table.from_pylist([nested(row) for row in rows_of(table)]), content)
    return content.getvalue().to_pybytes()


def expected_cell(value):
    if isinstance(value, bool):
        return "T" if value else "F"
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return value.value // 1000 / 10**6
    return value


def found_cells(found):
    if found.values is None:
        return [None if np.isnan(number) else number for number in found.data.tolist()]
    return [None if code < 0 else found.values[code] for code in found.data]


@settings(max_examples=40)
@given(TABLES)
def test_every_format_gives_the_rows_that_were_written(tmp_path, table):
    forms = {
        "CSV": as_frame(table).to_csv(index=False),
        "JSON": as_json(table),
        "JSON with a field of two types": as_json(table, '{"bytes": "none", "local": []}\n'),
        "ARFF": as_arff(table),
        "Zeek": as_zeek(table),
        "Parquet": as_parquet(table),
        "DataFrame": save_frame(as_frame(table), tmp_path / "frame").read_bytes(),
    }
    expected = {name: list(map(expected_cell, cells)) for name, cells in table.items()}
    for form, content in forms.items():
        flows = load(save(tmp_path, content), [], ColumnChoices("attack", keep=sorted(set(table) - {"attack"})))
        assert {name: found_cells(found) for name, found in flows.columns.items()} == expected, form


def test_a_dataframe_may_hold_any_objects(tmp_path):
    frame = traffic(30)
    frame = frame.assign(src=frame.src.map(ip_address), band=pd.cut(frame.port, 2), mixed=[1, "a", {}] * 10)
    flows = read_logs([save_frame(frame, tmp_path / "frame")])
    assert found_cells(flows.columns["src"]) == list(traffic(30).src)
    assert found_cells(flows.columns["band"]) == list(frame.band.astype(str))
    assert flows.columns["mixed"].values == ("1", "a", "{}")


def test_a_release_scores_the_same_on_every_format(tmp_path):
    frame = traffic(300)
    frame["local"] = frame["bytes"] % 2 == 0
    frame["wait"] = pd.to_timedelta(frame["bytes"] % 7, unit="s")
    frame["attack"] = np.where(frame.local & (frame["bytes"] % 7 > 2), "bot", "normal")
    frame.to_csv(tmp_path / "flows.csv", index=False)
    iptrunc("release", tmp_path / "flows.csv", "--label", "attack", "--folds", 2, "--out", tmp_path / "release")
    for folder, unit in (("a", "ns"), ("b", "ms")):
        (tmp_path / "logs" / folder).mkdir(parents=True)
        frame.astype({"wait": f"timedelta64[{unit}]"}).to_parquet(tmp_path / "logs" / folder / "flows")
    frame.to_csv(tmp_path / "logs" / "bare.csv", index=False, header=False)
    options = ["--columns", ",".join(frame), "--out", "out"]
    assert "(900 of 900 " in iptrunc("predict", "release", "logs", *options, cwd=tmp_path)
    files = pd.read_csv(tmp_path / "out" / "predictions.csv").file
    assert list(files.unique()) == ["logs/a/flows", "logs/b/flows", "bare.csv"]
