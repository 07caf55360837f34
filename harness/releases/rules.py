"""A tree as a person would read it: branches with the same outcome are joined, and empty ones become `otherwise`."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from harness.engine.tree import INDENT, Node

_PREAMBLE = """\
# Follow, at each level, the one line that fits, until a class appears. The brackets count training rows.
# Where a column has networks, an address belongs to the longest one in manifest.json that contains it.
# `otherwise` covers the values in manifest.json that no training row brought this far.
# For a missing or unknown value Weka weighs all branches: use `iptrunc predict`.
"""
_ON_RANGES = "# Addresses compare in this order: exempt hosts, cells that are no address, IPv4, IPv6.\n"
_OTHERWISE = "otherwise"
_WIDTH = 110


class _Branch(NamedTuple):
    """One line of the rules: the words of its condition, and the nodes that it leads to, which all decide alike."""

    words: list[str]
    nodes: list[Node]


def fold_rules(
    root: Node, thresholds: Mapping[Node, float], shown: Callable[[str, str], str], ranged: Collection[str]
) -> str:
    """Return the text of `rules.txt`.

    Parameters
    ----------
    root
        The tree.
    thresholds
        That of each numeric split, with all its digits.
    shown
        Takes a column and a value, and adds the length to a prefix that is printed without it.
    ranged
        The address columns that are numbers. `shown` makes addresses of their thresholds.
    """
    if not root.children:
        return f"{_PREAMBLE}always {_verdict([root])}\n"
    spelled = {
        split: shown(split.attribute, repr(number)) if split.attribute in ranged else repr(number).removesuffix(".0")
        for split, number in thresholds.items()
    }
    folder = _Folder(root, spelled, shown)
    lines: list[str] = []
    path = [folder.branches([root])]  # for each open level, its remaining branches; a tree can be too deep to recurse
    while path:
        branch = next(path[-1], None)
        if branch is None:
            path.pop()
            continue
        lines += _wrapped(branch.words, INDENT * (len(path) - 1))
        if branch.nodes[0].children:
            path.append(folder.branches(branch.nodes))
        else:
            lines[-1] += " " + _verdict(branch.nodes)
    return _PREAMBLE + (_ON_RANGES if ranged else "") + "\n".join(lines) + "\n"


class _Folder:
    """Joins the branches of a tree that have the same outcome."""

    def __init__(self, root: Node, thresholds: Mapping[Node, str], shown: Callable[[str, str], str]) -> None:
        self._thresholds = thresholds
        self._shown = shown
        self._outcome = _number_outcomes(root, thresholds)

    def branches(self, splits: list[Node]) -> Iterator[_Branch]:
        """Yield the branches of splits that have the same outcome, and so the same test."""
        split, name = splits[0], _word(splits[0].attribute)
        # For each value or side of the test, the child that it leads to in each of the splits.
        by_value = [list(nodes) for nodes in zip(*(node.children for node in splits), strict=True)]
        if split in self._thresholds:
            for nodes in by_value:
                yield _Branch([name, nodes[0].operator, self._thresholds[split]], nodes)
            return
        if split.children[-1].operator == "!=":  # `J48 -B` tests one value against all others
            for nodes in by_value:
                yield _Branch([name, nodes[0].operator, _word(self._shown(split.attribute, nodes[0].value))], nodes)
            return

        default_class = _commonest_class([nodes for nodes in by_value if _is_empty(nodes)])
        by_outcome, otherwise = defaultdict(list), []
        for nodes in by_value:
            if _is_empty(nodes) and nodes[0].label == default_class:
                otherwise += nodes
            else:
                by_outcome[self._outcome[nodes[0]]].append(nodes)
        for group in by_outcome.values():
            values = [_word(self._shown(split.attribute, nodes[0].value)) for nodes in group]
            yield _Branch([name, *_one_of(values)], [node for nodes in group for node in nodes])
        if otherwise:
            yield _Branch([_OTHERWISE], otherwise)


def _number_outcomes(root: Node, thresholds: Mapping[Node, str]) -> dict[Node, int]:
    """Give nodes the same number if they decide alike: by the same class, or the same test with the same outcomes."""
    numbers: dict[object, int] = {}
    outcome: dict[Node, int] = {}
    for split, _ in reversed(list(root.splits())):  # the children come before their parent
        for child in split.children:
            if not child.children:
                outcome[child] = numbers.setdefault(child.label, len(numbers))
        test = split.attribute, thresholds.get(split, split.children[0].value)
        shape = test, tuple(outcome[child] for child in split.children)
        outcome[split] = numbers.setdefault(shape, len(numbers))
    return outcome


def _is_empty(nodes: list[Node]) -> bool:
    return not any(node.weight or node.children for node in nodes)


def _commonest_class(branches: list[list[Node]]) -> str | None:
    classes = Counter(nodes[0].label for nodes in branches)
    return max(classes, key=classes.__getitem__, default=None)


def _word(name: str) -> str:
    """Quote a name or a value unless it is plainly one word."""
    if re.fullmatch(r"[\w.:/-]*\w", name) and name != _OTHERWISE:
        return name
    return json.dumps(name, ensure_ascii=False)


def _one_of(values: list[str]) -> list[str]:
    """Return the words of `= a`, or of `in {a, b}`."""
    if len(values) == 1:
        return ["=", values[0]]
    first, *middle, last = values
    return ["in", f"{{{first},", *(f"{value}," for value in middle), f"{last}}}"]


def _wrapped(words: list[str], indent: str) -> list[str]:
    """Put the words of a condition on lines, breaking a long list after a comma."""
    width = _WIDTH + len(indent) // 2  # deep levels get more, so that they keep room for their values
    lines = [indent + words[0]]
    for word in words[1:]:
        if len(lines[-1]) + len(word) > width and lines[-1].endswith(","):
            lines.append(indent + "     ")
        lines[-1] += " " + word
    return lines


def _verdict(leaves: list[Node]) -> str:
    """Return the end of a line, such as `-> scan [52, 4 wrong]`."""
    rows, wrong = sum(leaf.weight for leaf in leaves), sum(leaf.errors for leaf in leaves)
    verdict = f"-> {_word(leaves[0].label)}"
    if wrong:
        return f"{verdict} [{_count(rows)}, {_count(wrong)} wrong]"
    return f"{verdict} [{_count(rows)}]" if rows else verdict


def _count(rows: float) -> str:
    return f"{rows:.2f}".removesuffix(".00")
