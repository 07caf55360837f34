import shutil
import stat

from harness.execution.cache import Cache
from tests.support import NO_JAVA, iptrunc, results


def test_what_is_served_from_the_cache(flows_csv, tmp_path):
    path, cache, out = shutil.copy(flows_csv, tmp_path), tmp_path / "cache", tmp_path / "out"
    study = ["study", path, "--label", "attack", "--folds", 2, "--scheme", "truncate:8", "--cache", cache, "--out", out]
    iptrunc(*study)
    first = results(out)
    assert "taken from the cache: 1" in iptrunc(*study, env=NO_JAVA)
    assert not any(stat.S_IMODE(entry.stat().st_mode) & 0o077 for entry in [cache, *cache.rglob("*")])
    assert not list(cache.glob("work/run-*"))

    (tmp_path / "exempt").write_text("10.0.4.1")
    for change in (["--drop", "port"], ["--folds", 3], ["--classifier", "J48 -U"], ["--exempt", tmp_path / "exempt"]):
        assert "JAVA_HOME" in iptrunc(*study, *change, env=NO_JAVA, status=2)

    for entry in (cache / "results").iterdir():
        entry.write_bytes(entry.read_bytes()[:-1] + b"!")
    assert "taken from the cache" not in iptrunc(*study)
    assert results(out).equals(first)

    (tmp_path / "flows.csv").write_text(flows_csv.read_text().replace("normal", "Normal", 1))
    shutil.copystat(flows_csv, path)  # the same size and time
    assert "JAVA_HOME" in iptrunc(*study, env=NO_JAVA, status=2)


def test_schemes_that_group_alike_train_once_and_keep_their_own_names(flows_csv, tmp_path):
    schemes = ["--scheme", "truncate:8", "--scheme", "truncate:16"]
    printed = iptrunc(
        "study",
        flows_csv,
        "--test",
        flows_csv,
        "--label",
        "attack",
        *schemes,
        "--show-addresses",
        "--out",
        tmp_path / "out",
        "--cache",
        tmp_path / "c",
    )
    assert "Trainings: 1," in printed
    assert "src = 10.3.7.0/24" in (tmp_path / "out" / "run.json").read_text()
    assert "src = 10.3.0.0/16" in (tmp_path / "out" / "run.json").read_text()


def test_a_cache_in_a_folder_with_other_files_leaves_them_alone(tmp_path):
    (tmp_path / "mine").write_text("")
    tmp_path.chmod(0o755)
    Cache(tmp_path)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (tmp_path, tmp_path / "results")] == [0o755, 0o700]
