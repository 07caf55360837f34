"""Stock command-line Weka: the reference for the benchmark and for the tests."""

import re
import shlex
import subprocess

from harness.engine.stock import stock_command


def run_stock(*arguments):
    command = stock_command([str(argument) for argument in arguments])
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert done.stdout.strip(), done.stderr
    return done.stdout


def printed_commands(text):
    """Weka's arguments in each command that `convert` printed."""
    commands = (shlex.split(line) for line in text.splitlines() if " -cp " in line)
    return [words[words.index("-cp") + 2 :] for words in commands]


def stock_counts(output):
    """The counts of the last evaluation in Weka's output, and those of the tree if it has one."""

    def last(pattern):
        return [int(number) for number in re.findall(pattern, output)[-1:]]

    found = {
        "tested": last(r"Total Number of Instances\s+(\d+)"),
        "correct": last(r"Correctly Classified Instances\s+(\d+)"),
        "nodes": last(r"Size of the tree :\s+(\d+)"),
        "leaves": last(r"Number of Leaves  :\s+(\d+)"),
    }
    return {name: numbers[0] for name, numbers in found.items() if numbers}
