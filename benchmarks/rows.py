"""Work that grows with the rows: reading each format, predicting, and fitting k-prefix."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import pyarrow.parquet

from benchmarks import generated
from benchmarks.measure import iptrunc, timed
from benchmarks.stock import run_stock
from harness.engine.arff import write_arff
from harness.flows.addresses import Prefix
from harness.flows.choices import ColumnChoices
from harness.flows.load import load
from harness.schemes.kprefix import KPrefix


def _formats(rows, work):
    table = generated.flow_table(rows)
    frame = table.to_pandas()
    text = frame.to_csv(index=False)
    dated = frame.assign(ts=pd.to_datetime(frame.ts, unit="s"))
    argus = dated.assign(ts=dated.ts.dt.strftime("%Y/%m/%d %H:%M:%S.%f"), proto=" " + frame.proto)
    argus["id.orig_p"] = argus["id.orig_p"].astype(object).where(frame.proto != "icmp", "0x0303")
    zeek = "#separator \\x09\n#fields\t" + "\t".join(frame) + "\n#types\ttime\n"
    contents = {
        "CSV": text.encode(),
        "CSV, gzip": gzip.compress(text.encode(), 1),
        "CSV, semicolons, UTF-16": frame.to_csv(index=False, sep=";", decimal=",").encode("utf-16"),
        "Argus": argus.to_csv(index=False).encode(),
        "nfdump": (dated.to_csv(index=False) + "Summary\nflows,bytes,packets\n1,2,3\n").encode(),
        "Zeek": (zeek + frame.to_csv(index=False, header=False, sep="\t")).encode(),
        "Zeek JSON": frame.to_json(orient="records", lines=True).encode(),
    }
    paths = {name: work / f"flows {name}" for name in [*contents, "CSV, zip", "Parquet", "ARFF"]}
    for name, content in contents.items():
        paths[name].write_bytes(content)
    with zipfile.ZipFile(paths["CSV, zip"], "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("flows.csv", text)
    pyarrow.parquet.write_table(table, paths["Parquet"])
    write_arff(paths["ARFF"], load([paths["CSV"]], [], ColumnChoices("label")).columns, np.arange(rows))
    return paths


def reading(data, work, full):
    def best(read):
        return min(timed(read)[0] for _ in range(3))

    sizes, seconds = (100_000, 1_000_000) if full else (20_000, 200_000), {}
    for rows in sizes:
        paths = _formats(rows, work)
        seconds["pandas", rows] = best(lambda paths=paths: pd.read_csv(paths["CSV"]))
        for name, path in paths.items():
            seconds[name, rows] = best(lambda path=path: load([path], [], ColumnChoices("label")))
    print(f"Reading and typing {sizes[0]:,} and {sizes[1]:,} generated rows, against pandas.read_csv on the plain CSV")
    for name in paths:
        small, large = (seconds[name, rows] / seconds["pandas", rows] for rows in sizes)
        growth = seconds[name, sizes[1]] / seconds[name, sizes[0]]
        print(f"  {name:24} {small:.2f} and {large:.2f} times; ten times the rows take {growth:.1f} times as long")


def predicting(data, work, full):
    def log(rows, seed):
        generated.flow_table(rows, seed).drop_columns("ts").to_pandas().to_csv(work / f"{rows}.csv", index=False)
        return work / f"{rows}.csv"

    cache, release = ["--cache", work / "cache"], work / "release"
    iptrunc("release", log(50_000, 1), "--label", "label", "--folds", 2, "--out", release, *cache)
    for rows in (100_000, 1_000_000, 4_000_000) if full else (200_000,):
        predict = ["predict", release, log(rows, 2), "--out", work / "out", *cache]
        ours = iptrunc(*predict)
        print(f"predict, {rows:,} generated rows: {ours.seconds:.1f} s, {ours.peak_gib:.2f} GiB")
        if rows > 1_000_000:  # only to show that memory stays flat
            continue
        iptrunc(*predict, "--arff")
        stock = ["weka.classifiers.trees.J48", "-l", release / "j48.model", "-T", work / "out" / "rows.arff"]
        output = f"weka.classifiers.evaluation.output.prediction.CSV -file {work / 'stock.csv'} -suppress"
        seconds, _ = timed(lambda stock=stock, output=output: run_stock(*stock, "-classifications", output))
        theirs = pd.read_csv(work / "stock.csv").predicted.str.partition(":")[2]
        if list(theirs) != list(pd.read_csv(work / "out" / "predictions.csv")["class"]):
            raise SystemExit("Stock Weka predicts other classes")
        print(f"  stock ({seconds:.1f} s, same classes): {seconds / ours.seconds:.2f} times faster")


def k_prefix(data, work, full):
    for count in (100_000, 1_000_000) if full else (100_000,):
        numbers = np.unique(np.random.RandomState(0).randint(2**32, size=count)).tolist()
        hosts = [str(Prefix(32, number, 32)) for number in numbers]
        seconds, _ = timed(lambda hosts=hosts: KPrefix(16).fit(hosts).values(hosts))
        print(f"k-prefix:16, fitted and applied to {count:,} generated addresses: {seconds:.1f} s")
