"""Whole studies: against stock Weka, against Weka's own training time, and at the paper's scale."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd

from benchmarks import generated
from benchmarks.measure import iptrunc, timed
from benchmarks.stock import COUNTS, printed_commands, run_stock, stock_counts
from harness.datasets.catalogue import recipes
from harness.defaults import PAPER_SCHEMES
from harness.engine.learner import J48
from harness.execution.resources import cores

_SCHEME_OPTIONS = [f"--scheme={scheme}" for scheme in PAPER_SCHEMES]
_TABLE_1_ROWS = 178_810
_QUICK_UNSW_STEP = 5  # a quick run takes every fifth row


def darpa98(data, work, full):
    """Time `reproduce` on darpa98, against stock Weka.

    A quick run has only the scheme on which stock Weka is quickest, so its ratio is far lower.
    """
    schemes = _SCHEME_OPTIONS if full else _SCHEME_OPTIONS[-1:]
    splits = recipes()["darpa98"].weeks - 1
    title = f"darpa98, {splits * len(schemes)} cells"
    ours, results = _run_twice(title, work, ["reproduce", "--only", "darpa98", "--data", data, *schemes])
    _compare_with_stock(ours, results, _stock_commands(results, data, work), job_counts=[2])


def unsw_folds(data, work, full):
    """Time `study` on the UNSW-NB15 sample's four files as one CSV, against stock Weka."""
    pooled = _pool_unsw(data / "unsw-nb15")
    if not full:
        pooled = pooled[::_QUICK_UNSW_STEP]
    pooled.to_csv(work / "pooled.csv", index=False)
    study = ["study", work / "pooled.csv", "--label", "attack_cat", *_SCHEME_OPTIONS]
    ours, results = _run_twice(f"UNSW-NB15 sample, {len(pooled):,} rows, 10-fold", work, study)
    # This run is only for its ARFF files, so it has the fewest folds.
    iptrunc(*study, "--folds", 2, "--arff", work / "arff", "--out", work / "out", "--cache", work / "cache")
    commands = [[J48, "-t", work / "arff" / f"{cell}.arff"] for cell in results.cell]
    _compare_with_stock(ours, results, commands, job_counts=[1, 2])


def table1_folds(data, work, full):
    """Time `reproduce` on generated data of the shape of the paper's Table 1, against stock Weka."""
    rows = _TABLE_1_ROWS if full else 10_000
    generated.gure_6percent(work, rows)
    title = f"Generated data of Table 1's shape, {rows:,} rows, 10-fold"
    ours, results = _run_twice(title, work, ["reproduce", "--data", work])
    _compare_with_stock(ours, results, _stock_commands(results, work, work), job_counts=[1, 2])


def cidds_scale(data, work, full):
    """Measure time, memory and disk on generated data of CIDDS-001's shape."""
    _measure_scale("cidds-001", generated.cidds, work, full)


def unsw_scale(data, work, full):
    """Measure time, memory and disk on generated data of UNSW-NB15's shape."""
    _measure_scale("unsw-nb15", generated.unsw, work, full)


def _pool_unsw(folder):
    names = list(generated.column_kinds("unsw-nb15"))
    pooled = pd.concat(pd.read_csv(path, names=names, dtype=str) for path in sorted(folder.glob("*.csv")))
    pooled["attack_cat"] = pooled.attack_cat.fillna("normal").str.strip().replace("Backdoors", "Backdoor")
    return pooled


def _run_twice(title, work, arguments):
    """Time a command with an empty cache and then with a full one. Return the first run and the results."""
    command = [*arguments, "--out", work / "out", "--cache", work / "cache"]
    cold = iptrunc(*command)
    again = iptrunc(*command)
    limit = _training_seconds(work / "out") / cores()
    share = again.seconds / cold.seconds
    print(f"{title}: {cold.seconds:.1f} s, {cold.peak_gib:.1f} GiB")
    print(f"  against Weka's own training time over the cores ({limit:.1f} s): {cold.seconds / limit:.2f} times")
    print(f"  the same command again: {share:.3f} of the time, JVM started: {again.started_java}")
    shutil.rmtree(work / "cache")
    return cold, pd.read_csv(work / "out" / "results.csv", dtype={"train": str})


def _training_seconds(out):
    cells = json.loads((out / "run.json").read_text())["cells"]
    return sum(cell["training_seconds"] for cell in cells.values())


def _stock_commands(results, data, work):
    """Write the ARFF files of each row of the results, and return stock Weka's arguments for each."""
    folders = ["--data", data, "--out", work / "arff", "--cache", work / "cache"]
    commands = []
    for row in results.itertuples():
        converted = iptrunc("convert", row.dataset, "--scheme", row.scheme, "--train", row.train, *folders)
        commands.append(printed_commands(converted.output)[0])
    return commands


def _compare_with_stock(ours, results, commands, job_counts):
    """Time stock Weka with each number of commands side by side, and check that it counts what we count."""
    for jobs in job_counts:
        seconds, counts_by_row = timed(_run_side_by_side, commands, jobs)
        for counts, row in zip(counts_by_row, results.to_dict("records"), strict=True):
            if counts != {name: row[name] for name in COUNTS}:
                raise SystemExit(f"Stock Weka counts {counts}, but the harness {row}")
        print(f"  stock, {jobs} at a time ({seconds:.1f} s, same counts): {seconds / ours.seconds:.2f} times faster")


def _run_side_by_side(commands, jobs):
    with ThreadPoolExecutor(jobs) as threads:
        runs = [threads.submit(run_stock, *arguments) for arguments in commands]
        return [stock_counts(run.result()) for run in runs]


def _measure_scale(dataset, write_dataset, work, full):
    official_sizes = [file.rows for file in recipes()[dataset].files if file.rows]
    folders = ["--data", work / "data", "--cache", work / "cache"]
    divisors = [10, 1] if full else [100]
    for divisor in divisors:
        sizes = [rows // divisor for rows in official_sizes]
        write_dataset(work / "data", sizes)
        own = iptrunc("convert", dataset, "--scheme", "truncate:8", "--out", work / "arff", *folders)
        shutil.rmtree(work / "arff")
        shutil.rmtree(work / "cache")
        run = iptrunc("reproduce", "--out", work / "out", *folders)
        disk_line = next(line for line in run.output.splitlines() if "Disk" in line)
        print(f"Generated data of {dataset}'s shape, {sum(sizes):,} rows: {run.seconds:.0f} s, {run.peak_gib:.1f} GiB")
        print(f"  Weka's own training time, summed: {_training_seconds(work / 'out'):.0f} s")
        print(f"  our own part, from the files to one cell's ARFF: {own.seconds:.1f} s, {own.peak_gib:.2f} GiB")
        print(f"  {disk_line}")
