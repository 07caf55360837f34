"""What many tests share."""

import gzip
import io
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from harness import cli
from harness.experiment.inputs import Evaluation, own_input
from harness.flows.choices import ColumnChoices, FileChoices, PeriodChoice

BUG = 3  # the exit status
ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
NO_JAVA = {"JAVA_HOME": "/no/java/here"}  # a command that succeeds under this started no JVM


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"the real data is not in ../shared/{name}")
    return path


def command(*arguments):
    return [sys.executable, "-m", "harness", *map(str, arguments)]


def iptrunc(*arguments, status=0, env=None, cwd=None):
    """Runs a command line in this process, with real Weka in the warm workers, and returns all that it printed."""
    out, err = io.StringIO(), io.StringIO()
    with patch.dict(os.environ, env or {}), chdir(cwd or "."), redirect_stdout(out), redirect_stderr(err):
        found = cli.run([str(argument) for argument in arguments])
    return _printed(arguments, status, found, out.getvalue(), err.getvalue())


def iptrunc_process(*arguments, status=0, env=None, cwd=None):
    """The same in a process of its own, which starts its own workers, as a user's command does."""
    done = subprocess.run(command(*arguments), capture_output=True, text=True, env=os.environ | (env or {}), cwd=cwd)
    return _printed(arguments, status, done.returncode, done.stdout, done.stderr)


def _printed(arguments, expected_status, status, out, err):
    assert status == expected_status, out + err
    assert status == BUG or "Traceback" not in err
    assert status or "fetch" in arguments or not err, err
    return out + err


def read_logs(paths, label="attack", by_time=None, columns=None, time_format=None, **choices):
    """The table that `study` makes of these files."""
    roles = ColumnChoices(label, **choices, files=FileChoices.of(columns, time_format))
    return own_input(paths, roles, Evaluation(periods=PeriodChoice(by_time=by_time)), 16).read()


def results(folder):
    return pd.read_csv(folder / "results.csv", dtype={"train": str, "test": str})


def all_text(folder):
    contents = (gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in folder.rglob("*.*"))
    return b"\n".join(contents).decode("latin-1")


def traffic(rows=900, seed=0, hosts=39):
    """Generated flows whose class depends on the source's network, the port and the size."""
    random = np.random.RandomState(seed)
    network, port = random.randint(4, size=rows), random.choice([22, 53, 80, 443], rows)
    size = random.randint(40, 3000, rows)
    label = np.where(network == 3, np.where(port == 22, "scan", "bot"), np.where(size > 2600, "scan", "normal"))
    return pd.DataFrame(
        {
            "src": [
                f"10.{net}.{net + 4}.{host}"
                for net, host in zip(network, 1 + random.randint(hosts, size=rows), strict=True)
            ],
            "dst": [
                f"2001:db8:7::{host:x}" if host > 44 else f"192.0.2.{host}" for host in random.randint(1, 65, rows)
            ],
            "port": port,
            "proto": random.choice(["tcp", "udp"], rows),
            "duration": random.randint(1, 9000, rows) / 100,
            "bytes": size,
            "attack": np.where(random.rand(rows) < 0.03, "normal", label),
        }
    )


def awkward_traffic(rows=900, seed=0):
    """`traffic` with a router's column, ports joined to the sources, and a rare user agent that decides the class."""
    frame = traffic(rows, seed).assign(router="203.0.113.1")
    frame["agent"] = np.random.RandomState(seed).choice(["curl", "firefox"], rows)
    frame.loc[:11, "agent"] = [f"secret-tool-{number % 3}" for number in range(12)]
    frame.loc[:11, "attack"] = "tunnel"
    frame["src"] += ":" + frame.pop("port").astype(str)
    return frame


def renaming(hosts, spelling="text", seed=0):
    """A column that gives each of `hosts` a random name of its own."""
    distinct = list(dict.fromkeys(hosts))
    numbers = (np.random.RandomState(seed).permutation(9000)[: len(distinct)] + 1000).tolist()
    spell = {
        "text": "alias-{}".format,
        "hexadecimal": lambda number: f"02005e10{number:04x}",
        "small": int,
        "large": lambda number: number * 400_009,
        "fraction": lambda number: number / 8,
    }[spelling]
    return hosts.map(dict(zip(distinct, map(spell, numbers), strict=True)))
