"""Each dataset as one gzipped ARFF file for each scheme, with all its rows, as the paper converted them."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from harness.engine.arff import write_arff
from harness.errors import InputError
from harness.execution.cache import cache_key
from harness.execution.resources import cores
from harness.experiment.cells import Experiment, file_stem
from harness.experiment.prepare import prepare
from harness.experiment.runner import Runner
from harness.files import atomically, locked, sha256
from harness.flows.table import FlowTable
from harness.schemes.base import Scheme
from harness.terminal import Say

_LEDGER = ".iptrunc-arff"  # for each file that we wrote, what it was made from and its checksum


def write_whole_files(
    runner: Runner, experiments: Sequence[Experiment], schemes: Sequence[Scheme], folder: Path, say: Say
) -> None:
    """Write the files into `folder`, except those that are there, made from the same input, and unchanged."""
    with locked(folder, leave_no_trace=True):
        ledger = _read_ledger(folder)
        outdated = {}
        for experiment in experiments:
            for scheme in schemes:
                path = folder / f"{file_stem(experiment.input.name, scheme.name)}.arff.gz"
                made_from = cache_key(experiment.checksums, experiment.input.how_read, scheme)
                if path.exists() and path.name not in ledger:
                    raise InputError(f"{path} was not written by iptrunc. Move it, or choose another --arff.")
                if not path.exists() or ledger[path.name] != [made_from, sha256(path)]:
                    outdated[path] = experiment, scheme, made_from
        up_to_date = len(experiments) * len(schemes) - len(outdated)
        say(f"ARFF files in {folder}: {len(outdated)} to write, {up_to_date} up to date.")

        # Listed before they appear, so that the run after a crash still knows them as ours.
        ledger.update({path.name: [] for path in outdated})
        _write_ledger(folder, ledger)
        threads = ThreadPoolExecutor(min(cores(), len(schemes)))
        try:
            writing = {
                path: threads.submit(_write, runner.table(experiment.input), experiment, scheme, path)
                for path, (experiment, scheme, _) in outdated.items()
            }
            for path, (_, _, made_from) in outdated.items():
                writing[path].result()
                ledger[path.name] = [made_from, sha256(path)]
                _write_ledger(folder, ledger)
        finally:
            threads.shutdown(cancel_futures=True)


def _write(table: Path, experiment: Experiment, scheme: Scheme, path: Path) -> None:
    flows = FlowTable.load(table)
    rows = np.arange(flows.summary.rows)
    prepared = prepare(flows, scheme, rows, replace(experiment.input.declaration, from_all_rows=True))
    with atomically(path) as temporary:
        write_arff(temporary, prepared.columns, rows, relation=path.name.removesuffix(".arff.gz"), gzipped=True)


def _read_ledger(folder: Path) -> dict[str, list[str]]:
    try:
        return dict(json.loads((folder / _LEDGER).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _write_ledger(folder: Path, ledger: dict[str, list[str]]) -> None:
    with atomically(folder / _LEDGER) as temporary:
        temporary.write_text(json.dumps(ledger))
