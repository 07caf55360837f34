"""`reproduce --verify`, `--arff` and `--sweep`, and the settings that a sweep changes."""

import gzip
import json
import signal
import time

import pandas as pd
import pytest

from benchmarks.stock import COUNTS, printed_commands, run_stock, stock_counts
from harness.datasets.catalogue import DatasetChoices
from harness.engine.learner import J48, Learner
from harness.execution.resources import Resources
from harness.experiment import runner, training
from harness.experiment.inputs import dataset_input
from harness.experiment.verify import verify
from harness.schemes.catalogue import SchemeChoices
from tests.processes import assert_gone, read_until, running
from tests.support import NO_JAVA, command, iptrunc, iptrunc_process, results, shared


@pytest.fixture
def reproduce(official_layouts, tmp_path):
    def run(dataset, *options, **expected):
        folders = ["--data", official_layouts, "--out", tmp_path / "out", "--cache", tmp_path / "cache"]
        return iptrunc("reproduce", "--only", dataset, *folders, *options, **expected)

    return run


def test_every_cell_is_verified_and_stays_so(reproduce, tmp_path):
    options = ["--verify", "--scheme", "truncate:8", "--scheme", "cryptopan", "--key-file", tmp_path / "key"]
    (tmp_path / "key").write_text("k" * 32)
    printed = reproduce("cidds-001", *options)
    assert printed.index("may be slow") < printed.index("Reading") and "2 of 2 cells are verified" in printed
    assert list(results(tmp_path / "out").verified) == [True, True]
    assert (tmp_path / "out" / "report.html").read_text().count("nodes (verified)") == 2
    assert "0, and 2 more taken from the cache" in reproduce("cidds-001", *options, env=NO_JAVA)


def test_cross_validation_with_a_fitted_scheme_another_seed_and_sorted_values(reproduce, tmp_path):
    settings = ["--set", "gurekddcup-6percent.seed=7", "--set", "gurekddcup-6percent.order=sorted"]
    printed = reproduce(
        "gurekddcup-6percent", "--verify", "--scheme", "truncate:8", "--scheme", "k-prefix:4", *settings
    )
    assert "2 of 2 cells are verified" in printed
    assert "-x 10 -s 7" in (tmp_path / "out" / "report.md").read_text()


def with_one_more_error(job):
    outcomes = training.run_training(job)
    outcomes[0].confusions[0][0][2] -= 1
    outcomes[0].confusions.append([[0, 1, 1]])
    return outcomes


def with_another_threshold(job):
    outcomes = training.run_training(job)
    text = gzip.decompress(outcomes[0].tree.text).replace(b" <= ", b" <= 1", 1)
    outcomes[0].tree = outcomes[0].tree._replace(text=gzip.compress(text))
    return outcomes


@pytest.mark.parametrize(
    ("fault", "message"), [(with_one_more_error, "correct is"), (with_another_threshold, "the trees part at line")]
)
def test_a_difference_gives_status_1(reproduce, tmp_path, monkeypatch, fault, message):
    monkeypatch.setattr(runner, "run_training", fault)
    printed = reproduce("cidds-001", "--verify", "--scheme", "truncate:8", status=1)
    assert "0 of 1 cells are verified" in printed and f"differs from stock Weka: {message}" in printed
    assert list(results(tmp_path / "out").verified) == [False]


def test_a_killed_verification_leaves_no_weka_and_resumes(official_layouts, tmp_path):
    arguments = ["reproduce", "--only", "cidds-001", "--data", official_layouts, "--verify", "--jobs", 1]
    arguments += ["--out", tmp_path / "out", "--cache", tmp_path / "cache"]
    with running(command(*arguments)) as run:
        read_until(run, ": verified")
        while len(children := run.children(recursive=True)) < 2:  # the worker, and its stock Weka
            assert run.poll() is None
            time.sleep(0.01)
        children[-1].suspend()  # so that it cannot end by itself
        run.send_signal(signal.SIGKILL)
    assert_gone(children)
    assert ", and 0 more" not in iptrunc(*arguments)


@pytest.mark.full_size
def test_the_real_unsw_sample_is_verified(tmp_path):
    arguments = ["reproduce", "--data", shared("data"), "--only", "unsw-nb15", "--verify", "--out", tmp_path]
    assert "12 of 12 cells are verified" in iptrunc_process(*arguments, env={"JAVA_TOOL_OPTIONS": ""})


@pytest.mark.full_size
def test_the_first_darpa98_split_is_verified(monkeypatch):
    """Under the one scheme on which stock Weka takes less than a minute."""
    monkeypatch.delenv("JAVA_TOOL_OPTIONS")
    datasets = DatasetChoices(shared("data"), ["darpa98"])
    [recipe] = datasets.recipes()
    source = dataset_input(recipe, datasets.settings(recipe), datasets.folder)
    with runner.open_runner(Resources()) as opened:
        experiment = opened.plan(source, SchemeChoices(["truncate:24"]).schemes(), [Learner()])
        del experiment.cells[1:]
        opened.run([experiment])
        verify(opened, [experiment], print)
    assert [outcome.stock_check for outcome in experiment.outcomes.values()] == ["verified"]


def test_the_arff_folder(reproduce, tmp_path):
    folder = tmp_path / "arff"
    assert "4 to write, 0 up to date" in reproduce("gurekddcup-6percent", "--arff", folder)
    files = sorted(folder.glob("[!.]*"))
    assert [path.name.removeprefix("gurekddcup-6percent_") for path in files] == [
        f"{scheme}.arff.gz" for scheme in ("original", "truncate-16", "truncate-24", "truncate-8")
    ]
    ours = results(tmp_path / "out").set_index("scheme").loc["truncate:16"]
    assert stock_counts(run_stock(J48, "-t", files[1])) == ours[COUNTS].to_dict()

    written = [(path.stat().st_mtime_ns, path.read_bytes()) for path in files]
    files[0].write_bytes(written[0][1][:-9])
    assert "1 to write, 3 up to date" in reproduce("gurekddcup-6percent", "--arff", folder, env=NO_JAVA)
    assert [(path.stat().st_mtime_ns, path.read_bytes()) for path in files[1:]] == written[1:]
    assert files[0].read_bytes() == written[0][1]
    changed = ["--arff", folder, "--scheme", "original", "--set", "gurekddcup-6percent.time=drop"]
    assert "1 to write" in reproduce("gurekddcup-6percent", *changed)

    (folder / "cidds-001_original.arff.gz").write_text("mine")
    assert "was not written by iptrunc" in reproduce("cidds-001", "--arff", folder, status=2)


def test_convert_takes_several_schemes_and_training_sets(tmp_path):
    options = ["--scheme", "original", "--scheme", "drop", "--train", "1", "--train", "1~3", "--out", tmp_path]
    assert len(printed_commands(iptrunc("convert", "generated-demo", *options, env=NO_JAVA))) == 4
    assert sorted(path.name for path in tmp_path.glob("*_train.arff")) == [
        f"generated-demo_{train}_{scheme}_train.arff" for train in ("1-3", "1") for scheme in ("drop", "original")
    ]


def header(data, folder, dataset, *settings):
    """The attributes of the first split's training file under truncate:24, with their values or None."""
    options = [f"--set={dataset}.{setting}" for setting in settings]
    printed = iptrunc("convert", dataset, "--scheme", "truncate:24", "--data", data, "--out", folder, *options)
    with open(printed_commands(printed)[0][2]) as file:  # noqa: PTH123
        lines = [line.split(" ", 2)[1:] for line in file if line.startswith("@attribute")]
    return {name: kind.strip("{}\n").split(",") if "{" in kind else None for name, kind in lines}


@pytest.mark.parametrize(
    ("dataset", "ports", "time", "identifiers"),
    [
        ("gurekddcup-6percent", ["orig_port", "resp_port"], ["start_time"], ["connection_number"]),
        ("gurekddcup", ["orig_port", "resp_port"], ["start_time"], ["connection_number"]),
        ("unsw-nb15", ["sport", "dsport"], ["Stime", "Ltime"], ["stcpb", "dtcpb"]),
    ],
)
def test_what_each_setting_changes(official_layouts, tmp_path, dataset, ports, time, identifiers):
    default = header(official_layouts, tmp_path, dataset)

    def changed(setting):
        other = header(official_layouts, tmp_path, dataset, setting)
        return {name: other.get(name, "gone") for name in default if other.get(name, "gone") != default[name]}

    assert list(changed("ports=nominal")) == ports
    assert changed("time=drop") == dict.fromkeys(time, "gone")
    assert changed("identifier=drop") == dict.fromkeys(identifiers, "gone")
    assert changed("order=sorted") == {
        name: sorted(values) for name, values in default.items() if values and values != sorted(values)
    }
    if dataset == "gurekddcup":
        more = changed("declare=all")
        assert more and all(set(values) > set(default[name]) for name, values in more.items())
    if dataset == "gurekddcup-6percent":
        assert set(changed("order=rows")["flag"]) == {"SF", "S0", "REJ"}  # the header also declares S2


def test_a_sweep_changes_no_result(reproduce, tmp_path):
    schemes = ["--scheme", "original", "--scheme", "truncate:16"]
    reproduce("unsw-nb15", *schemes)
    before = [(tmp_path / "out" / name).read_bytes() for name in ("results.csv", "comparison.csv")]
    printed = reproduce("unsw-nb15", *schemes, "--sweep")
    assert [(tmp_path / "out" / name).read_bytes() for name in ("results.csv", "comparison.csv")] == before
    assert "This is exploration, and changes no verdict." in printed
    sweep = pd.read_csv(tmp_path / "out" / "tables" / "sweep-unsw-nb15.csv", dtype=str).set_index(["Setting", "Scheme"])
    assert list(sweep.index.unique("Setting")) == [
        *("(as run)", "class=Label", "odd-ports=drop", "ports=nominal", "time=drop", "identifier=drop"),
        *("order=sorted", "declare=all"),
    ]
    assert sweep.loc[("(as run)", "original"), "Paper's accuracy"] == "96.5079"

    reproduce("unsw-nb15", *schemes, "--set", "unsw-nb15.class=Label")
    alone, swept = results(tmp_path / "out").iloc[0], sweep.loc["class=Label", "original"]
    assert (swept["Accuracy (%)"], swept["Nodes"]) == (f"{alone.accuracy:.4f}", str(alone.nodes))
    assert int(swept["Nodes moved by"]) == alone.nodes - int(sweep.loc[("(as run)", "original"), "Nodes"])
    assert json.loads((tmp_path / "out" / "run.json").read_text())["sweep"] == []


def test_check_tries_every_combination_and_reads_once(official_layouts, tmp_path, monkeypatch):
    from harness.datasets import reader

    read, parse_file = [], reader.parse_file
    monkeypatch.setattr(reader, "parse_file", lambda *arguments: read.append(arguments[1]) or parse_file(*arguments))
    printed = iptrunc("check", "--data", official_layouts, "--only", "cidds-001", env=NO_JAVA)
    assert len(read) == len(set(read)) == 4
    lines = [line.split() for line in printed.splitlines() if line.startswith("  --set")]
    assert len(lines) == 8
    assert [float(line[-1][:-1]) for line in lines] == sorted(float(line[-1][:-1]) for line in lines)
    for _, preparation, _, names, rows, *_ in lines:
        alone = iptrunc(
            "check", "--data", official_layouts, "--only", "cidds-001", "--set", preparation, "--set", names
        )
        assert f"cidds-001: {rows} rows" in alone
