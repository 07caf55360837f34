"""The names in a tree. J48 is trained on numbered names, which are filled in afterwards.

So one training serves every scheme that groups the hosts alike, its ARFF files name no host, and the printed tree
can be parsed whatever the names contain.
"""

import gzip
import heapq
from collections.abc import Mapping
from itertools import count

from harness.engine.tree import Node, tree_bodies
from harness.experiment.cells import TreeView
from harness.experiment.prepare import Prepared
from harness.flows.table import Column
from harness.privacy.placeholders import AddressPlaceholders, Secrets
from harness.schemes.base import NAMELESS_VALUES

_BRANCHES_SHOWN = 20
_OUTLINE_LINES = 1500
_EXCERPT_LINES = 22
_TO_FORMAT = str.maketrans("[]", "{}")


def numbered(columns: Mapping[str, Column]) -> dict[str, Column]:
    """Names each column, and then each of its values, `[0]`, `[1]`, ..."""
    names = (f"[{number}]" for number in count())
    renamed = {}
    for column in columns.values():
        name = next(names)
        renamed[name] = (
            column if column.values is None else Column(column.data, tuple(next(names) for _ in column.values))
        )
    return renamed


def _real_names(prepared: Prepared) -> list[str]:
    """Return what each number stands for."""
    words = []
    for name, column in prepared.columns.items():
        words.append(name)
        words += [prepared.shown(name, value) for value in column.names]
    return words


def _placeholders(prepared: Prepared, secrets: Secrets) -> list[str]:
    """Return what each number stands for, without naming a host, a network or a rare value."""
    words = []
    addresses = AddressPlaceholders(harmless=NAMELESS_VALUES)
    for title, (name, column) in zip(secrets.hide_names(prepared.columns), prepared.columns.items(), strict=True):
        words.append(title)
        if name in prepared.addresses:
            words += [addresses.hide(prepared.shown(name, value)) for value in column.names]
        else:
            words += secrets.hide_values(name, column.names)
    return words


class NumberedTree:
    def __init__(self, text: str, root: Node, addresses: set[str]) -> None:
        """`addresses` holds the numbered names of the address columns."""
        named = {child.value for split, _ in root.splits() if split.attribute in addresses for child in split.children}
        self.named_addresses = len(named)
        self._text, self._outline = text.translate(_TO_FORMAT), _outline(root)
        self._excerpt = _excerpt(tree_bodies(text)[0], addresses)

    def view(self, prepared: Prepared, secrets: Secrets | None) -> TreeView:
        """Fill in the names, with placeholders for the `secrets` if any are given."""
        words = _placeholders(prepared, secrets) if secrets else _real_names(prepared)
        return TreeView(
            gzip.compress(self._text.format(*words).encode(), 1, mtime=0),
            self._excerpt.translate(_TO_FORMAT).format(*words),
            [(parent, line.translate(_TO_FORMAT).format(*words)) for parent, line in self._outline],
        )


def _excerpt(body: str, addresses: set[str]) -> str:
    """The lines around the first test of an address."""
    first = min((at for name in addresses if (at := body.find(f"{name} = ")) >= 0), default=0)
    skipped = max(body.count("\n", 0, first) - 4, 0)
    lines = body.split("\n", skipped + _EXCERPT_LINES)
    shown = lines[skipped:][:_EXCERPT_LINES]
    above = min(line.count("|   ") for line in shown)  # the levels that all lines share would only take room
    shown = [line[4 * above :] for line in shown]
    return "\n".join(["..."] * bool(skipped) + shown + ["..."] * (len(lines) > skipped + _EXCERPT_LINES))


def _outline(root: Node) -> list[tuple[int, str]]:
    """The busiest part of the tree, with the rest of each wide split summed up in one line."""

    def outcome(leaf: Node) -> str:
        return f": {leaf.label} ({leaf.weight}{f'/{leaf.errors}' if leaf.errors else ''})"

    if not root.children:
        return [(-1, outcome(root))]
    lines: list[tuple[int, str]] = []
    waiting = [(0.0, -1, root)]
    while waiting:
        _, parent, split = heapq.heappop(waiting)
        if len(lines) > _OUTLINE_LINES:
            lines.append((parent, f"... {split.measures()['nodes'] - 1:,} more nodes"))
            continue
        used = [child for child in split.children if child.weight]
        busiest = set(heapq.nlargest(_BRANCHES_SHOWN, used, key=lambda child: child.weight))
        for child in filter(busiest.__contains__, used):
            test = f"{split.attribute} {child.operator} {child.value}"
            if child.children:
                heapq.heappush(waiting, (-child.weight, len(lines), child))
            lines.append((parent, test if child.children else test + outcome(child)))
        others = (len(used) - len(busiest), "smaller"), (len(split.children) - len(used), "empty")
        if summary := " and ".join(f"{number:,} {kind}" for number, kind in others if number):
            lines.append((parent, f"... {summary} branches of {split.attribute}"))
    return lines
