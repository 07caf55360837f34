"""Work that grows with the rows: reading each format, predicting, and fitting a scheme."""

import gzip
import re
import zipfile

import numpy as np
import pandas as pd
import pyarrow.parquet

from benchmarks import generated
from benchmarks.measure import iptrunc, timed
from benchmarks.stock import run_stock
from harness.engine.arff import write_arff
from harness.engine.learner import J48
from harness.flows.addresses import Prefix
from harness.flows.choices import ColumnChoices
from harness.flows.load import load
from harness.schemes.kprefix import KPrefix
from harness.schemes.krange import KRange

_REPEATS = 3
_TRAINING_ROWS = 50_000
_MOST_ROWS_FOR_STOCK = 1_000_000  # larger logs only show that our memory stays flat
_IPV4_BITS = 32
_K = 16
_ROWS_A_NETWORK = 48


def reading(data, work, full):
    """Time reading a generated log in each format, against `pandas.read_csv` on the plain CSV."""
    few, many = (100_000, 1_000_000) if full else (20_000, 200_000)
    pandas_on_few, ours_on_few = _reading_seconds(few, work)
    pandas_on_many, ours_on_many = _reading_seconds(many, work)
    print(f"Reading and typing {few:,} and {many:,} generated rows, against pandas.read_csv on the plain CSV")
    for name in ours_on_few:
        small = ours_on_few[name] / pandas_on_few
        large = ours_on_many[name] / pandas_on_many
        growth = ours_on_many[name] / ours_on_few[name]
        print(f"  {name:24} {small:.2f} and {large:.2f} times; ten times the rows take {growth:.1f} times as long")


def _reading_seconds(rows, work):
    """Return the seconds that pandas takes on the plain CSV, and ours by format."""
    paths = _write_formats(rows, work)
    pandas_seconds = _best_seconds(pd.read_csv, paths["CSV"])
    our_seconds = {name: _best_seconds(_load, path) for name, path in paths.items()}
    return pandas_seconds, our_seconds


def _best_seconds(read, path):
    return min(timed(read, path)[0] for _ in range(_REPEATS))


def _load(path):
    return load([path], [], ColumnChoices("label"))


def _write_formats(rows, work):
    """Write one generated log in every format, and return the paths by format."""
    table = generated.flow_table(rows)
    frame = table.to_pandas()
    csv = frame.to_csv(index=False).encode()
    contents = {
        "CSV": csv,
        "CSV, gzip": gzip.compress(csv, compresslevel=1),
        "CSV, semicolons, UTF-16": frame.to_csv(index=False, sep=";", decimal=",").encode("utf-16"),
        "Argus": _as_argus(frame).encode(),
        "nfdump": _as_nfdump(frame).encode(),
        "Zeek": _as_zeek(frame).encode(),
        "Zeek JSON": frame.to_json(orient="records", lines=True).encode(),
    }
    paths = {name: work / f"flows {name}" for name in [*contents, "CSV, zip", "Parquet", "ARFF"]}
    for name, content in contents.items():
        paths[name].write_bytes(content)
    with zipfile.ZipFile(paths["CSV, zip"], "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("flows.csv", csv)
    pyarrow.parquet.write_table(table, paths["Parquet"])
    write_arff(paths["ARFF"], _load(paths["CSV"]).columns, np.arange(rows))
    return paths


def _as_argus(frame):
    """Write dates with slashes, padded protocols, and hexadecimal ports for ICMP."""
    argus = frame.copy()
    argus["ts"] = pd.to_datetime(frame.ts, unit="s").dt.strftime("%Y/%m/%d %H:%M:%S.%f")
    argus["proto"] = " " + frame.proto
    argus["id.orig_p"] = frame["id.orig_p"].astype(object).mask(frame.proto == "icmp", "0x0303")
    return argus.to_csv(index=False)


def _as_nfdump(frame):
    dated = frame.assign(ts=pd.to_datetime(frame.ts, unit="s"))
    return dated.to_csv(index=False) + "Summary\nflows,bytes,packets\n1,2,3\n"


def _as_zeek(frame):
    fields = "\t".join(frame.columns)
    header = f"#separator \\x09\n#fields\t{fields}\n#types\ttime\n"
    return header + frame.to_csv(index=False, header=False, sep="\t")


def predicting(data, work, full):
    """Time `predict` on generated logs, against stock Weka with the same model."""
    cache = ["--cache", work / "cache"]
    release, out = work / "release", work / "out"
    training_log = _write_log(work, _TRAINING_ROWS, seed=1)
    iptrunc(
        "release", training_log, "--label", "label", "--scheme", "k-prefix:16", "--folds", 2, "--out", release, *cache
    )
    sizes = [100_000, 1_000_000, 4_000_000] if full else [200_000]
    for rows in sizes:
        predict = ["predict", release, _write_log(work, rows, seed=2), "--out", out, *cache]
        ours = iptrunc(*predict)
        print(f"predict, {rows:,} generated rows: {ours.seconds:.1f} s, {ours.peak_gib:.2f} GiB")
        if rows <= _MOST_ROWS_FOR_STOCK:
            iptrunc(*predict, "--arff")
            seconds = _predict_with_stock(release, out, work)
            print(f"  stock ({seconds:.1f} s, same classes): {seconds / ours.seconds:.2f} times faster")


def _write_log(work, rows, seed):
    path = work / f"{rows}.csv"
    generated.flow_table(rows, seed).drop_columns("ts").to_pandas().to_csv(path, index=False)
    return path


def _predict_with_stock(release, out, work):
    """Return the seconds that stock Weka takes on the rows in `out`, and check that it predicts our classes."""
    stock_csv = work / "stock.csv"
    output = f"weka.classifiers.evaluation.output.prediction.CSV -file {stock_csv} -suppress"
    arguments = [J48, "-l", release / "j48.model", "-T", out / "rows.arff", "-classifications", output]
    seconds, _ = timed(run_stock, *arguments)
    # Weka puts the number of a class before its name, as in `2:scan`.
    theirs = [cell.partition(":")[2] for cell in pd.read_csv(stock_csv).predicted]
    ours = list(pd.read_csv(out / "predictions.csv")["class"])
    if theirs != ours:
        raise SystemExit("Stock Weka predicts other classes")
    return seconds


def unseen_hosts(data, work, full):
    """Time `predict` on hosts that a tree with a subtree for each of many networks has never seen."""
    for networks in [1_000, 10_000] if full else [100]:
        random = np.random.RandomState(0)
        network = np.arange(networks).repeat(_ROWS_A_NETWORK)
        size = random.randint(1000, size=len(network))
        is_attack = (size > random.randint(200, 800, networks)[network]) ^ (network % 2 == 0)
        hosts = [f"10.{each // 256}.{each % 256}.{row % _K}" for row, each in enumerate(network)]
        log = pd.DataFrame({"src": hosts, "bytes": size, "label": np.where(is_attack, "attack", "benign")})
        log.to_csv(work / "train.csv", index=False)
        log[::10].to_csv(work / "test.csv", index=False)
        pd.DataFrame({"src": "192.0.2.1", "bytes": random.randint(1000, size=300 * networks)}).to_csv(
            work / "new.csv", index=False
        )
        options = ["--label", "label", "--scheme", "truncate:8", "--test", work / "test.csv", "--force"]
        made = iptrunc("release", work / "train.csv", *options, "--out", work / "release", "--cache", work / "cache")
        nodes = re.search(r"Nodes in the tree: ([\d,]+)", made.output)[1]
        ours = iptrunc("predict", work / "release", work / "new.csv", "--out", work / "out", "--cache", work / "cache")
        print(
            f"predict, {300 * networks:,} rows of an unseen host, {nodes} nodes: "
            f"{ours.seconds:.1f} s, {ours.peak_gib:.2f} GiB"
        )


def fitting(data, work, full):
    """Time fitting a scheme to generated addresses and applying it to them."""
    for count in [100_000, 1_000_000] if full else [100_000]:
        numbers = np.unique(np.random.RandomState(0).randint(2**_IPV4_BITS, size=count)).tolist()
        hosts = [str(Prefix(_IPV4_BITS, number, _IPV4_BITS)) for number in numbers]
        for scheme in (KPrefix(_K), KRange(_K)):
            seconds, _ = timed(_fit_and_apply, scheme, hosts)
            print(f"{scheme.name}, fitted and applied to {count:,} generated addresses: {seconds:.1f} s")


def _fit_and_apply(scheme, hosts):
    return scheme.fit(hosts).values(hosts)
