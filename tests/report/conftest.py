"""A report in each state that a page can be in."""

import os
import shutil
from dataclasses import replace

import pandas as pd
import pytest

from harness.analysis import numbers
from harness.analysis.numbers import PRIMARY, our_primaries, spell
from harness.outputs import publish
from harness.report.compose import compose
from harness.results.stored import StoredRun, read_stored
from tests.support import iptrunc, traffic

LABELS = {"normal": "<script>alert(1)</script>", "scan": "=1+1", "bot": "50%_a&b|\\x{" + "W" * 60}
STATES = ["hostile", "several_classifiers", "no_detector", "judged"]


def study(tmp_path_factory, frame, *options):
    folder = tmp_path_factory.mktemp("study")
    frame.to_csv(folder / "flows.csv", index=False)
    iptrunc("study", folder / "flows.csv", "--label", "attack", "--folds", 3, *options, "--out", folder / "out")
    return folder / "out"


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    return study(tmp_path_factory, traffic().replace(LABELS).rename(columns={"port": "</script>$\\frac$ [0] {1}"}))


@pytest.fixture(scope="session")
def several_classifiers(tmp_path_factory):
    frame = traffic(2000)
    frame.loc[frame.bytes < 1000, "attack"] = "rare " + (frame.bytes // 20).astype(str)
    schemes = ["--scheme", "original", "--scheme", "k-range:16"]
    return study(tmp_path_factory, frame, *schemes, "--classifier", "J48", "--classifier", "NaiveBayes")


@pytest.fixture(scope="session")
def no_detector(tmp_path_factory):
    frame = traffic().assign(attack=["bot" if row % 9 == 0 else "normal" for row in range(900)])
    return study(tmp_path_factory, frame, "--scheme", "original", "--scheme", "drop")


@pytest.fixture(scope="session")
def judged(reproduced, tmp_path_factory):
    """A reproduction with numbers that are exact, close and different, a failed cell, and a dataset not run."""
    run = StoredRun.parse(read_stored(reproduced))
    ours = our_primaries(run.results)
    published = {}
    for key, number in numbers.published().items():
        value = ours[key] if key.measure in PRIMARY else None
        if key.measure == "accuracy" and key.scheme in ("truncate:8", "truncate:16"):
            value -= 0.001 if key.scheme == "truncate:8" else 3
        published[key] = number if value is None else number._replace(printed=spell(key.measure, value))

    kept = ("gurekddcup-6percent", "unsw-nb15", "cidds-001")
    results = run.results[run.results.dataset.isin(kept)].copy()
    failed = results.index[-1]
    results.loc[failed, "tested":"disclosed"] = pd.NA
    results.loc[failed, ["accuracy", "status", "cause"]] = float("nan"), "failed", "Weka ran out of heap."
    inputs = {name: replace(run.inputs[name], incomparable="") for name in kept}
    run = replace(run, results=results, inputs=inputs, not_run={"gurekddcup": "--only left it out."})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(numbers, "published", lambda: published)
        publish(out := tmp_path_factory.mktemp("judged"), "reproduce", compose(run).files)
    return out


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (program := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("Chromium is neither on the path nor named in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
