"""From an unlabelled log to SQL: labelling by a long list, converting, and exporting."""

import numpy as np
import pandas as pd

from benchmarks import generated
from benchmarks.measure import iptrunc, timed

_ENTRIES = 100_000


def own_logs(data, work, full):
    """Time `convert` with and without `--labels`, against pandas reading and writing the same CSV; and `export`."""
    cache = ["--cache", work / "cache"]
    for rows in [100_000, 1_000_000] if full else [20_000, 200_000]:
        frame = generated.flow_table(rows).to_pandas()
        frame.drop(columns="label").to_csv(log := work / "log.csv", index=False)
        pandas_seconds, _ = timed(_read_and_write, log, work / "copy.csv")
        print(f"{rows:,} generated rows, which pandas reads and writes in {pandas_seconds:.1f} s")
        convert = ["convert", log, "--scheme", "k-range:16", "--out", work / "converted", *cache]
        labels = ["--labels", _write_list(work / "list.csv", frame["id.orig_h"].unique())]
        runs = {f"convert --to {name}": [*convert, "--to", name] for name in ("csv", "parquet", "arff")}
        runs[f"convert --to csv --labels, {_ENTRIES:,} entries"] = [*convert, "--to", "csv", *labels]
        for name, arguments in runs.items():
            run = iptrunc(*arguments)
            print(f"  {name}: {run.seconds:.1f} s ({run.seconds / pandas_seconds:.2f} times), {run.peak_gib:.2f} GiB")

        frame[: rows // 4].to_csv(work / "train.csv", index=False)
        options = ["--label", "label", "--test", work / "train.csv", "--scheme", "k-prefix:16", "--force", *cache]
        iptrunc("release", work / "train.csv", *options, "--classifier", "J48 -U", "--out", work / "release")
        nodes = len((work / "release" / "tree.txt").read_text().splitlines())
        run = iptrunc("export", work / "release", "--out", work / "tree.sql", *cache)
        print(f"  export of a tree of {nodes:,} lines: {run.seconds:.1f} s, {run.peak_gib:.2f} GiB")


def _read_and_write(source, target):
    pd.read_csv(source).to_csv(target, index=False)


def _write_list(path, hosts):
    """Write a list with some of the log's hosts, many other hosts and networks, and times for every tenth entry."""
    random = np.random.RandomState(0)
    octets = random.randint(1, 224, (_ENTRIES, 4))
    addresses = [f"{a}.{b}.{c}.{d}" if d % 5 else f"{a}.{b}.{c}.0/24" for a, b, c, d in octets]
    addresses[:2000] = hosts[-2000:]
    entries = pd.DataFrame({"address": addresses, "class": random.choice(["scan", "botnet"], _ENTRIES)})
    entries.loc[::10, "start"] = "2023-11-14 23:00"
    entries.to_csv(path, index=False)
    return path
