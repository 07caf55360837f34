"""Stock command-line Weka: the reference for the benchmark and for the tests."""

import re
import shlex
import subprocess

from harness.engine.stock import stock_command

J48 = "weka.classifiers.trees.J48"
COUNT_PATTERNS = {
    "tested": r"Total Number of Instances\s+(\d+)",
    "correct": r"Correctly Classified Instances\s+(\d+)",
    "nodes": r"Size of the tree :\s+(\d+)",
    "leaves": r"Number of Leaves  :\s+(\d+)",
}


def run_stock(*arguments):
    """Run stock Weka with a class name and its options, and return what it prints."""
    command = stock_command([str(argument) for argument in arguments])
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert done.stdout.strip(), done.stderr  # Weka can fail and still exit with 0
    return done.stdout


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
    counts = {}
    for name, pattern in COUNT_PATTERNS.items():
        found = re.findall(pattern, output)
        if found:
            counts[name] = int(found[-1])
    return counts
