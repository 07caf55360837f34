import re
import subprocess
import sys

import pytest

import harness
from tests.support import iptrunc

COMMANDS = ["reproduce", "fetch", "check", "convert", "study", "release", "predict", "audit", "report", "classpath"]
COMMANDS += ["export", "cache"]


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example(name):
    assert re.search(rf"Example:\n +iptrunc {name}\b", iptrunc(name, "--help"))


def test_version():
    assert iptrunc("--version") == f"iptrunc {harness.__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--help", 0, "reproduce"),
        ("study", 2, "Missing argument"),
        ("reproduce --only darpa", 2, "Did you mean 'darpa98'?"),
        ("reproduce --scheme truncate:40", 2, "1 to 32 bits"),
        ("reproduce --set cidds-001.class=x", 2, "Choose from: class, attackType"),
        ("convert darpa98 --scheme hash", 2, "no scheme 'hash'"),
        ("study a --label b --folds 3 --by-file", 2, "Choose one"),
        ("study a --label b --scheme orignal", 2, "Did you mean 'original'?"),
        ("fetch kdd", 2, "no dataset 'kdd'"),
    ],
)
def test_help_and_usage_errors_import_nothing_heavy(arguments, status, message):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "harness", *arguments.split()], capture_output=True, text=True
    )
    assert (done.returncode, message in done.stdout + done.stderr) == (status, True)
    assert not re.search(r"\| +(pandas|matplotlib|weka|jpype)\b", done.stderr)
