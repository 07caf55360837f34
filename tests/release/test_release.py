import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from benchmarks.stock import run_stock
from harness.releases.manifest import FILES
from tests.support import NO_JAVA, all_text, iptrunc, read_logs, results, shared, traffic


def test_what_a_release_holds(released, flows_csv):
    manifest, frame, text = json.loads((released / "manifest.json").read_text()), traffic(), all_text(released)
    assert sorted(path.name for path in released.iterdir()) == sorted(FILES)
    assert (manifest["format"], manifest["scheme"], manifest["quality"]["tested"]) == (3, "k-prefix:16", 900)
    assert manifest["guarantee"] == {"min_hosts": 16, "min_addresses": 256}
    assert "smallest_group" not in text
    assert flows_csv.name not in text and str(flows_csv.parent) not in text
    assert not [host for host in {*frame.src, *frame.dst} if re.search(rf"{re.escape(host)}(?![0-9a-f/])", text)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--scheme", "original"], "cannot be released"),
        (["--scheme", "cryptopan", "--min-hosts", 1], "cannot be released"),
        (["--scheme", "truncate:2"], "256 addresses"),
        (["--scheme", "truncate:2", "--min-addresses", 4], "smallest group of 'src'"),
        (["--scheme", "k-range:16", "--min-hosts", 100], "smallest group"),
        (["--scheme", "k-range:16", "--portable"], "--portable forbids"),
        (["--home", "10.0.4.7/32"], "too small"),
        (["--home", "10.0.4.7/2"], "host bits zero"),
        (["--classifier", "J48 -L"], "does not take J48's -L"),
        (["--classifier", "REPTree"], "cannot be released"),
    ],
)
def test_unsafe_schemes_are_refused(flows_csv, tmp_path, options, message):
    arguments = ["release", flows_csv, "--label", "attack", "--out", tmp_path / "r", *options]
    assert message in iptrunc(*arguments, status=2, env=NO_JAVA)
    assert not (tmp_path / "r").exists()


def test_nothing_is_overwritten_unless_asked(released, flows_csv, tmp_path):
    arguments = [
        "release",
        flows_csv,
        "--label",
        "attack",
        "--scheme",
        "drop",
        "--out",
        shutil.copytree(released, tmp_path / "r"),
    ]
    assert "--force" in iptrunc(*arguments, status=2)
    (tmp_path / "r" / "notes").write_text("mine")
    assert "no part of a release" in iptrunc(*arguments, "--force", status=2)
    (tmp_path / "r" / "notes").unlink()
    iptrunc(*arguments, "--force")
    assert [path.name for path in tmp_path.iterdir()] == ["r"]
    assert "of 900 labelled" in iptrunc("predict", tmp_path / "r", flows_csv, "--out", tmp_path / "p")


def test_a_planted_host_fails_the_release_unless_it_is_exempt(tmp_path):
    frame = traffic()
    frame.replace({"bot": f"bot at {frame.src[0]}"}).to_csv(tmp_path / "flows.csv", index=False)
    arguments = ["release", tmp_path / "flows.csv", "--label", "attack", "--folds", 2, "--out", tmp_path / "r"]
    printed = iptrunc(*arguments, status=2)
    assert "a host would be named in a class" in printed and frame.src[0] not in printed
    assert not (tmp_path / "r").exists()
    (tmp_path / "exempt").write_text(frame.src[0])
    assert "Exempt hosts, which it names in clear: 1" in iptrunc(*arguments, "--exempt", tmp_path / "exempt")
    assert f"Exempt hosts, in clear: {frame.src[0]}" in iptrunc("audit", tmp_path / "r")


def follow(rules, row):
    """Reads rules.txt as its preamble tells a person to."""
    depth = 0
    for line in re.sub(r",\n[| ]+", ", ", rules).splitlines():
        if line.startswith("#") or line.count("|   ") != depth:
            continue
        condition, _, outcome = line.lstrip("| ").partition(" -> ")
        name, operator, value = [*condition.split(" ", 2), "", ""][:3]
        if name == "otherwise" or (
            (float(row[name]) <= float(value)) == (operator == "<=")
            if operator in ("<=", ">")
            else row[name] in value.strip("{}").split(", ")
        ):
            if outcome:
                return outcome.split()[0]
            depth += 1
    raise AssertionError("no rule fits")


def test_the_folded_rules_decide_as_weka_does(tmp_path):
    def fine(rows, seed):
        frame, random = traffic(rows, seed), np.random.RandomState(seed)
        frame["duration"] = random.randint(1, 60, rows) / 7 + random.choice(
            [0, 1e-7 * seed], rows
        )  # more digits than Weka prints
        frame["proto"] = [f"p{code}" for code in random.geometric(0.25, rows).clip(1, 12)]
        frame.loc[(frame.duration > 6) & (frame.port == 53) & frame.proto.isin(["p1", "p3"]), "attack"] = "tunnel"
        frame.to_csv(tmp_path / f"{seed}.csv", index=False)
        return tmp_path / f"{seed}.csv"

    iptrunc(
        "release", fine(3000, 0), "--label", "attack", "--folds", 2, "--scheme", "k-prefix:16", "--out", tmp_path / "r"
    )
    iptrunc("predict", tmp_path / "r", fine(4000, 1), "--arff", "--out", tmp_path / "p")
    rules = (tmp_path / "r" / "rules.txt").read_text()
    assert "otherwise" in rules and " in {" in rules and re.search(r"\.\d{9}", rules)
    rows = (tmp_path / "p" / "rows.arff").read_text().partition("@data\n")[2].splitlines()
    wekas = pd.read_csv(tmp_path / "p" / "predictions.csv")["class"]
    pairs = [
        (follow(rules, dict(zip(traffic(1), row.split(","), strict=True))), weka)
        for row, weka in zip(rows, wekas, strict=True)
        if "?" not in row
    ]
    assert len(pairs) > 3000
    assert all(ours == weka for ours, weka in pairs)


def test_stock_weka_gives_the_same_answers(released, tmp_path):
    frame = traffic(500, 1).astype({"bytes": float})
    frame.loc[::5, "src"], frame.loc[::7, "bytes"], frame.loc[::9, "proto"] = "203.0.113.5", None, "unseen"
    frame.to_csv(tmp_path / "new.csv", index=False)
    printed = iptrunc("predict", released, tmp_path / "new.csv", "--arff", "--out", tmp_path)
    output = f"weka.classifiers.evaluation.output.prediction.CSV -decimals 6 -file {tmp_path / 'stock.csv'}"
    model = shutil.copy(released / "j48.model", tmp_path)
    run_stock("weka.classifiers.trees.J48", "-l", model, "-T", tmp_path / "rows.arff", "-classifications", output)
    ours, theirs = pd.read_csv(tmp_path / "predictions.csv"), pd.read_csv(tmp_path / "stock.csv")
    assert list(ours["class"]) == list(theirs.predicted.str.partition(":")[2])
    assert list(ours.confidence) == pytest.approx(list(theirs.prediction), abs=1.1e-6)
    assert f"({theirs.error.isna().sum()} of 500 labelled rows)" in printed


@pytest.mark.full_size
def test_ctu13_predicts_as_study_does(tmp_path):
    parts = sorted(shared("flows/ctu13").iterdir(), key=lambda path: list(map(int, re.findall(r"\d+", path.name))))
    label = ["--label", "Label", "--label-pattern", "Background|Normal|Botnet"]
    iptrunc("study", *parts[:13], "--test", *parts[13:], *label, "--scheme", "k-prefix:16", "--out", tmp_path / "s")
    iptrunc("release", *parts[:13], *label, "--scheme", "k-prefix:16", "--folds", 2, "--out", tmp_path / "r")
    cell = results(tmp_path / "s").iloc[0]
    assert f"({cell.correct} of {cell.tested} labelled" in iptrunc(
        "predict", tmp_path / "r", *parts[13:], "--out", tmp_path / "p"
    )
    assert json.loads((tmp_path / "r" / "manifest.json").read_text())["quality"]["nodes"] == cell.nodes
    columns = read_logs(parts[:13], "Label").columns
    (tmp_path / "hosts").write_text(
        "\n".join(h for c in ("SrcAddr", "DstAddr") for h in columns[c].values if "." in h or "::" in h or len(h) > 17)
    )
    page = iptrunc("audit", tmp_path / "r", "--hosts", tmp_path / "hosts")
    assert page.startswith("PASSED") and len(page.splitlines()) < 250
    assert re.search(r"(?m)^  Botnet \(.*SrcAddr = 147.32.84.0/24", page)
