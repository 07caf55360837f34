"""The names in a tree. J48 is trained on numbered names, and the real ones are filled in afterwards.

So one training serves every scheme that groups the hosts alike, its ARFF files name no host, and the printed tree
can be parsed whatever the names contain.
"""

import gzip
from collections.abc import Mapping
from itertools import count

from harness.engine.tree import Node, respell_thresholds, tree_bodies
from harness.experiment.cells import TreeView
from harness.experiment.outline import excerpt, outline
from harness.experiment.prepare import Prepared
from harness.flows.table import Column
from harness.privacy.placeholders import AddressPlaceholders, Secrets
from harness.schemes.base import NAMELESS_VALUES
from harness.schemes.scope import ROLES

# ARFF would need braces quoted, so the names have brackets, which become the gaps of `str.format` afterwards.
_BRACKETS_TO_BRACES = str.maketrans("[]", "{}")


def numbered(columns: Mapping[str, Column]) -> dict[str, Column]:
    """Name each column, and then each of its values, `[0]`, `[1]` and so on."""
    names = (f"[{number}]" for number in count())
    renamed = {}
    for column in columns.values():
        name = next(names)
        if column.values is None:
            renamed[name] = column
        else:
            renamed[name] = Column(column.data, tuple(next(names) for _ in column.values))
    return renamed


def _real_names(prepared: Prepared) -> list[str]:
    """Return what each number stands for."""
    words = []
    for name, column in prepared.columns.items():
        words.append(name)
        words += [prepared.shown(name, value) for value in column.names]
    return words


def _placeholders(prepared: Prepared, boundaries: list[str], secrets: Secrets) -> list[str]:
    """Return what each number stands for, without naming a host, a network or a rare value."""
    words = []
    addresses = AddressPlaceholders(harmless=[*NAMELESS_VALUES, *ROLES])
    for title, (name, column) in zip(secrets.hide_names(prepared.columns), prepared.columns.items(), strict=True):
        words.append(title)
        if name in prepared.addresses:
            words += [addresses.hide(prepared.shown(name, value)) for value in column.names]
        else:
            words += secrets.hide_values(name, column.names)
    return words + [addresses.hide_boundary(boundary) for boundary in boundaries]


class NumberedTree:
    """A tree that was trained on the numbered names of the `prepared` columns."""

    def __init__(self, text: str, root: Node, prepared: Prepared) -> None:
        real_name = dict(zip(numbered(prepared.columns), prepared.columns, strict=True))
        address_columns = {name for name, real in real_name.items() if real in prepared.addresses}
        ranged = [name for name, real in real_name.items() if real in prepared.ranged]
        found = root.thresholds()
        self.thresholds = {real: found[name] for name, real in real_name.items()}
        address_splits = [split for split, _ in root.splits() if split.attribute in address_columns]
        self.named_addresses = len({branch.value for split in address_splits for branch in split.children})

        # A threshold of an address is a name too, and takes the next free number.
        self._boundaries = [(real_name[name], value) for name in ranged for value in sorted(found[name])]
        first_free = sum(1 + len(column.names) for column in prepared.columns.values())
        numbers = {boundary: number for number, boundary in enumerate(self._boundaries, first_free)}

        def with_gaps(lines: str) -> str:
            lines = respell_thresholds(lines, ranged, lambda name, value: f"[{numbers[real_name[name], float(value)]}]")
            return lines.translate(_BRACKETS_TO_BRACES)

        self._text = with_gaps(text)
        self._excerpt = with_gaps(excerpt(tree_bodies(text)[0], address_columns))
        self._outline = [(parent, with_gaps(line)) for parent, line in outline(root)]

    def view(self, prepared: Prepared, secrets: Secrets | None) -> TreeView:
        """Fill in the names, with placeholders for the `secrets` if any are given."""
        boundaries = [prepared.shown(name, repr(value)) for name, value in self._boundaries]
        words = _placeholders(prepared, boundaries, secrets) if secrets else _real_names(prepared) + boundaries
        return TreeView(
            text=gzip.compress(self._text.format(*words).encode(), compresslevel=1, mtime=0),
            excerpt=self._excerpt.format(*words),
            outline=[(parent, line.format(*words)) for parent, line in self._outline],
        )
