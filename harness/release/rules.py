"""A tree as a person would read it."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from harness.engine.tree import Node

_PREAMBLE = """\
# Follow, at each level, the one line that fits, until a class appears. The brackets count training rows.
# An address stands for the longest prefix of its column in manifest.json that contains it.
# `otherwise` covers the values in manifest.json that no training row brought this far.
# For a missing or unknown value Weka weighs all branches: use `iptrunc predict`.
"""
_WIDTH = 110


def _word(name: str) -> str:
    return name if re.fullmatch(r"[\w.:/-]*\w", name) and name != "otherwise" else json.dumps(name, ensure_ascii=False)


def fold_rules(root: Node, thresholds: Sequence[float], shown: Callable[[str, str], str]) -> str:
    """`thresholds` are those of the numeric splits, unrounded; `shown(attribute, value)` adds a prefix's length."""
    splits = [split for split, _ in root.splits()]
    numeric = [split for split in splits if split.children[0].operator == "<="]
    exact = {split: repr(value).removesuffix(".0") for split, value in zip(numeric, thresholds, strict=True)}
    # Branches with the same outcome get the same number: the same class, or the same tests with the same outcomes.
    outcomes: dict[object, int] = {}
    outcome: dict[Node, int] = {}
    for split in reversed(splits):
        for leaf in (child for child in split.children if not child.children):
            outcome[leaf] = outcomes.setdefault(leaf.label, len(outcomes))
        shape = split.attribute, exact.get(split), *(outcome[child] for child in split.children)
        outcome[split] = outcomes.setdefault(shape, len(outcomes))

    def branches(alike: list[Node]) -> Iterator[tuple[list[str], list[Node]]]:
        """The words of each condition, and the nodes that it leads to."""
        split, name = alike[0], _word(alike[0].attribute)
        columns = [list(nodes) for nodes in zip(*(node.children for node in alike), strict=True)]
        if split in exact:
            yield from (([name, nodes[0].operator, exact[split]], nodes) for nodes in columns)
            return
        empty = [not any(node.weight or node.children for node in nodes) for nodes in columns]
        default = Counter(nodes[0].label for nodes, unused in zip(columns, empty, strict=True) if unused).most_common(1)
        groups = defaultdict(list)
        for nodes, unused in zip(columns, empty, strict=True):
            groups[None if unused and nodes[0].label == default[0][0] else outcome[nodes[0]]].append(nodes)
        rest = groups.pop(None, None)
        for group in groups.values():
            values = [_word(shown(split.attribute, nodes[0].value)) for nodes in group]
            listed = [f"{value}," for value in values[:-1]] + [values[-1] + "}"]
            words = ["=", values[0]] if len(values) == 1 else ["in", "{" + listed[0], *listed[1:]]
            yield [name, *words], [node for nodes in group for node in nodes]
        if rest:
            yield ["otherwise"], rest[0]

    def verdict(leaves: list[Node]) -> str:
        rows, wrong = sum(leaf.weight for leaf in leaves), sum(leaf.errors for leaf in leaves)
        counts = f"{rows:.2f}".removesuffix(".00") + (f", {wrong:.2f}".removesuffix(".00") + " wrong" if wrong else "")
        return f"-> {_word(leaves[0].label)}" + (f" [{counts}]" if rows else "")

    lines = [] if root.children else [f"always {verdict([root])}"]
    stack = [branches([root])] if root.children else []
    while stack:
        if not (branch := next(stack[-1], None)):
            stack.pop()
            continue
        (words, nodes), indent = branch, "|   " * (len(stack) - 1)
        lines.append(indent + words[0])
        for word in words[1:]:
            if len(lines[-1]) + len(word) > _WIDTH + len(indent) // 2 and lines[-1].endswith(","):
                lines.append(indent + "     ")
            lines[-1] += " " + word
        if nodes[0].children:
            stack.append(branches(nodes))
        else:
            lines[-1] += " " + verdict(nodes)
    return _PREAMBLE + "\n".join(lines) + "\n"
