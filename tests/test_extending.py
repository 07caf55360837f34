"""The scheme and the dataset of docs/extending.md, added from outside and taken through every command."""

import json
import re
import tomllib

import pytest

from tests.support import ROOT, iptrunc_process, results, traffic

PAGE = (ROOT / "docs" / "extending.md").read_text()


@pytest.fixture
def run(tmp_path):
    """Runs a command in an environment where the page's package is installed."""
    package = tmp_path / "site-packages"
    (package / "campus-1.dist-info").mkdir(parents=True)
    (package / "campus.py").write_text("\n".join(re.findall(r"(?ms)^```py\n(.*?)^```", PAGE)))
    (package / "campus-1.dist-info" / "METADATA").write_text("Name: campus\nVersion: 1\n")
    groups = tomllib.loads(re.search(r"(?ms)^```toml\n(.*?)^```", PAGE)[1])["project"]["entry-points"]
    lines = [f"[{group}]\n{name} = {target}" for group, named in groups.items() for name, target in named.items()]
    (package / "campus-1.dist-info" / "entry_points.txt").write_text("\n".join(lines))

    (tmp_path / "data" / "campus").mkdir(parents=True)
    for week in (1, 2):
        traffic(seed=week).to_csv(tmp_path / "data" / "campus" / f"week{week}.csv", index=False)
    environment = {"PYTHONPATH": str(package)}
    return lambda line, status=0: iptrunc_process(*line.split(), status=status, env=environment, cwd=tmp_path)


def test_a_scheme_and_a_dataset_from_outside(run, tmp_path):
    assert "busy" in run("study --help")
    log = "data/campus/week1.csv --label attack --drop duration --scheme busy --jobs 1"
    assert "Use busy" in run(f"study {log} --scheme original --test data/campus/week2.csv")
    studied = results(tmp_path / "reports" / "study").iloc[0]

    run("reproduce --only campus --scheme busy")
    reproduced = results(tmp_path / "reports" / "paper").iloc[0]
    assert (reproduced.dataset, reproduced.correct, reproduced.nodes) == ("campus", studied.correct, studied.nodes)

    run(f"release {log} --folds 2 --out detector")
    manifest = json.loads((tmp_path / "detector" / "manifest.json").read_text())
    assert sorted(manifest["prefixes"]["src"]) == [f"10.{network}.0.0/16" for network in range(4)]
    assert f"({studied.correct} of 900 labelled rows)" in run("predict detector data/campus/week2.csv")
    assert studied.accuracy > 95

    without_the_package = iptrunc_process("audit", tmp_path / "detector", status=2)
    assert "no scheme 'busy'" in without_the_package
