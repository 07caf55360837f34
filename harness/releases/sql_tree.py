"""A tree as a `CASE` expression of SQL, over columns that already hold what the model sees."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from harness.engine.tree import Node

_INDENT = "  "


def quoted_name(name: str) -> str:
    """Write a column's name so that SQL takes it as a name, whatever it contains."""
    return '"' + name.replace('"', '""') + '"'


def quoted_text(text: str) -> str:
    """Write a value so that SQL takes it as text, whatever it contains."""
    return "'" + text.replace("'", "''") + "'"


def quoted_list(texts: list[str]) -> str:
    """Write some values as they follow `IN`."""
    return "(" + ", ".join(map(quoted_text, texts)) + ")"


class _When(NamedTuple):
    condition: str
    node: Node


class TreeWriter:
    """Writes a tree. `spell(column, threshold)` gives a threshold as SQL."""

    def __init__(self, root: Node, thresholds: Mapping[Node, float], spell: Callable[[str, float], str]) -> None:
        self._root, self._thresholds, self._spell = root, thresholds, spell
        self._sizes: dict[Node, int] = defaultdict(int)
        for split, _ in reversed(list(root.splits())):  # the children come before their parent
            self._sizes[split] = 1 + sum(self._sizes[child] for child in split.children if child.children)

    def lines(self) -> list[str]:
        """Return the lines of the expression."""
        return self._lines(self._root)

    def _lines(self, node: Node) -> list[str]:
        if not node.children:
            return [quoted_text(node.label)]
        # The largest branch goes on in the same CASE, so the nesting stays shallow, as SQL's parsers need.
        lines = ["CASE"]
        while node.children:
            whens, node = self._branches(node)
            for condition, child in whens:
                first, *rest = self._lines(child)
                lines += [f"{_INDENT}WHEN {condition} THEN {first}", *(_INDENT + line for line in rest)]
        return [*lines, f"{_INDENT}ELSE {quoted_text(node.label)}", "END"]

    def _branches(self, split: Node) -> tuple[list[_When], Node]:
        """Return the branches that get a condition, and the one that takes all other rows."""
        name = quoted_name(split.attribute)
        busiest = max(split.children, key=lambda child: child.weight)
        if split in self._thresholds or split.children[-1].operator == "!=":
            smaller, larger = sorted(split.children, key=lambda child: (self._sizes[child], child is busiest))
            if split in self._thresholds:
                condition = f"{name} {smaller.operator} {self._spell(split.attribute, self._thresholds[split])}"
            else:
                condition = f"{name} {smaller.operator} {quoted_text(smaller.value)}"
            return [_When(f"{condition} OR {name} IS NULL" if smaller is busiest else condition, smaller)], larger

        alike: dict[object, list[Node]] = defaultdict(list)
        for child in split.children:
            alike[child if child.children else child.label].append(child)
        del alike[busiest if busiest.children else busiest.label]
        whens = [
            _When(f"{name} IN {quoted_list([each.value for each in group])}", group[0]) for group in alike.values()
        ]
        return whens, busiest
