"""Every count against stock command-line Weka."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import harness
from benchmarks.stock import COUNTS, printed_commands, run_stock, stock_counts
from tests.support import iptrunc, iptrunc_process, results, shared, traffic

SCHEMES = ["original", "truncate:8", "k-prefix:16", "k-range:16", "scope", "drop"]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    out = tmp_path_factory.mktemp("demo")
    iptrunc("reproduce", "--only", "generated-demo", "--out", out, *(f"--scheme={scheme}" for scheme in SCHEMES))
    return results(out).set_index(["train", "scheme"])


def stock_on_converted(folder, *arguments, extra=()):
    return [run_stock(*words, *extra) for words in printed_commands(iptrunc("convert", *arguments, "--out", folder))]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_split(demo, tmp_path, scheme):
    [output] = stock_on_converted(tmp_path, "generated-demo", "--scheme", scheme, "--train", "1~2")
    assert stock_counts(output) == demo.loc["1~2", scheme][COUNTS].to_dict()


@pytest.mark.parametrize("scheme", ["original", "truncate:8", "scope"])
def test_cross_validation_and_the_four_rates(demo, tmp_path, scheme):
    [output] = stock_on_converted(tmp_path, "generated-demo", "--scheme", scheme, "--train", "all")
    ours = demo.loc["all", scheme]
    assert stock_counts(output) == ours[COUNTS].to_dict()
    tpr, fpr = map(float, re.findall(r"Weighted Avg\.\s+(\S+)\s+(\S+)", output)[-1])
    assert [ours.tpr, ours.fpr, ours.tnr, ours.fnr] == pytest.approx([tpr, fpr, 1 - fpr, 1 - tpr], abs=0.0005)


def wekas_rates(path):
    from weka.classifiers import Classifier, Evaluation
    from weka.core.classes import Random
    from weka.core.converters import Loader

    from harness.engine.jvm import start

    start()
    data = Loader("weka.core.converters.ArffLoader").load_file(path, class_index="last")
    evaluation = Evaluation(data)
    evaluation.crossvalidate_model(Classifier("weka.classifiers.trees.J48"), data, 10, Random(1))
    kinds = ("true_positive", "false_positive", "true_negative", "false_negative")
    return [float(getattr(evaluation, f"weighted_{kind}_rate")) for kind in kinds]


def test_the_four_rates_to_all_digits(demo, worker, tmp_path):
    iptrunc("convert", "generated-demo", "--scheme", "original", "--out", tmp_path)
    theirs = worker.call(wekas_rates, str(next(tmp_path.glob("*.arff"))))
    assert list(demo.loc["all", "original"][["tpr", "fpr", "tnr", "fnr"]]) == pytest.approx(theirs, abs=1e-12)


@pytest.mark.parametrize("scheme", ["k-prefix:16", "k-range:16"])
def test_a_scheme_that_is_fitted_for_each_fold(demo, tmp_path, scheme):
    folds = pd.DataFrame(map(stock_counts, stock_on_converted(tmp_path, "generated-demo", "--scheme", scheme)))
    assert len(folds) == 10
    assert folds[COUNTS[:2]].sum().to_dict() == demo.loc["all", scheme][COUNTS[:2]].to_dict()


def test_a_clean_csv_as_stock_weka_reads_it(flows_csv):
    ours = harness.study(flows_csv, "attack", schemes="original", quiet=True).iloc[0]
    assert stock_counts(run_stock("weka.classifiers.trees.J48", "-t", flows_csv)) == ours[COUNTS].to_dict()


@pytest.mark.parametrize("split", [False, True])
def test_other_learners(tmp_path, split):
    frame = traffic().astype({"bytes": float})
    frame.loc[::9, "bytes"] = None
    specs = ["J48 -C 0.1 -B", "J48 -U -M 5", "REPTree", "trees.RandomForest -I 10", "weka.classifiers.bayes.NaiveBayes"]
    data = {"data": frame[:300], "test": frame[300:]} if split else {"data": frame}
    ours = harness.study(**data, label="attack", schemes="truncate:2", classifiers=specs, arff=tmp_path, quiet=True)
    files = sorted(tmp_path.glob("*.arff"))
    for row in ours.to_dict("records"):
        name, *options = shlex.split(row["classifier"])
        package = "bayes" if name == "NaiveBayes" else "trees"
        where = ["-t", files[1], "-T", files[0]] if split else ["-t", files[0]]
        theirs = stock_counts(run_stock(f"weka.classifiers.{package}.{name}", *where, *options))
        assert theirs == {count: row[count] for count in COUNTS if pd.notna(row[count])}, name


def test_the_command_of_a_learner_that_could_learn_row_by_row(tmp_path):
    arguments = ["generated-demo", "--scheme", "truncate:24", "--classifier", "IBk", "--train", "1"]
    [words] = printed_commands(iptrunc("convert", *arguments, "--out", tmp_path / "demo"))
    assert "-force-batch-training" in words
    frame = traffic().replace("scan", "bot")
    options = {"schemes": "drop", "classifiers": "SGD", "arff": tmp_path / "arff", "out": tmp_path / "out"}
    ours = harness.study(frame[:300], "attack", test=frame[300:], **options, quiet=True).iloc[0]
    [line] = re.findall(r"(?m)^java .*", (tmp_path / "out" / "report.md").read_text())
    arguments = [str(tmp_path / word) if word.startswith("arff/") else word for word in printed_commands(line)[0]]
    assert stock_counts(run_stock(*arguments))["correct"] == ours.correct


def test_a_class_unseen_in_training_counts_as_errors():
    frame = traffic()
    train, test = frame[frame.attack != "bot"], frame[frame.attack == "bot"]
    ours = harness.study(train, "attack", test=test, schemes="original", quiet=True).iloc[0]
    assert (ours.tested, ours.correct) == (len(test), 0)


def expected(dataset):
    table = pd.read_csv(shared("expected.csv"), dtype={"train": str, "test": str})
    return table[table.dataset == dataset].drop(columns=["build_s", "wall_s"]).reset_index(drop=True)


@pytest.mark.full_size
@pytest.mark.parametrize("dataset", ["unsw-nb15", "darpa98"])
def test_real_data_gives_the_counts_of_stock_weka(tmp_path, dataset):
    arguments = ["reproduce", "--data", shared("data"), "--only", dataset, "--out", tmp_path]
    iptrunc_process(*arguments, env={"JAVA_TOOL_OPTIONS": ""})
    theirs = expected(dataset)
    pd.testing.assert_frame_equal(results(tmp_path)[theirs.columns], theirs)
    verdicts = set(pd.read_csv(tmp_path / "comparison.csv").verdict)
    assert verdicts == {"not run", "not comparable"} if dataset == "unsw-nb15" else verdicts == {"not run"}


@pytest.mark.parametrize("made_by", ["reproduce", "study"])
def test_the_commands_of_a_report_run_as_pasted_on_another_machine(official_layouts, flows_csv, tmp_path, made_by):
    (tmp_path / "exempt.txt").write_text("10.0.4.1")
    arguments = {
        "reproduce": ["--data", official_layouts, "--only", "cidds-001", "--set", "cidds-001.declare=all"],
        "study": [flows_csv, "--label", "attack", "--drop", "port", "--folds", 2],
    }[made_by]
    iptrunc(
        made_by, *arguments, "--scheme", "truncate:16", "--exempt", tmp_path / "exempt.txt", "--out", tmp_path / "out"
    )
    *_, commands = re.findall(r"(?s)```text\n(iptrunc .*?)\n```", (tmp_path / "out" / "report.md").read_text())
    assert not re.search(r"[ ='\"]/", commands)

    (elsewhere := tmp_path / "another machine").mkdir()
    for name, target in (("data", official_layouts), ("flows.csv", flows_csv), ("exempt.txt", tmp_path / "exempt.txt")):
        (elsewhere / name).symlink_to(target)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        commands, shell=True, cwd=elsewhere, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert stock_counts(done.stdout) == results(tmp_path / "out").iloc[0][COUNTS].to_dict(), done.stderr
