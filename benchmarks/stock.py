"""Stock command-line Weka for the benchmark and the tests, through the code that `reproduce --verify` uses."""

import shlex

from harness.engine import stock

COUNTS = ["tested", "correct", "nodes", "leaves"]


def run_stock(*arguments):
    """Run stock Weka with a class name and its options, and return what it prints."""
    return stock.run_stock([str(argument) for argument in arguments])


def printed_commands(text):
    """Return Weka's arguments in each command that `convert` printed."""
    commands = []
    for line in text.splitlines():
        if " -cp " in line:
            words = shlex.split(line)
            class_path_position = words.index("-cp") + 1
            commands.append(words[class_path_position + 1 :])
    return commands


def stock_counts(output):
    """Return the counts of the last evaluation in Weka's output, and those of the tree if it has one."""
    return stock.parse_stock(output).counts
