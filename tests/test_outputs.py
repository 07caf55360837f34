"""No command destroys another's output."""

import json
import shutil
import stat

import pytest

from harness.errors import InputError
from harness.files import replace_files
from harness.outputs import publish
from harness.releases.manifest import FILES
from tests.support import FIXTURES, NO_JAVA, iptrunc


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def outputs(tmp_path):
    """A folder of each command. The study's ledger is one from the first version, which names no command."""
    study = shutil.copytree(FIXTURES / "results-1", tmp_path / "study")
    (study / ".iptrunc-files").write_text(json.dumps(["results.csv", "run.json"]))
    shutil.copytree(FIXTURES / "release-1", tmp_path / "release")
    publish(tmp_path / "predict", "predict", {"predictions.csv": b"row,class"})
    return tmp_path


@pytest.mark.parametrize(
    ("command", "victim"),
    [
        ("predict release LOG --out", "study"),
        ("predict release LOG --out", "release"),
        ("study LOG --label attack --out", "predict"),
        ("study LOG --label attack --out", "release"),
        ("study LOG --label attack --arff", "release"),
        ("reproduce --out", "study"),
        ("release LOG --label attack --force --out", "study"),
        ("convert generated-demo --scheme drop --out", "study"),
        (f"report {FIXTURES / 'results-2'} --out", "study"),
    ],
)
def test_it_is_refused_before_any_work(outputs, flows_csv, command, victim):
    before = snapshot(outputs)
    arguments = [flows_csv if word == "LOG" else word for word in command.split()]
    printed = iptrunc(*arguments, victim, cwd=outputs, status=2, env=NO_JAVA)
    assert printed.startswith(f"iptrunc: {victim} holds the output of `iptrunc {victim}`")
    assert snapshot(outputs) == before


def test_a_release_into_the_current_folder_keeps_its_mode(flows_csv, tmp_path):
    tmp_path.chmod(0o750)
    before = tmp_path.stat()
    for options in ([], ["--force"]):
        iptrunc("release", flows_csv, "--label", "attack", "--out", ".", *options, cwd=tmp_path)
        assert sorted(path.name for path in tmp_path.iterdir()) == sorted(FILES)
        assert (tmp_path.stat().st_ino, stat.S_IMODE(tmp_path.stat().st_mode)) == (before.st_ino, 0o750)


def test_a_replacement_that_fails_halfway_is_undone(tmp_path):
    (tmp_path / "a").write_text("old")
    (tmp_path / "in the way").write_text("mine")
    before = snapshot(tmp_path)
    with pytest.raises(OSError):
        replace_files(tmp_path, {"a": b"new", "in the way/b": b"new"})
    assert snapshot(tmp_path) == before


def test_a_report_replaces_its_own_files_and_no_others(tmp_path):
    publish(tmp_path, "study", {"a": b"1", "old/b": b"1"})
    (tmp_path / "notes").write_text("mine")
    publish(tmp_path, "study", {"a": b"2"})
    assert {path.name: path.read_text() for path in tmp_path.glob("[!.]*")} == {"a": "2", "notes": "mine"}
    with pytest.raises(InputError, match="not written by iptrunc"):
        publish(tmp_path, "study", {"a": b"3", "notes": b"3"})
    assert {path.name: path.read_text() for path in tmp_path.glob("[!.]*")} == {"a": "2", "notes": "mine"}
