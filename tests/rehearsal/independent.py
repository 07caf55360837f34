"""The paper's 440 numbers, worked out from a data folder with pandas, command-line Weka and scipy.

This shares no code with `harness`. It follows the paper, docs/protocol.md and docs/datasets.md.
"""

import re
import subprocess
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

BITS = {"original": 0, "truncate:8": 8, "truncate:16": 16, "truncate:24": 24}
TRUNCATIONS = list(BITS)[1:]
WEKA = Path(find_spec("weka").submodule_search_locations[0]) / "lib" / "*"


class Dataset:
    """Columns are numbered, the class is the last, and a numeric column holds floats."""

    def __init__(self, frame, week, addresses, nominal, declared=None):
        frame = frame.set_axis(range(frame.shape[1]), axis=1).reset_index(drop=True)
        self.label = frame.columns[-1]
        self.nominal = {*addresses, *nominal, self.label}
        self.frame = frame.apply(lambda c: c.str.strip() if c.name in self.nominal else c.map(number).astype(float))
        self.week, self.addresses, self.declared = np.asarray(week), addresses, declared


def number(text):
    text = text.strip()
    if text in ("", "-"):
        return np.nan
    if text.startswith("0x"):
        return int(text, 16)
    return float(text[:-1].strip() + "e6") if text.endswith("M") else float(text)


def read(paths, **options):
    return [pd.read_csv(path, dtype=str, keep_default_na=False, **options) for path in paths]


def weeks(parts, numbers):
    return np.repeat(numbers, [len(part) for part in parts])


def gure_6percent(folder):
    [path] = folder.rglob("*.arff")
    header, _ = path.read_text().split("@data")
    types = re.findall(r"(?m)^@attribute \S+ (.*)", header)
    declared = {at: kind.strip("{}").split(",") for at, kind in enumerate(types) if kind != "numeric"}
    [frame] = read([path], header=None, skiprows=header.count("\n") + 1)
    return Dataset(frame, np.ones(len(frame)), [4, 5], declared, declared)


def gure(folder):
    days = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
    paths = [next(folder.rglob(f"Week{week}/{day}/*.list")) for week in range(1, 8) for day in days]
    parts = read(paths, header=None, sep=" ")
    frame = pd.concat(parts).replace({47: {"": "normal"}})
    return Dataset(frame, weeks(parts, np.repeat(range(1, 8), 5)), [4, 5], [7, 9, 12, 17, 19, 26, 27])


def unsw(folder):
    parts = read(sorted(folder.glob("*.csv")), header=None, encoding="utf-8-sig")
    frame = pd.concat(parts).drop(columns=48)
    frame[47] = frame[47].str.strip().replace({"": "normal", "Backdoors": "Backdoor"})
    return Dataset(frame, weeks(parts, [1, 2, 3, 4]), [0, 2], [4, 5, 13])


def cidds(folder):
    parts = read(sorted(folder.rglob("*internal*.csv")))
    frame = pd.concat(parts).loc[:, "Duration":"class"]
    for name in ("Src IP Addr", "Dst IP Addr"):
        frame[name] = frame[name].str.replace(r"^\d+_\d+$", "PUBLIC", regex=True)
    return Dataset(frame, weeks(parts, [1, 2]), [2, 4], [1, 9])


def truncate(host, bits):
    if host.count(".") != 3:
        return host  # one of CIDDS-001's names
    octets = [str(int(octet)) for octet in host.split(".")]
    return ".".join(octets[: 4 - bits // 8] + ["0"] * (bits // 8))


def write_arff(path, frame, declared):
    lines = ["@relation rehearsal"]
    for column in frame:
        values = ",".join(f"'{value}'" for value in declared.get(column, ()))
        lines.append(f"@attribute c{column} " + (f"{{{values}}}" if column in declared else "numeric"))
    lines.append("@data")
    for row in frame.itertuples(index=False):
        cells = []
        for column, cell in zip(frame, row, strict=True):
            if column in declared:
                cells.append(f"'{cell}'" if cell in declared[column] else "?")
            else:
                cells.append("?" if np.isnan(cell) else repr(cell))
        lines.append(",".join(cells))
    path.write_text("\n".join(lines) + "\n")


def run_cell(dataset, cut, bits, work):
    """Trains on the weeks up to `cut` and tests on the rest; or, without `cut`, cross-validates."""
    frame = dataset.frame.copy()
    for column in dataset.addresses:
        frame[column] = [truncate(host, bits) for host in frame[column]]
    train, test = (frame[dataset.week <= cut], frame[dataset.week > cut]) if cut else (frame, frame)
    if dataset.declared:
        declared = dict(dataset.declared)
        for column in dataset.addresses:
            declared[column] = list(dict.fromkeys(truncate(host, bits) for host in declared[column]))
    else:
        declared = {column: list(train[column].unique()) for column in dataset.nominal}
        declared[dataset.label] = list(frame[dataset.label].unique())
    write_arff(work / "train.arff", train, declared)
    evaluation = []
    if cut:
        write_arff(work / "test.arff", test, declared)
        evaluation = ["-T", work / "test.arff"]
    command = ["java", "-cp", WEKA, "weka.classifiers.trees.J48", "-v", "-t", work / "train.arff", *evaluation]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout

    rows = re.findall(r"(?m)^([\d ]+)\|", output.split("Confusion Matrix")[-1])
    matrix = np.array([row.split() for row in rows], int)
    actual, right = matrix.sum(axis=1), matrix.diagonal()
    tpr = right.sum() / actual.sum()
    fpr = np.average((matrix.sum(axis=0) - right) / (actual.sum() - actual), weights=actual)
    source, destination = (train[column].nunique() for column in dataset.addresses)
    hosts = dataset.frame.loc[train.index]
    behind = [hosts[c][hosts[c].str.count(r"\.") == 3].groupby(train[c]).nunique() for c in dataset.addresses]
    return {
        "accuracy": 100 * tpr,
        **{"tpr": tpr, "fpr": fpr, "tnr": 1 - fpr, "fnr": 1 - tpr},
        "nodes": int(re.search(r"Size of the tree :\s+(\d+)", output)[1]),
        "leaves": int(re.search(r"Number of Leaves  :\s+(\d+)", output)[1]),
        **{"source_addresses": source, "destination_addresses": destination},
        **{"addresses": source + destination, "train_addresses": source + destination},
        "test_addresses": sum(test[column].nunique() for column in dataset.addresses),
        "lone_hosts": sum(int((sizes == 1).sum()) for sizes in behind),
    }


def run_cells(data, work):
    """The measures of the paper's 44 cells, by dataset, training set and scheme."""
    readers = {"gurekddcup-6percent": gure_6percent, "gurekddcup": gure, "unsw-nb15": unsw, "cidds-001": cidds}
    cells = {}
    for name, reader in readers.items():
        dataset = reader(data / name)
        for cut in range(1, int(dataset.week.max())) or [None]:
            train = "all" if cut is None else "1" if cut == 1 else f"1~{cut}"
            for scheme, bits in BITS.items():
                cells[name, train, scheme] = run_cell(dataset, cut, bits, work)
    return cells


def table_1(ours, original, is_original):
    for measure in ("accuracy", "tpr", "fpr", "tnr", "fnr"):
        yield 1, measure, f"{ours[measure]:.4f}"
    for measure in ("nodes", "leaves", "source_addresses", "destination_addresses", "addresses"):
        yield 1, measure, str(ours[measure])
    if not is_original:
        yield 1, "accuracy_change", f"{ours['accuracy'] - original['accuracy']:z.4f}"
        for measure in ("nodes", "leaves", "addresses"):
            reduction = original[measure] - ours[measure]
            yield 1, f"{measure}_reduction", str(reduction)
            yield 1, f"{measure}_reduction_percent", f"{100 * reduction / original[measure]:z.4f}"


def tables_3_to_8(ours, original, is_original):
    yield 3, "accuracy", f"{ours['accuracy']:.4f}"
    for table, measure in ((4, "nodes"), (7, "train_addresses"), (7, "test_addresses")):
        yield table, measure, str(ours[measure])
    if not is_original:
        yield 5, "accuracy_change", f"{ours['accuracy'] - original['accuracy']:z.4f}"
        for table, measure in ((6, "nodes"), (8, "train_addresses"), (8, "test_addresses")):
            change = ours[measure] - original[measure]
            yield table, f"{measure}_change", str(change)
            yield table, f"{measure}_change_percent", f"{100 * change / original[measure]:z.2f}"


def table_9(cells, scheme):
    def accuracies(wanted):
        return np.array([round(1e4 * cell["accuracy"]) for (*_, name), cell in cells.items() if name == wanted])

    test = stats.wilcoxon(accuracies(scheme) - accuracies("original"), correction=False, method="asymptotic")
    yield 9, "result", "Significant" if test.pvalue < 0.05 else "Not Significant"
    yield 9, "z", f"{test.zstatistic:z.4f}"
    yield 9, "w", f"{test.statistic:g}"


def printed_numbers(cells):
    """Each number as the paper would print it, with its table, by dataset, training set, scheme and measure."""
    numbers = {}
    for (name, train, scheme), ours in cells.items():
        tables = table_1 if train == "all" else tables_3_to_8
        for table, measure, text in tables(ours, cells[name, train, "original"], scheme == "original"):
            numbers[name, train, scheme, measure] = table, text
    for scheme in TRUNCATIONS:
        for table, measure, text in table_9(cells, scheme):
            numbers["all", "all", scheme, measure] = table, text
    return numbers
