"""J48's printed tree as a real tree."""

import gc
import os.path
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

_INDENT = "|   "
_OPERATOR = re.compile(r" (=|!=|<=|>) ")
_WEIGHTS = re.compile(r"([\d.]+(?:E-?\d+)?)(?:/([\d.]+(?:E-?\d+)?))?\)")
_TREE = re.compile(r"J48 (?:un)?pruned tree\s*\n\s*-{5,}[ \t]*\n")
_SUMMARY = re.compile(r"(?m)^Number of Leaves\s*:\s*\d+\s*$")  # a whole line, as a value may be spelled alike


@dataclass(slots=True, eq=False)
class Node:
    """The branch that leads here, and either the test made here or the class of a leaf."""

    operator: str = ""
    value: str = ""
    attribute: str = ""
    children: Sequence["Node"] = ()
    label: str = ""
    weight: float = 0.0  # training rows that arrive, to two decimals
    errors: float = 0.0

    def splits(self) -> Iterator[tuple["Node", int]]:
        """The inner nodes with their depth, in the order printed. Trees can be too deep for recursion."""
        stack = [(self, 0)] if self.children else []
        while stack:
            yield (top := stack.pop())
            stack += [(child, top[1] + 1) for child in reversed(top[0].children) if child.children]

    def measures(self) -> dict[str, int]:
        nodes, inner, empty, depth = 1, 0, 0, 0
        for split, level in self.splits():
            nodes, inner, depth = nodes + len(split.children), inner + 1, max(depth, level + 1)
            empty += sum(not child.weight and not child.children for child in split.children)
        return {"nodes": nodes, "leaves": nodes - inner, "empty_leaves": empty, "depth": depth}


def tree_bodies(text: str) -> list[str]:
    """The lines of each tree in Weka's output; all of `text` if it has no heading."""
    return [_SUMMARY.split(part)[0].strip("\n") for part in _TREE.split(text)[1:] or [text]]


def parse_tree(body: str, attributes: Collection[str] = (), classes: Collection[str] = ()) -> Node:
    """Raises ValueError at a line that is no part of a tree.

    The indentation alone gives the shape, so names may contain anything. Where a name itself contains ` = ` or
    `: `, only the known `attributes` and `classes` can tell where it ends.
    """
    lines = [line for line in body.split("\n") if line]
    odd_classes = sorted((name for name in classes if ": " in f" {name}"), key=len, reverse=True)
    has_classes = bool(classes)
    root = Node()
    if len(lines) == 1 and lines[0].startswith(": "):
        _read_leaf(root, lines[0], odd_classes, has_classes)
        return root
    # Each open split, with the text and the node of each branch so far.
    path: list[tuple[Node, list[str], list[Node]]] = [(root, [], [])]

    def close() -> None:
        split, texts, children = path.pop()
        split.attribute, split.children = _attribute(texts, attributes), children
        start = len(split.attribute) + 1
        for text, child in zip(texts, children, strict=True):
            child.operator, _, child.value = text[start:].partition(" ")
            if not child.children:
                _read_leaf(child, child.value, odd_classes, has_classes)
            split.weight += child.weight

    collecting, indent = gc.isenabled(), ""
    gc.disable()  # it would scan the growing tree again and again
    try:
        for line in lines:
            if not line.startswith(indent) or line.startswith(_INDENT, len(indent)):
                if line.startswith(indent + _INDENT) and path[-1][2]:
                    path.append((path[-1][2][-1], [], []))
                while not line.startswith(indent := _INDENT * (len(path) - 1)):
                    close()
                if line.startswith(_INDENT, len(indent)):
                    raise ValueError(f"'{line[:60]}' is indented below no test")
            path[-1][1].append(line[len(indent) :])
            path[-1][2].append(Node())
        while path:
            close()
    finally:
        if collecting:
            gc.enable()
    return root


def _attribute(texts: list[str], known: Collection[str]) -> str:
    if not texts:
        raise ValueError("there are no rules")
    shared = len(os.path.commonprefix(texts))  # noqa: RUF071  # these are no paths
    fitting = [texts[0][: found.start()] for found in _OPERATOR.finditer(texts[0]) if found.start() < shared]
    if not fitting:
        raise ValueError(f"'{texts[0][:60]}' and the lines beside it are not the branches of one test")
    if texts[0][len(fitting[-1]) : len(fitting[-1]) + 3] != texts[-1][len(fitting[-1]) : len(fitting[-1]) + 3]:
        return fitting[-1]  # `<=` beside `>`, or `=` beside `!=`
    return next((name for name in reversed(fitting) if name in known), fitting[0])


def _read_leaf(node: Node, text: str, odd_classes: list[str], has_classes: bool) -> None:
    rest, _, counts = text.rpartition(" (")
    if counts != "0.0)":
        if not (weights := _WEIGHTS.fullmatch(counts)):
            raise ValueError(f"'{text[:60]}' has neither a class nor branches")
        node.weight, node.errors = float(weights[1]), float(weights[2] or 0)
    node.value, _, node.label = rest.rpartition(": ") if has_classes else rest.partition(": ")
    for name in odd_classes:
        if rest.endswith(f": {name}"):
            node.value, node.label = rest[: -len(name) - 2], name
            break
