"""The busiest rules of a stored tree, each as one sentence."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

_LEAF = re.compile(r"(?P<start>.*) \((?P<rows>[\d.e+]+)(?:/(?P<wrong>[\d.e+]+))?\)")
_TEST = re.compile(r"(?P<column>.*?) (?P<operator><=|>|=|!=) (?P<value>.*)")
_IN_WORDS = {"<=": "is at most", ">": "is above", "=": "is", "!=": "is not"}
_VALUES_LISTED = 6

Outline = Sequence[tuple[int, str]]


class Rule(NamedTuple):
    """When a tree gives a class, and the training rows that meet those conditions."""

    label: str
    rows: float
    wrong: float
    when: str


class _Test(NamedTuple):
    column: str
    operator: str
    value: str


def rules_of(outline: Outline, classes: Collection[str]) -> list[Rule]:
    """List the rules that an outline shows, the busiest first. Leaves of one test with one class make one rule."""
    parents = {parent for parent, _ in outline}
    longest_first = sorted(classes, key=len, reverse=True)
    alike = defaultdict(list)
    for index, (parent, line) in enumerate(outline):
        leaf = None if index in parents else _LEAF.fullmatch(line)
        label = leaf and next((name for name in longest_first if leaf["start"].endswith(f": {name}")), None)
        if leaf and label:
            test = _parse(leaf["start"].removesuffix(f": {label}"))
            alike[parent, label, test and test.operator].append((test, float(leaf["rows"]), float(leaf["wrong"] or 0)))
    rules = []
    for (parent, label, _), leaves in alike.items():
        tests, rows, wrong = zip(*leaves, strict=True)
        path = _path(outline, parent)
        if tests[0]:
            path.append(tests[0]._replace(value=_one_of([test.value for test in tests])))
        rules.append(Rule(label, sum(rows), sum(wrong), _in_words(path)))
    return sorted(rules, key=lambda rule: -rule.rows)


def columns_tested(outline: Outline) -> list[str]:
    """List the columns that the lines of an outline test, in the order in which they first appear."""
    tests = (_parse(line) for _, line in outline if not line.startswith(("... ", ": ")))
    return list(dict.fromkeys(test.column for test in tests if test))


def _parse(line: str) -> _Test | None:
    found = _TEST.fullmatch(line)
    return _Test(*found.groups()) if found else None


def _path(outline: Outline, index: int) -> list[_Test]:
    tests = []
    while index >= 0:
        index, line = outline[index]
        tests.append(_parse(line))
    return [test for test in reversed(tests) if test]


def _one_of(values: list[str]) -> str:
    if len(values) > _VALUES_LISTED:
        values = [*values[:_VALUES_LISTED], f"one of {len(values) - _VALUES_LISTED:,} more"]
    *others, last = values
    return f"{', '.join(others)} or {last}" if others else last


def _in_words(path: list[_Test]) -> str:
    """Say a path with each column once. A later bound on a number makes an earlier one on the same side needless."""
    by_column: dict[str, dict[str, str]] = defaultdict(dict)
    for column, operator, value in path:
        earlier = by_column[column].get(operator) if operator == "!=" else None
        by_column[column][operator] = f"{earlier} or {value}" if earlier else value
    conditions = []
    for column, tests in by_column.items():
        if tests.keys() == {"<=", ">"}:
            conditions.append(f"{column} is above {tests['>']} and at most {tests['<=']}")
        else:
            operator = "=" if "=" in tests else next(iter(tests))
            conditions.append(f"{column} {_IN_WORDS[operator]} {tests[operator]}")
    return "; ".join(conditions) or "always"
