"""The command line of the benchmarks."""

import argparse
import platform
import sys
import tempfile
from pathlib import Path

import psutil

from benchmarks import own_logs, rows, training
from benchmarks.measure import GIB
from harness.engine.java import java_version, weka_version
from harness.execution.resources import cores

# Each part takes the data folder, an empty folder to work in, and whether to run at the documented sizes.
PARTS = {
    "darpa98": training.darpa98,
    "unsw_folds": training.unsw_folds,
    "ctu13_folds": training.ctu13_folds,
    "wide": training.wide,
    "cidds_scale": training.cidds_scale,
    "reading": rows.reading,
    "predicting": rows.predicting,
    "unseen_hosts": rows.unseen_hosts,
    "own_logs": own_logs.own_logs,
    "fitting": rows.fitting,
}
# The other parts generate their data.
NEEDED_DATASET = {"darpa98": "darpa98", "unsw_folds": "unsw-nb15", "ctu13_folds": "ctu13", "wide": "unsw-nb15"}


def main():
    """Run the parts that the command line names, or else all of them."""
    options = _parse_options()
    sys.stdout.reconfigure(line_buffering=True)  # a long run shows its progress through a pipe too
    print(_describe_machine())
    for name in options.parts or PARTS:
        _run_part(name, options.data, options.full)


def _parse_options():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Ratios to stock Weka and pandas.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--full", action="store_true", help="the documented sizes")
    parser.add_argument("--data", type=Path, default=Path("data"))
    options = parser.parse_args()
    unknown = [name for name in options.parts if name not in PARTS]
    if unknown:
        parser.error(f"no such part: {', '.join(unknown)}")
    return options


def _describe_machine():
    hardware = f"{cores()} cores, {psutil.virtual_memory().total / GIB:.0f} GiB, {platform.machine()}"
    return f"{hardware}, Python {platform.python_version()}, Java {java_version()}, Weka {weka_version()}"


def _run_part(name, data, full):
    if name in NEEDED_DATASET:
        folder = data / NEEDED_DATASET[name]
        if not folder.is_dir():
            print(f"{name}: skipped, for {folder} is absent")
            return
    with tempfile.TemporaryDirectory() as work:
        PARTS[name](data, Path(work), full)


if __name__ == "__main__":
    main()
