"""Which trainings a set of cells needs. J48 builds the same tree for schemes that group the hosts alike."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.experiment.cells import Cell, Declaration, Experiment, Outcome
from harness.experiment.estimates import arff_bytes, heap_needed
from harness.experiment.training import Training
from harness.flows.table import FlowTable
from harness.results.splits import CrossValidation
from harness.schemes.base import Scheme


@dataclass(eq=False)
class CellGroup:
    """Cells that share their trainings, and how far those have come."""

    experiment: Experiment
    cells: list[Cell]
    trainings: list[Training]
    heap: int  # bytes that one training needs
    arff_bytes: int  # of one training's file; it also measures the work
    finished: dict[int | None, list[Outcome]] = field(default_factory=dict)  # by fold, a part for each cell
    failure: str = ""

    def unfinished(self) -> list[Training]:
        """List the trainings that have no result yet."""
        return [training for training in self.trainings if training.fold not in self.finished]

    def outcomes(self) -> list[Outcome]:
        """Add up each cell's parts, in the order of the folds."""
        by_training = [self.finished[training.fold] for training in self.trainings]
        return [sum(parts, Outcome()) for parts in zip(*by_training, strict=True)]


def group_cells(experiment: Experiment, cells: Sequence[Cell], table: Path) -> list[CellGroup]:
    """Put together the cells that one set of trainings can serve."""
    flows = FlowTable.load(table)
    schemes = {cell.scheme.name: cell.scheme for cell in cells}
    fingerprints = {name: _fingerprint(flows, scheme) for name, scheme in schemes.items()}
    alike = defaultdict(list)
    for cell in cells:
        grouping = (
            cell.name if _names_matter(cell) or cell.name in experiment.keepers else fingerprints[cell.scheme.name]
        )
        alike[cell.split, cell.learner, grouping].append(cell)

    groups = []
    for (split, _, _), members in alike.items():
        periods = flows.summary.periods
        rows = sum(periods if isinstance(split, CrossValidation) else periods[: split.last_trained])
        trainings = _trainings(experiment, members, table)
        groups.append(CellGroup(experiment, members, trainings, heap_needed(flows, rows), arff_bytes(flows, rows)))
    return groups


def _names_matter(cell: Cell) -> bool:
    """Tell whether a cell's model can depend on what its values are called, so that it shares nothing."""
    return not cell.learner.is_j48 or cell.declaration.sort


def _trainings(experiment: Experiment, cells: Sequence[Cell], table: Path) -> list[Training]:
    split, learner, declaration = cells[0].split, cells[0].learner, cells[0].declaration
    schemes = tuple(cell.scheme for cell in cells)
    keeper = experiment.keepers.get(cells[0].name)
    declared = Declaration() if keeper else declaration  # a model that is kept lists only the values that its rows have
    trainings = [Training(table, split, None, schemes, learner, declared, keeper, experiment.input.is_public)]
    if isinstance(split, CrossValidation):
        if not _names_matter(cells[0]):  # a fold's tree is never shown, so it needs only the groups
            schemes = tuple(scheme.unnamed() for scheme in schemes)
        trainings += [Training(table, split, fold, schemes, learner, declaration) for fold in range(split.folds)]
    return trainings


def _fingerprint(flows: FlowTable, scheme: Scheme) -> str:
    """Return a text that is equal for schemes which put the same hosts together, whatever they call the groups."""
    if scheme.fitted or not scheme.keeps_columns:
        return scheme.name
    digest = hashlib.sha256(repr(scheme.may_merge).encode())
    scheme = replace(scheme.unnamed(), public_names=tuple(flows.public_names))
    for name in flows.summary.addresses:
        values, _ = scheme.values(flows.columns[name].names)
        numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
        digest.update(repr([numbers[value] for value in values]).encode())
    return digest.hexdigest()
