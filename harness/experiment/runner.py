"""Running a study: take what the cache has, train the rest, and survive what goes wrong."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.engine.java import Learner
from harness.errors import InputError
from harness.experiment.cache import Cache, key
from harness.experiment.cells import Cell, Dataset, Outcome, splits
from harness.experiment.pools import Pool, cluster_pool, local_pool
from harness.experiment.resources import (
    GIB,
    Resources,
    arff_bytes,
    check_disk,
    give_back_memory,
    heap_needed,
    table_bytes,
)
from harness.experiment.tasks import Task
from harness.files import sha256
from harness.flows.sources import require_file
from harness.flows.table import Description, Flows
from harness.privacy.placeholders import Secrets
from harness.schemes.base import Scheme
from harness.terminal import progress


@dataclass
class Study:
    """One dataset's part of a run."""

    dataset: Dataset
    about: Description
    secrets: Secrets
    checksums: list[str]
    key: str
    cells: list[Cell]
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by the cell's name

    def cell_key(self, cell: Cell) -> str:
        return key(self.key, cell.split, cell.scheme, cell.learner)


@dataclass(eq=False)
class Job:
    """Cells that share their trainings."""

    study: Study
    cells: list[Cell]
    tasks: list[Task]
    heap: int
    disk: int
    parts: dict[int, list[Outcome]] = field(default_factory=dict)  # by the position of the task
    failure: str = ""


class Runner:
    def __init__(self, resources: Resources, cache: Cache, scratch: Path, say: Callable[[str], None]) -> None:
        self.resources, self.cache, self.scratch, self.say = resources, cache, scratch, say
        self._stamps: dict[Path, tuple[int, int]] = {}

    def plan(self, dataset: Dataset, schemes: Sequence[Scheme], learners: Sequence[Learner]) -> Study:
        """Reads the files, unless the cache knows what is in them."""
        self._stamps |= {path: _stamp(path) for path in dataset.paths}
        checksums = [sha256(path) for path in dataset.paths]
        name = key(checksums, dataset.recipe)
        if not (known := self.cache.get(name)):
            flows = Flows.load(self.table(dataset))
            known = flows.about, Secrets.of(flows)
            self.cache.put(name, known)
        about, secrets = known
        if about.rows < dataset.folds:
            raise InputError(
                f"{dataset.paths[0]}: {about.rows} rows are fewer than {dataset.folds} folds. "
                "Give more rows, or lower --folds."
            )
        cells = [
            Cell(dataset.name, split, scheme, learner)
            for learner in learners
            for split in splits(len(about.periods), dataset.folds)
            for scheme in schemes
        ]
        return Study(dataset, about, secrets, checksums, name, cells)

    def table(self, dataset: Dataset) -> Path:
        """The folder of the typed table. The files are read once in a run."""
        folder = self.scratch / dataset.name
        if not folder.exists():
            flows = dataset.read()
            for path in dataset.paths:
                if self._stamps.get(path, _stamp(path)) != _stamp(path):
                    raise InputError(f"{path} changed while it was read. Run again on a copy that nothing writes to.")
            check_disk(self.scratch, table_bytes(flows))
            flows.save(folder)
            del flows
            give_back_memory()
        return folder

    def run(self, studies: Sequence[Study]) -> None:
        """Gives every cell its outcome."""
        jobs = []
        for study in studies:
            study.outcomes = {
                cell.name: found for cell in study.cells if (found := self.cache.get(study.cell_key(cell)))
            }
            jobs += self._jobs(study)
        if cached := sum(len(study.outcomes) for study in studies):
            self.say(f"Cells taken from the cache: {cached}")
        if not jobs:
            return
        jobs.sort(key=lambda job: -job.disk)  # the longest first, so that no core idles at the end
        self._attempt(jobs, alone=False)
        if failed := sum(len(job.tasks) - len(job.parts) for job in jobs):
            self.say(f"Trainings that failed, to be tried once more, alone and with all the memory: {failed}")
            self._attempt(jobs, alone=True)
        for job in jobs:
            for cell in job.cells:
                job.study.outcomes.setdefault(cell.name, Outcome(failure=job.failure))

    def _jobs(self, study: Study) -> list[Job]:
        if not (cells := [cell for cell in study.cells if cell.name not in study.outcomes]):
            return []
        table = self.table(study.dataset)
        flows = Flows.load(table)
        groupings = {name: _grouping(flows, s) for name, s in {cell.scheme.name: cell.scheme for cell in cells}.items()}
        alike = defaultdict(list)
        for cell in cells:
            grouping = groupings[cell.scheme.name] if cell.learner.is_j48 else cell.name
            alike[cell.split, cell.learner, grouping].append(cell)
        jobs = []
        for (split, learner, _), group in alike.items():
            schemes = tuple(cell.scheme for cell in group)
            # A fold's tree is never shown, so J48 needs only the groups there, not their names.
            unnamed = tuple(scheme.unnamed() for scheme in schemes) if learner.is_j48 else schemes
            tasks = [Task(table, split, None, schemes, learner)]
            tasks += [Task(table, split, fold, unnamed, learner) for fold in range(split.folds)]
            rows = sum(study.about.periods[: split.cut or None])
            jobs.append(Job(study, group, tasks, heap_needed(flows, rows), arff_bytes(flows, rows)))
        return jobs

    def _attempt(self, jobs: list[Job], alone: bool) -> None:
        """Runs the tasks that have no result yet, and stores each cell as soon as it is whole."""
        wanted = [(job, part) for job in jobs for part in range(len(job.tasks)) if part not in job.parts]
        open_pool = cluster_pool if self.resources.scheduler else local_pool
        with (
            open_pool(self.resources, self.scratch, max(job.heap for job in jobs), 1 if alone else len(wanted)) as pool,
            progress("Training", sum(job.disk for job, _ in wanted)) as advance,
        ):
            if not alone:
                self._announce(pool, len(wanted), jobs[0].disk)
            for batch in [[one] for one in wanted] if alone else [wanted]:
                futures = {pool.submit(job.tasks[part]): (job, part) for job, part in batch}
                for future in as_completed(futures):
                    job, part = futures[future]
                    try:
                        job.parts[part] = future.result()
                    except InputError:
                        raise
                    except Exception as error:  # a worker's death, or on a cluster a machine's
                        job.failure = str(error) or type(error).__name__
                    advance(job.disk)
                    if len(job.parts) == len(job.tasks):
                        self._finish(job)

    def _announce(self, pool: Pool, trainings: int, largest_file: int) -> None:
        """No worker has started yet."""
        check_disk(self.scratch, disk := pool.jobs * largest_file)
        disk += sum(path.stat().st_size for path in self.scratch.glob("*/*.npy"))
        self.say(
            f"Trainings: {trainings}, {pool.jobs} at a time, each with up to {pool.setup.heap / GIB:.2f} GiB of heap. "
            f"Disk needed in the cache: {max(disk / GIB, 0.01):.2f} GiB."
        )

    def _finish(self, job: Job) -> None:
        parts = [job.parts[part] for part in range(len(job.tasks))]
        for position, cell in enumerate(job.cells):
            outcome = job.study.outcomes[cell.name] = sum((part[position] for part in parts), Outcome())
            self.cache.put(job.study.cell_key(cell), outcome)
            self.say(f"  done: {cell}")


def _stamp(path: Path) -> tuple[int, int]:
    status = require_file(path).stat()
    return status.st_size, status.st_mtime_ns


def _grouping(flows: Flows, scheme: Scheme) -> str:
    """Equal for schemes that put the same hosts together, whatever they call the groups."""
    if scheme.fitted or not scheme.keeps_columns:
        return scheme.name
    scheme, digest = replace(scheme.unnamed(), public_names=tuple(flows.public_names)), hashlib.sha256()
    digest.update(repr(scheme.merges_small_columns and scheme.releasable).encode())
    for name in flows.about.addresses:
        numbers: dict[str, int] = {}
        values, _ = scheme.values(flows.columns[name].names)
        digest.update(repr([numbers.setdefault(value, len(numbers)) for value in values]).encode())
    return digest.hexdigest()
