"""What a tree discloses: the values that it tests, and its rules."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.engine.tree import Node


class Condition(NamedTuple):
    """One test on the way to a leaf. Several values mean that any of them will do."""

    column: str
    operator: str
    values: tuple[str, ...]

    def __str__(self) -> str:
        if len(self.values) == 1:
            return f"{self.column} {self.operator} {self.values[0]}"
        return f"{self.column} in {{{', '.join(self.values)}}}"


class Rule(NamedTuple):
    """The conditions under which the tree gives a class, and the training rows that meet them."""

    label: str
    rows: float
    conditions: tuple[Condition, ...]


@dataclass
class Disclosure:
    """Everything that can be read from a tree."""

    rules: list[Rule] = field(default_factory=list)
    # By column, each value or threshold with the training rows that take its branches.
    values: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(dict))
    thresholds: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(dict))
    rows_by_class: Counter[str] = field(default_factory=Counter)

    @property
    def commonest_class(self) -> str:
        """The class that the tree gives to most training rows."""
        return self.rows_by_class.most_common(1)[0][0]


def read_tree(root: Node, shown: Callable[[str, str], str]) -> Disclosure:
    """List what a tree discloses. `shown(column, value)` spells an address value or threshold as people read it."""
    disclosure = Disclosure()
    if not root.children:
        disclosure.rows_by_class[root.label] = round(root.weight)
        disclosure.rules.append(Rule(root.label, root.weight, ()))
    for split, _ in root.splits():
        for child in split.children:
            tested = disclosure.values if child.operator in ("=", "!=") else disclosure.thresholds
            seen = tested[split.attribute]
            seen[child.value] = seen.get(child.value, 0) + child.weight
            if not child.children:
                disclosure.rows_by_class[child.label] += round(child.weight)
    for tested in (disclosure.values, disclosure.thresholds):
        for column, seen in tested.items():
            tested[column] = {shown(column, value): rows for value, rows in seen.items()}
    disclosure.rules += _rules(root, shown)
    return disclosure


def _rules(root: Node, shown: Callable[[str, str], str]) -> Iterator[Rule]:
    """Yield the rules that training rows follow. Leaves of one test that give the same class make one rule."""
    waiting: list[tuple[Node, tuple[Condition, ...]]] = [(root, ())]
    while waiting:
        split, conditions = waiting.pop()
        alike: dict[tuple[str, str], list[Node]] = defaultdict(list)
        for child in split.children:
            if child.children:
                waiting.append((child, _extended(conditions, _condition(split, [child], shown))))
            elif child.weight:
                alike[child.label, child.operator].append(child)
        for (label, _), leaves in alike.items():
            rows = sum(leaf.weight for leaf in leaves)
            yield Rule(label, rows, _extended(conditions, _condition(split, leaves, shown)))


def _condition(split: Node, branches: list[Node], shown: Callable[[str, str], str]) -> Condition:
    values = tuple(shown(split.attribute, branch.value) for branch in branches)
    return Condition(split.attribute, branches[0].operator, values)


def _extended(conditions: tuple[Condition, ...], new: Condition) -> tuple[Condition, ...]:
    """Add a condition. A bound on a number makes an earlier bound on the same side needless."""
    if new.operator in ("<=", ">"):
        conditions = tuple(old for old in conditions if (old.column, old.operator) != (new.column, new.operator))
    return (*conditions, new)
