import argparse
import platform
import sys
import tempfile
from pathlib import Path

import psutil

from benchmarks import rows, training
from harness.engine.java import java_version, weka_version
from harness.execution.resources import cores

PARTS = {
    part.__name__: part
    for part in (
        *(training.darpa98, training.unsw_folds, training.table1_folds, training.cidds_scale, training.unsw_scale),
        *(rows.reading, rows.predicting, rows.k_prefix),
    )
}
NEEDS = {"darpa98": "darpa98", "unsw_folds": "unsw-nb15"}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Ratios to stock Weka and pandas.")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
parser.add_argument("--full", action="store_true", help="the documented sizes")
parser.add_argument("--data", type=Path, default=Path("data"))
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"no such part: {', '.join(unknown)}")

sys.stdout.reconfigure(line_buffering=True)
machine = f"{cores()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.machine()}"
print(f"{machine}, Python {platform.python_version()}, Java {java_version()}, Weka {weka_version()}")
for name in options.parts or PARTS:
    if name in NEEDS and not (options.data / NEEDS[name]).is_dir():
        print(f"{name}: skipped, for {options.data / NEEDS[name]} is absent")
        continue
    with tempfile.TemporaryDirectory() as work:
        PARTS[name](options.data, Path(work), options.full)
