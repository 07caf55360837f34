import numpy as np
import pytest

from harness.engine.learner import Learner
from harness.engine.tree import parse_tree, tree_bodies
from harness.flows.table import Column

TEXT = """J48 pruned tree
------------------

port <= 20: normal (6465.0/6.0)
port > 20
|   host = fe80::: scan (2.5)
|   host = 10.0.0.1
|   |   bytes <= -1.5: DoS Hulk (1.2345678E7/1.0)
|   |   bytes > -1.5: normal (3.0)
|   host = 10.0.0.2: normal (0.0)

Number of Leaves  : \t5
"""


def test_shape_names_and_weights():
    root = parse_tree(tree_bodies(TEXT)[0])
    assert root.measures() == {"nodes": 8, "leaves": 5, "empty_leaves": 1, "depth": 3}
    hosts = root.children[1]
    assert (hosts.attribute, [child.value for child in hosts.children]) == ("host", ["fe80::", "10.0.0.1", "10.0.0.2"])
    leaf = hosts.children[1].children[0]
    assert (leaf.operator, leaf.value, leaf.label, leaf.weight, leaf.errors) == ("<=", "-1.5", "DoS Hulk", 12345678, 1)


def test_single_leaf():
    root = parse_tree(": normal (9.0/1.0)")
    assert (root.label, root.measures()) == ("normal", {"nodes": 1, "leaves": 1, "empty_leaves": 0, "depth": 0})


def test_800_000_nodes():
    lines = [line for a in range(40) for line in (f"a = {a}", *(f"|   b = {b}: x (0.0)" for b in range(20_000)))]
    assert parse_tree("\n".join(lines)).measures()["nodes"] == 800_041


def test_deeper_than_python_recurses():
    lines = [f"{'|   ' * d}t {test}" for d in range(1500) for test in (f"<= {d}: a (2.0)", f"> {d}")]
    assert parse_tree("\n".join(lines) + ": b (2.0)").measures()["depth"] == 1500


@pytest.mark.parametrize("body", ["", "hello", "a = 1: x (1.0)\na = 2", "|   a = 1: x (1.0)"])
def test_what_is_no_tree(body):
    with pytest.raises(ValueError):
        parse_tree(body)


def trained_names(name, values, classes):
    from harness.engine.model import Model

    codes = np.arange(10 * len(values)) % len(values)
    columns = {name: Column(codes, values), "the class": Column(codes % len(classes), classes)}
    tree = Model.train(Learner(), columns, np.arange(len(codes))).tree
    return tree.attribute, [(child.value, child.label) for child in tree.children]


@pytest.mark.parametrize("name", ["Src IP Addr", "a = b", "x: y (1.0)", "| z <= 3", "größe's %{}"])
def test_odd_names_pass_through_arff_weka_and_the_parser(worker, name):
    values = ("a: b", "c | d", "e = f", "[g] (2.0)", "?", 'it\'s "50%" \\n', "{é},", "fe80::")
    classes = ("DoS Hulk", "a: b (c)", "?", "=|")
    expected = [(value, classes[code % 4]) for code, value in enumerate(values)]
    assert worker.call(trained_names, name, values, classes) == (name, expected)
