"""The examples in the docs run, and print what the docs show.

Blocks marked `console` are left out: they install, download or need real data.
"""

import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest

from harness.datasets.assumptions import all_settings
from harness.datasets.catalogue import recipes
from tests.support import ROOT, iptrunc, traffic

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    """Each block of code, with the output that the page shows right after it, if any."""
    return re.findall(r"(?ms)^```(sh|python)\n(.*?)^```(?:\n\n```text\n(.*?)^```)?", page.read_text())


def run_line(line, folder):
    program, *arguments = shlex.split(line, comments=True)
    if program == "iptrunc":
        return iptrunc(*arguments, cwd=folder)
    program = sys.executable if program == "python" else program
    return subprocess.run([program, *arguments], cwd=folder, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples(page, tmp_path):
    seen = pd.date_range("2024-01-01", periods=900, freq="4min")
    for seed, name in enumerate(["flows.csv", "new-flows.csv"]):
        traffic(seed=seed).assign(seen=seen).to_csv(tmp_path / name, index=False)
    (tmp_path / "hosts.txt").write_text("\n".join([*traffic().src, *traffic().dst]))
    (tmp_path / "blocklist.txt").write_text("10.3.0.0/16\n")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for language, code, shown in examples(page):
        lines = [shlex.join(["python", "-c", code])] if language == "python" else code.splitlines()
        printed = "".join(run_line(line, tmp_path) for line in lines)
        assert printed or code.startswith("python examples/")
        for passage in shown.split("...\n"):
            assert passage in printed
    for excerpt in re.findall(r"(?ms)^```csv\n(.*?)^```", page.read_text()):
        assert (tmp_path / "monday.csv").read_text().startswith(excerpt)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / target).is_file()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text())
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_every_setting_is_documented():
    settings = [
        f"`{name}.{key}`" if key in recipe.settings else f"`DATASET.{key}`"
        for name, recipe in recipes().items()
        for key in all_settings(recipe)
    ]
    assert [setting for setting in settings if setting not in (ROOT / "docs" / "datasets.md").read_text()] == []
