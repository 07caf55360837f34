"""The names in a tree. J48 is trained on numbered names, and the real ones are filled in afterwards.

So one training serves every scheme that groups the hosts alike, its ARFF files name no host, and the printed tree
can be parsed whatever the names contain.
"""

import gzip
from collections.abc import Mapping
from itertools import count

from harness.engine.tree import Node, tree_bodies
from harness.experiment.cells import TreeView
from harness.experiment.outline import excerpt, outline
from harness.experiment.prepare import Prepared
from harness.flows.table import Column
from harness.privacy.placeholders import AddressPlaceholders, Secrets
from harness.schemes.base import NAMELESS_VALUES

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
    """A tree that was trained on numbered names."""

    def __init__(self, text: str, root: Node, address_columns: set[str]) -> None:
        address_splits = [split for split, _ in root.splits() if split.attribute in address_columns]
        self.named_addresses = len({branch.value for split in address_splits for branch in split.children})
        self._text = text.translate(_BRACKETS_TO_BRACES)
        self._excerpt = excerpt(tree_bodies(text)[0], address_columns).translate(_BRACKETS_TO_BRACES)
        self._outline = [(parent, line.translate(_BRACKETS_TO_BRACES)) for parent, line in outline(root)]

    def view(self, prepared: Prepared, secrets: Secrets | None) -> TreeView:
        """Fill in the names, with placeholders for the `secrets` if any are given."""
        words = _placeholders(prepared, secrets) if secrets else _real_names(prepared)
        return TreeView(
            text=gzip.compress(self._text.format(*words).encode(), compresslevel=1, mtime=0),
            excerpt=self._excerpt.format(*words),
            outline=[(parent, line.format(*words)) for parent, line in self._outline],
        )
