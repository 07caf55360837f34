"""J48's printed tree as a real tree. Each line is one branch, indented by its depth:

    port <= 20: normal (6465.0/6.0)
    port > 20
    |   host = 10.0.0.1: scan (2.0)

A line that ends in a class is a leaf. Its brackets hold the training rows that arrive, and those of another class.
"""

import gc
import os.path
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

INDENT = "|   "
_OPERATOR = re.compile(r" (=|!=|<=|>) ")
_NUMBER = r"[\d.]+(?:E-?\d+)?"
_WEIGHTS = re.compile(rf"({_NUMBER})(?:/({_NUMBER}))?\)")
_HEADING = re.compile(r"J48 (?:un)?pruned tree\s*\n\s*-{5,}[ \t]*\n")
_SUMMARY = re.compile(r"\nNumber of Leaves\s*:\s*\d+\s*$", re.MULTILINE)  # a whole line, as a value may read alike


@dataclass(slots=True, eq=False)
class Node:
    """The branch that leads here, and either the test made here or the class of a leaf."""

    operator: str = ""  # of the branch: =, !=, <= or >
    value: str = ""  # of the branch: a nominal value or a threshold
    attribute: str = ""  # the column tested here
    children: Sequence["Node"] = ()
    label: str = ""
    weight: float = 0.0  # training rows that arrive, to two decimals
    errors: float = 0.0

    def splits(self) -> Iterator[tuple["Node", int]]:
        """Yield the inner nodes with their depth, in the order printed. Trees can be too deep for recursion."""
        waiting = [(self, 0)] if self.children else []
        while waiting:
            split, depth = waiting.pop()
            yield split, depth
            waiting += [(child, depth + 1) for child in reversed(split.children) if child.children]

    def numeric_splits(self) -> list["Node"]:
        """List the inner nodes that test a threshold, in the order printed."""
        return [split for split, _ in self.splits() if split.children[0].operator == "<="]

    def thresholds(self) -> defaultdict[str, set[float]]:
        """Return the thresholds of each numeric column, as they are printed."""
        thresholds = defaultdict(set)
        for split in self.numeric_splits():
            thresholds[split.attribute].add(float(split.children[0].value))
        return thresholds

    def measures(self) -> dict[str, int]:
        """Measure the tree, under the names that `results.csv` uses."""
        nodes, inner_nodes, empty_leaves, greatest_depth = 1, 0, 0, 0
        for split, depth in self.splits():
            nodes += len(split.children)
            inner_nodes += 1
            empty_leaves += sum(not child.weight and not child.children for child in split.children)
            greatest_depth = max(greatest_depth, depth + 1)
        return {"nodes": nodes, "leaves": nodes - inner_nodes, "empty_leaves": empty_leaves, "depth": greatest_depth}


def tree_bodies(text: str) -> list[str]:
    """Return the lines of each tree in Weka's output. A text without a heading is taken to be one tree."""
    _, *after_headings = _HEADING.split(text)
    return [_SUMMARY.split(part, maxsplit=1)[0].strip("\n") for part in after_headings or [text]]


def respell_thresholds(text: str, columns: Collection[str], spell: Callable[[str, str], str]) -> str:
    """Replace each threshold of these columns, in some lines of a printed tree, by `spell(column, threshold)`."""
    if not columns:
        return text
    names = "|".join(map(re.escape, columns))
    test = re.compile(rf"(?m)^(?P<start>(?:\|   )*+(?P<column>{names}) (?:<=|>) )(?P<threshold>-?{_NUMBER})(?=: |$)")
    return test.sub(lambda found: found["start"] + spell(found["column"], found["threshold"]), text)


def with_thresholds(text: str, root: Node, thresholds: Mapping[Node, str]) -> str:
    """Give each numeric split of a parsed tree another threshold, and return its `text` with the same change."""
    printed_order = []
    waiting = [(root, root)]
    while waiting:
        parent, node = waiting.pop()
        if parent in thresholds and node is not root:
            node.value = thresholds[parent]
            printed_order.append(node.value)
        has_thresholds = node in thresholds
        waiting += [(node, child) for child in reversed(node.children) if has_thresholds or child.children]
    remaining = iter(printed_order)
    return respell_thresholds(text, {split.attribute for split in thresholds}, lambda _, __: next(remaining))


def parse_tree(body: str, attributes: Collection[str] = (), classes: Collection[str] = ()) -> Node:
    """Parse the lines of one tree. Raises ValueError at a line that is no part of a tree.

    The indentation alone gives the shape, so names may contain anything. Where a name itself contains ` = ` or
    `: `, only the known `attributes` and `classes` can tell where it ends.
    """
    lines = [line for line in body.split("\n") if line]
    parser, root = _Parser(attributes, classes), Node()
    if len(lines) == 1 and lines[0].startswith(": "):
        parser.read_leaf(root, lines[0])
    else:
        with _without_garbage_collection():  # it would scan the growing tree again and again
            parser.read_branches(root, lines)
    return root


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@dataclass(slots=True)
class _OpenSplit:
    """An inner node whose branches are still being read."""

    node: Node
    indent: str
    texts: list[str] = field(default_factory=list)
    children: list[Node] = field(default_factory=list)


class _Parser:
    def __init__(self, attributes: Collection[str], classes: Collection[str]) -> None:
        self._attributes = attributes
        self._knows_classes = bool(classes)
        self._classes_with_colon = sorted((name for name in classes if ": " in name), key=len, reverse=True)

    def read_branches(self, root: Node, lines: list[str]) -> None:
        path = [_OpenSplit(root, "")]
        for line in lines:
            current = path[-1]
            while not line.startswith(current.indent):
                self._close(path.pop())
                current = path[-1]
            if line.startswith(INDENT, len(current.indent)):  # the first branch below the previous line
                if not current.children or line.startswith(2 * INDENT, len(current.indent)):
                    raise ValueError(f"'{line[:60]}' is indented below no test")
                current = _OpenSplit(current.children[-1], current.indent + INDENT)
                path.append(current)
            current.texts.append(line[len(current.indent) :])
            current.children.append(Node())
        while path:
            self._close(path.pop())

    def _close(self, split: _OpenSplit) -> None:
        """Take a split's lines apart. Only all of them together show where the attribute's name ends."""
        node = split.node
        node.attribute, node.children = self._attribute(split.texts), split.children
        operator_start = len(node.attribute) + 1
        for text, child in zip(split.texts, split.children, strict=True):
            child.operator, _, child.value = text[operator_start:].partition(" ")
            if not child.children:
                self.read_leaf(child, child.value)
            node.weight += child.weight

    def _attribute(self, texts: list[str]) -> str:
        """Return the name of the column that the branches test: what they all have before an operator."""
        if not texts:
            raise ValueError("there are no rules")
        first, last = texts[0], texts[-1]
        shared = len(os.path.commonprefix(texts))  # noqa: RUF071  # these are no paths
        operators = [found for found in _OPERATOR.finditer(first) if found.start() < shared]
        if not operators:
            raise ValueError(f"'{first[:60]}' and the lines beside it are not the branches of one test")
        names = [first[: operator.start()] for operator in operators]
        if not last.startswith(operators[-1][0], operators[-1].start()):
            return names[-1]  # the operators differ here, as `<=` and `>` do, so this is the real one
        return next((name for name in reversed(names) if name in self._attributes), names[0])

    def read_leaf(self, node: Node, text: str) -> None:
        """Fill in a leaf from a text such as `10.0.0.1: scan (52.0/4.0)`."""
        value_and_class, _, counts = text.rpartition(" (")
        if counts != "0.0)":  # most leaves of a large tree are empty
            weights = _WEIGHTS.fullmatch(counts)
            if not weights:
                raise ValueError(f"'{text[:60]}' has neither a class nor branches")
            node.weight, node.errors = float(weights[1]), float(weights[2] or 0)
        for name in self._classes_with_colon:
            if value_and_class.endswith(f": {name}"):
                node.value, node.label = value_and_class.removesuffix(f": {name}"), name
                return
        # Where the classes are known, any further colon is the value's. Otherwise a class is likelier to have one.
        if self._knows_classes:
            node.value, _, node.label = value_and_class.rpartition(": ")
        else:
            node.value, _, node.label = value_and_class.partition(": ")
