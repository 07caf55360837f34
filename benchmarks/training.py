"""Whole studies: against stock Weka, against Weka's own training time, and at the paper's scale."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd

from benchmarks import generated
from benchmarks.measure import iptrunc, timed
from benchmarks.stock import printed_commands, run_stock, stock_counts
from harness.datasets.catalogue import recipes
from harness.defaults import PAPER_SCHEMES
from harness.execution.resources import cores

SCHEMES = [f"--scheme={scheme}" for scheme in PAPER_SCHEMES]


def _training_seconds(out):
    return sum(cell["training_seconds"] for cell in json.loads((out / "run.json").read_text())["cells"].values())


def _cold_and_again(title, work, *arguments):
    """Returns the cold run and its results."""
    options = [*arguments, "--out", work / "out", "--cache", work / "cache"]
    cold, again = iptrunc(*options), iptrunc(*options)
    limit = _training_seconds(work / "out") / cores()
    print(f"{title}: {cold.seconds:.1f} s, {cold.peak_gib:.1f} GiB")
    print(f"  against Weka's own training time over the cores ({limit:.1f} s): {cold.seconds / limit:.2f} times")
    print(
        f"  the same command again: {again.seconds / cold.seconds:.3f} of the time, JVM started: {again.started_java}"
    )
    shutil.rmtree(work / "cache")
    return cold, pd.read_csv(work / "out" / "results.csv", dtype={"train": str})


def _against_stock(ours, results, commands, side_by_side):
    for jobs in side_by_side:
        with ThreadPoolExecutor(jobs) as threads:
            seconds, found = timed(lambda: list(threads.map(lambda words: stock_counts(run_stock(*words)), commands)))
        for counts, row in zip(found, results.to_dict("records"), strict=True):
            if counts != {name: row[name] for name in counts} or len(counts) < 4:
                raise SystemExit(f"Stock Weka counts {counts}, but the harness {row}")
        print(f"  stock, {jobs} at a time ({seconds:.1f} s, same counts): {seconds / ours.seconds:.2f} times faster")


def _converted(results, data, work):
    options = ["--data", data, "--out", work / "arff", "--cache", work / "cache"]
    runs = (
        iptrunc("convert", r.dataset, "--scheme", r.scheme, "--train", r.train, *options) for r in results.itertuples()
    )
    return [printed_commands(run.output)[0] for run in runs]


def darpa98(data, work, full):
    """Quick: only the scheme on which stock Weka is quickest, so the ratio is far lower."""
    schemes = SCHEMES if full else SCHEMES[-1:]
    title = f"darpa98, {6 * len(schemes)} cells"
    ours, results = _cold_and_again(title, work, "reproduce", "--only", "darpa98", "--data", data, *schemes)
    _against_stock(ours, results, _converted(results, data, work), [2])


def unsw_folds(data, work, full):
    """The sample's four files as one CSV, through `study`."""
    names = list(recipes()["unsw-nb15"].layout(generated.SETTINGS["unsw-nb15"]).kinds)
    parts = (pd.read_csv(path, names=names, dtype=str) for path in sorted((data / "unsw-nb15").glob("*.csv")))
    pooled = pd.concat(parts)[:: 1 if full else 5]
    pooled["attack_cat"] = pooled.attack_cat.fillna("normal").str.strip().replace("Backdoors", "Backdoor")
    pooled.to_csv(work / "pooled.csv", index=False)
    study = ["study", work / "pooled.csv", "--label", "attack_cat", *SCHEMES]
    ours, results = _cold_and_again(f"UNSW-NB15 sample, {len(pooled):,} rows, 10-fold", work, *study)
    iptrunc(*study, "--folds", 2, "--arff", work / "arff", "--out", work / "out", "--cache", work / "cache")
    commands = [["weka.classifiers.trees.J48", "-t", work / "arff" / f"{cell}.arff"] for cell in results.cell]
    _against_stock(ours, results, commands, [1, 2])


def table1_folds(data, work, full):
    generated.gure_6percent(work, rows := 178_810 if full else 10_000)
    title = f"Generated data of Table 1's shape, {rows:,} rows, 10-fold"
    ours, results = _cold_and_again(title, work, "reproduce", "--data", work)
    _against_stock(ours, results, _converted(results, work, work), [1, 2])


def _scale(dataset, write, work, full):
    official = [file.rows for file in recipes()[dataset].files if file.rows]
    for part in (10, 1) if full else (100,):
        write(work / "data", sizes := [rows // part for rows in official])
        folders = ["--data", work / "data", "--cache", work / "cache"]
        own = iptrunc("convert", dataset, "--scheme", "truncate:8", "--out", work / "arff", *folders)
        shutil.rmtree(work / "arff")
        shutil.rmtree(work / "cache")
        run = iptrunc("reproduce", "--out", work / "out", *folders)
        print(f"Generated data of {dataset}'s shape, {sum(sizes):,} rows: {run.seconds:.0f} s, {run.peak_gib:.1f} GiB")
        print(f"  Weka's own training time, summed: {_training_seconds(work / 'out'):.0f} s")
        print(f"  our own part, from the files to one cell's ARFF: {own.seconds:.1f} s, {own.peak_gib:.2f} GiB")
        print(f"  {next(line for line in run.output.splitlines() if 'Disk' in line)}")


def cidds_scale(data, work, full):
    _scale("cidds-001", generated.cidds, work, full)


def unsw_scale(data, work, full):
    _scale("unsw-nb15", generated.unsw, work, full)
