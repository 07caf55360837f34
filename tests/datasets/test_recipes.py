import gzip
import io
import shutil
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest

from harness.datasets.catalogue import choose_settings, recipes
from harness.datasets.finding import find_files
from harness.datasets.reader import incomparable, read_dataset
from harness.errors import InputError
from harness.flows.table import TableSummary
from harness.schemes.catalogue import parse_scheme
from tests.support import NO_JAVA, iptrunc, results, shared


def read(data, name, *assignments):
    settings = choose_settings([f"{name}.{assignment}" for assignment in assignments])[name]
    return read_dataset(recipes()[name], settings, find_files(recipes()[name], settings, data / name), data / name)


def row(flows, number):
    return {name: c.values[c.data[number]] if c.values else float(c.data[number]) for name, c in flows.columns.items()}


def place(data, dataset, sources):
    for file, source in zip(recipes()[dataset].files, sources, strict=True):
        (data / dataset / file.name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, data / dataset / file.name)


def test_all_four_run_from_end_to_end(reproduced):
    table = results(reproduced)
    assert table.groupby("dataset", sort=False).size().to_dict() == {
        "gurekddcup-6percent": 4,
        "gurekddcup": 24,
        "unsw-nb15": 12,
        "cidds-001": 4,
    }
    assert set(table.status) == {"done"}
    assert list(table[table.scheme == "original"].tested) == [600, 1200, 1000, 800, 600, 400, 200, 1200, 800, 400, 400]
    assert set(pd.read_csv(reproduced / "comparison.csv").verdict) == {"not comparable"}
    assert all((reproduced / "tables" / f"table{number}.csv").exists() for number in range(1, 10))
    assert "cidds-001.preparation" in (reproduced / "report.md").read_text()


def test_real_gurekddcup_rows(tmp_path):
    days = sorted(shared("samples/gurekddcup").glob("*.list"))
    place(tmp_path, "gurekddcup", [days[0]] * 34 + [days[1]])
    flows = read(tmp_path, "gurekddcup")
    expected = {
        "start_time": 898754414.850626,
        "orig_ip": "172.16.112.20",
        "service": 53,
        "flag": "S0",
        "class": "normal",
    }
    assert row(flows, 0).items() >= expected.items()
    assert (row(flows, 340)["class"], len(flows.columns), flows.summary.periods) == ("ipsweep", 48, [50] * 7)
    assert row(read(tmp_path, "gurekddcup", "service=nominal"), 0)["service"] == "53"
    declared = [line.split(";") for line in shared("samples/gurekddcup/6percent-attributes.txt").read_text().split()]
    types = [(kind != "numeric" and name != "service") for name, kind in declared]
    assert [column.values is not None for column in flows.columns.values()][6:] == types


def test_real_unsw_rows(tmp_path):
    first, last = sorted(shared("samples/unsw-nb15").glob("file*"))
    place(tmp_path, "unsw-nb15", [first, last, last, last])
    flows = read(tmp_path, "unsw-nb15")
    assert row(flows, 0).items() >= {"srcip": "59.166.0.0", "Sload": 500473.9375, "attack_cat": "normal"}.items()
    assert (row(flows, 1)["service"], row(flows, 3400)["stcpb"]) == ("-", 1422136554)
    assert np.isnan([row(flows, 3400)[name] for name in ("is_ftp_login", "ct_ftp_cmd")]).all()
    assert "Label" not in flows.columns
    assert set(read(tmp_path, "unsw-nb15", "class=Label").summary.classes) == {"0", "1"}


def test_the_real_unsw_addresses_give_table_7():
    columns = pd.read_csv(shared("samples/unsw-nb15/addresses.csv")).groupby("column").address
    schemes = map(parse_scheme, ["original", "truncate:8", "truncate:16", "truncate:24"])
    assert [sum(len(set(s.values(list(hosts))[0])) for _, hosts in columns) for s in schemes] == [90, 19, 14, 14]


def test_real_cidds_rows(tmp_path):
    external, week1, week2 = sorted(shared("samples/cidds-001").glob("*.csv"))
    place(tmp_path, "cidds-001", [week1, external, week2, external])
    flows = read(tmp_path, "cidds-001")
    assert flows.summary.periods == [117, 10_000]
    assert row(flows, 0).items() >= {"Proto": "TCP", "Src IP Addr": "192.168.100.5", "Dst Pt": 58844}.items()
    assert [row(flows, number)["Dst IP Addr"] for number in (117, 118)] == ["PUBLIC", "DNS"]
    other = read(tmp_path, "cidds-001", "preparation=B", "date=keep", "mega=1048576", "ports=nominal")
    first = next(n for n in range(other.summary.rows) if row(other, n)["Dst IP Addr"] == "OPENSTACK_NET")
    assert row(other, first)["Bytes"] == pytest.approx(2.1 * 2**20)
    assert (row(other, first)["Date first seen"], row(other, first)["Src Pt"]) == (1489513437.172, "8082")
    assert "PUBLIC" not in other.columns["Src IP Addr"].values


def test_the_quirks_of_the_generated_layouts(official_layouts):
    unsw = read(official_layouts, "unsw-nb15")
    assert set(unsw.summary.classes) == {"normal", "Generic", "Fuzzers", "Exploits", "Backdoor"}
    assert np.nanmax(unsw.columns["dsport"].data) == 0x20205321
    cidds = read(official_layouts, "cidds-001", "preparation=B", "class=attackType")
    assert {2.1e6, 3.3} <= {*cidds.columns["Bytes"].data.tolist(), *cidds.columns["Dst Pt"].data.tolist()}
    assert "0xdb" in cidds.columns["Flags"].values
    assert read(official_layouts, "gurekddcup-6percent").columns["flag"].values == ("SF", "S2", "REJ", "S0")


def test_named_tokens_stay_under_truncation(official_layouts, tmp_path):
    iptrunc(
        "convert", "cidds-001", "--scheme", "truncate:24", "--data", official_layouts, "--out", tmp_path, env=NO_JAVA
    )
    declared = next(line for line in next(tmp_path.glob("*train.arff")).read_text().splitlines() if "Src IP" in line)
    assert set(declared.partition("{")[2][:-1].split(",")) == {"192.0.0.0", "PUBLIC", "DNS", "EXT_SERVER"}


def nested_tar(path):
    """As GureKDDCup comes: an archive of weeks, each of days, each of lists, and in no useful order."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for inner in sorted(path.iterdir(), reverse=True) if path.is_dir() else [None]:
            name = f"{path.name}/{inner.stem}.tar.gz" if inner else path.name
            data = nested_tar(inner) if inner else path.read_bytes()
            (member := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def test_packed_as_published(official_layouts, tmp_path):
    for name in ("gurekddcup", "cidds-001", "unsw-nb15"):
        (tmp_path / name).mkdir()
    [weeks] = (official_layouts / "gurekddcup").iterdir()
    (tmp_path / "gurekddcup" / "gureKddcup.tar.gz").write_bytes(nested_tar(weeks))
    shutil.make_archive(tmp_path / "cidds-001" / "CIDDS-001", "zip", official_layouts / "cidds-001")
    for path in (official_layouts / "unsw-nb15").iterdir():
        (tmp_path / "unsw-nb15" / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
    for name in ("gurekddcup", "cidds-001", "unsw-nb15"):
        packed, loose = read(tmp_path, name), read(official_layouts, name)
        assert packed.summary == loose.summary
        for one, other in zip(packed.columns.values(), loose.columns.values(), strict=True):
            np.testing.assert_array_equal(one.data, other.data)


def test_darpa_weeks_and_the_impossible_date(tmp_path):
    days = ["06/01", "06/07", "06/08", "06/15", "06/22", "06/29", "07/06", "07/19", "07/20", "07/32"]
    (tmp_path / "darpa98").mkdir()
    with zipfile.ZipFile(tmp_path / "darpa98" / "darpa_original.zip", "w") as archive:
        rows = (
            f"172.016.112.020,010.000.000.008,{day}/1998-23:59,{'-' if at else 'smurf'}\n"
            for at, day in enumerate(days)
        )
        archive.writestr("darpa_original.csv", "".join(rows))
    flows = read(tmp_path, "darpa98")
    assert flows.summary.periods == [2, 1, 1, 1, 1, 1, 1]
    assert row(flows, 0) == {"source": "172.16.112.20", "destination": "10.0.0.8", "time": 896745540, "attack": "smurf"}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "lacks UNSW-NB15_2.csv"),
        (lambda path: path.write_bytes(path.read_bytes()[:-60]), "UNSW-NB15_2.csv, line 400"),
        (lambda path: path.write_text("a,b\n"), "has 2 columns, but 49"),
        (lambda path: path.write_text(""), "has no rows"),
        (lambda path: path.write_text(path.read_text().replace("0x000b", "oops")), "'oops' is no number"),
        (
            lambda path: [p.rename(p.with_name("UNSW_NB15_training-set.csv")) for p in list(path.parent.iterdir())],
            "no addresses",
        ),
    ],
)
def test_bad_files(official_layouts, tmp_path, damage, message):
    shutil.copytree(official_layouts / "unsw-nb15", tmp_path / "unsw-nb15")
    damage(tmp_path / "unsw-nb15" / "UNSW-NB15_2.csv")
    assert message in iptrunc("reproduce", "--data", tmp_path, "--out", tmp_path / "out", status=2, env=NO_JAVA)


@pytest.mark.parametrize("assignment", ["cidds-001.klass=x", "cidds-001.class=x", "cidds.class=class", "nonsense"])
def test_bad_settings(assignment):
    with pytest.raises(InputError):
        choose_settings([assignment])


@pytest.mark.parametrize(("rows", "comparable"), [(178_810, True), (178_632, True), (178_631, False)])
def test_a_tenth_of_a_percent_of_the_rows(rows, comparable):
    summary = TableSummary(rows, "", {}, {}, [], rows_read={"gureKddcup6percent.arff": rows})
    assert bool(incomparable(recipes()["gurekddcup-6percent"], summary)) != comparable


def test_check_needs_no_java(official_layouts):
    printed = iptrunc("check", "--data", official_layouts, env=NO_JAVA)
    assert "UNSW-NB15_4.csv: 400 rows, officially 440,044, checksum differs" in printed
    assert "(paper 29052; not comparable)" in printed
    assert "darpa98: absent" in printed
