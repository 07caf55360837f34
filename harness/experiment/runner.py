"""Running experiments: take what the cache has, train the rest, and survive a worker's failure."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from harness.engine.learner import Learner
from harness.errors import InputError, WorkerError
from harness.execution.cache import Cache, cache_key
from harness.execution.pools import Pool, open_pool, tables_in
from harness.execution.resources import GIB, Resources, check_disk, give_back_memory
from harness.experiment.cells import Cell, Experiment, Input, Outcome
from harness.experiment.estimates import table_bytes
from harness.experiment.sharing import CellGroup, group_cells
from harness.experiment.training import Training, run_training
from harness.files import sha256
from harness.flows.table import FlowTable
from harness.flows.unpacking import require_file
from harness.privacy.placeholders import Secrets
from harness.results.splits import all_splits
from harness.schemes.base import Scheme
from harness.terminal import Say, progress, say

Pending = tuple[CellGroup, Training]


class _Stamp(NamedTuple):
    """Enough to notice that a file was written to."""

    size: int
    modified: int

    @staticmethod
    def of(path: Path) -> "_Stamp":
        status = require_file(path).stat()
        return _Stamp(status.st_size, status.st_mtime_ns)


class Runner:
    """Plans and runs the experiments of one command. `open_runner` makes one."""

    def __init__(self, resources: Resources, cache: Cache, scratch: Path, say: Say) -> None:
        self.resources = resources
        self.cache = cache
        self.scratch = scratch
        self.meanwhile: Callable[[], object] = lambda: None  # what to do while the last training leaves cores idle
        self._say = say
        self._stamps: dict[Path, _Stamp] = {}  # of each file when its checksum was taken

    def plan(self, source: Input, schemes: Sequence[Scheme], learners: Sequence[Learner]) -> Experiment:
        """List the cells of one input. Its files are read, unless the cache knows what is in them."""
        self._stamps |= {path: _Stamp.of(path) for path in source.paths}
        checksums = [sha256(path) for path in source.paths]
        key = cache_key(checksums, source.how_read)
        known = self.cache.get(key)
        if known is None:
            flows = FlowTable.load(self.table(source))
            known = flows.summary, Secrets.of(flows)
            self.cache.put(key, known)
        summary, secrets = known

        if source.cross_validation and summary.rows < source.cross_validation.folds:
            raise InputError(
                f"{source.paths[0]}: {summary.rows} rows are fewer than {source.cross_validation.folds} folds. "
                "Give more rows, or lower --folds."
            )
        cells = [
            Cell(source.name, split, scheme, learner, source.declaration_for(split))
            for learner in learners
            for split in all_splits(len(summary.periods), source.cross_validation)
            for scheme in schemes
        ]
        return Experiment(source, checksums, summary, secrets, cells)

    def table(self, source: Input) -> Path:
        """Return the folder in which the workers find the input's table. The files are read once in a run."""
        folder = self._folder(source)
        if not folder.exists():
            self._read(source, folder)
            give_back_memory()
        return folder

    def forget(self, source: Input) -> None:
        """Free the disk that an input's table takes."""
        shutil.rmtree(self._folder(source), ignore_errors=True)

    def _folder(self, source: Input) -> Path:
        return self.scratch / cache_key(source.name, source.how_read)

    def _read(self, source: Input, folder: Path) -> None:
        flows = source.read()
        for path in source.paths:
            if self._stamps[path] != _Stamp.of(path):
                raise InputError(f"{path} changed while it was read. Run again on a copy that nothing writes to.")
        check_disk(self.scratch, table_bytes(flows))
        flows.save(folder)

    def run(self, experiments: Sequence[Experiment]) -> None:
        """Give every cell its outcome. A cell whose training fails twice gets the cause as its outcome."""
        groups = []
        for experiment in experiments:
            uncached = self._take_from_cache(experiment)
            if uncached:
                groups += group_cells(experiment, uncached, self.table(experiment.input))
        cached = sum(len(experiment.outcomes) for experiment in experiments)
        if cached:
            self._say(f"Cells taken from the cache: {cached}")
        if not groups:
            return

        groups.sort(key=lambda group: -group.arff_bytes)  # the longest first, so that no core idles at the end
        heap = max(group.heap for group in groups)
        self._train_side_by_side(_pending(groups), heap)
        if _pending(groups):
            self._train_one_by_one(_pending(groups), heap)
        for group in groups:
            for cell in group.cells:
                group.experiment.outcomes.setdefault(cell.name, Outcome(failure=group.failure))

    def _take_from_cache(self, experiment: Experiment) -> list[Cell]:
        """Fill in the outcomes that the cache has, and return the other cells."""
        for cell in experiment.cells:
            outcome = self.cache.get(cell_key(experiment, cell))
            if outcome:
                experiment.outcomes[cell.name] = outcome
        return [cell for cell in experiment.cells if cell.name not in experiment.outcomes]

    def _train_side_by_side(self, pending: list[Pending], heap: int) -> None:
        with open_pool(self.resources, self.scratch, heap, most_jobs=len(pending)) as pool:
            self._announce(pool, pending)
            self._train(pool, pending)

    def _train_one_by_one(self, failed: list[Pending], heap: int) -> None:
        self._say(f"Trainings that failed, to be tried once more, alone and with all the memory: {len(failed)}")
        with open_pool(self.resources, self.scratch, heap, most_jobs=1) as pool:
            for one in failed:
                self._train(pool, [one])

    def _announce(self, pool: Pool, pending: list[Pending]) -> None:
        """Check the disk, and tell the user what is about to run."""
        working_files = pool.jobs * max(group.arff_bytes for group, _ in pending)
        check_disk(self.scratch, working_files)
        tables = tables_in(self.scratch)
        self._say(
            f"Trainings: {len(pending)}, {pool.jobs} at a time, each with up to {pool.setup.heap / GIB:.2f} GiB of "
            f"heap. Disk needed in the cache: {max((working_files + tables) / GIB, 0.01):.2f} GiB."
        )

    def _train(self, pool: Pool, pending: list[Pending]) -> None:
        """Run the trainings, and store each cell as soon as it is whole."""
        futures = {pool.submit(run_training, training): (group, training) for group, training in pending}
        with progress("Training", sum(group.arff_bytes for group, _ in pending), self._say) as advance:
            for finished, future in enumerate(as_completed(futures), 1):
                group, training = futures[future]
                try:
                    group.finished[training.fold] = future.result()
                except WorkerError as error:
                    group.failure = str(error)
                advance(group.arff_bytes)
                if not group.unfinished():
                    self._store(group)
                if finished == len(futures) - 1:
                    self.meanwhile()

    def _store(self, group: CellGroup) -> None:
        for cell, outcome in zip(group.cells, group.outcomes(), strict=True):
            group.experiment.outcomes[cell.name] = outcome
            if cell.scheme.repeatable:
                self.cache.put(cell_key(group.experiment, cell), outcome)
            self._say(f"  done: {cell}")


def _pending(groups: Sequence[CellGroup]) -> list[Pending]:
    return [(group, training) for group in groups for training in group.unfinished()]


def cell_key(experiment: Experiment, cell: Cell) -> str:
    """Return the key under which a cell's outcome is cached."""
    return cache_key(experiment.checksums, experiment.input.how_read, cell.split, cell.scheme, cell.learner)


@contextmanager
def open_runner(resources: Resources, say: Say = say) -> Iterator[Runner]:
    """Yield a runner with a working folder of its own in the cache. It reports its progress through `say`."""
    cache = Cache(resources.cache)
    with cache.scratch() as scratch:
        yield Runner(resources, cache, scratch, say)
