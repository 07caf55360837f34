"""What many tests share."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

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
    """Runs the real command, and returns all that it printed."""
    done = subprocess.run(command(*arguments), capture_output=True, text=True, env=os.environ | (env or {}), cwd=cwd)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    assert status or "fetch" in arguments or not done.stderr, done.stderr
    return done.stdout + done.stderr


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
