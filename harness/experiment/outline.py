"""Two short forms of a tree that may have a million lines: an excerpt for a figure, and an outline for the page."""

import heapq

from harness.engine.tree import INDENT, Node

_EXCERPT_LINES = 22
_LINES_BEFORE = 4  # in the excerpt, before the first test of an address
_OUTLINE_LINES = 1500
_BRANCHES_SHOWN = 20
_NODES_ALWAYS_SHOWN = 6  # in so small a subtree, the line that stands for it would save nothing
_NO_PARENT = -1


def excerpt(body: str, address_columns: set[str]) -> str:
    """Return the lines of a printed tree around its first test of an address."""
    tests = [body.find(f"{name} ") for name in address_columns]
    first_test = min((position for position in tests if position >= 0), default=0)
    start = max(body.count("\n", 0, first_test) - _LINES_BEFORE, 0)
    end = start + _EXCERPT_LINES
    lines = body.split("\n", end)
    shared_levels = min(line.count(INDENT) for line in lines[start:end])  # they would only take room
    shown = [line.removeprefix(shared_levels * INDENT) for line in lines[start:end]]
    if start > 0:
        shown.insert(0, "...")
    if len(lines) > end:
        shown.append("...")
    return "\n".join(shown)


def outline(root: Node) -> list[tuple[int, str]]:
    """Return the busiest part of a tree as lines, each with the index of its parent line or -1."""
    if not root.children:
        return [(_NO_PARENT, _outcome(root))]
    lines: list[tuple[int, str]] = []
    # A heap with the busiest split on top. The index of its line is unique, so nodes are never compared.
    waiting = [(0.0, _NO_PARENT, root)]
    while waiting:
        _, parent, split = heapq.heappop(waiting)
        if len(lines) > _OUTLINE_LINES and (nodes := split.measures()["nodes"] - 1) > _NODES_ALWAYS_SHOWN:
            lines.append((parent, f"... {nodes:,} more nodes"))
            continue
        used = [child for child in split.children if child.weight]
        busiest = set(heapq.nlargest(_BRANCHES_SHOWN, used, key=lambda child: child.weight))
        for child in (child for child in used if child in busiest):
            test = f"{split.attribute} {child.operator} {child.value}"
            if child.children:
                heapq.heappush(waiting, (-child.weight, len(lines), child))
                lines.append((parent, test))
            else:
                lines.append((parent, test + _outcome(child)))
        omitted = {"smaller": len(used) - len(busiest), "empty": len(split.children) - len(used)}
        summary = " and ".join(f"{number:,} {kind}" for kind, number in omitted.items() if number)
        if summary:
            lines.append(
                (parent, f"... {summary} branch{'es' if sum(omitted.values()) > 1 else ''} of {split.attribute}")
            )
    return lines


def _outcome(leaf: Node) -> str:
    counts = f"{leaf.weight}/{leaf.errors}" if leaf.errors else f"{leaf.weight}"
    return f": {leaf.label} ({counts})"
