"""Downloads, from a server of the test's own on loopback."""

import hashlib
import io
import json
import shutil
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness.datasets.catalogue import RECIPES
from harness.datasets.fetch import fetch_dataset
from harness.datasets.recipe import Download
from harness.engine.java import java_home
from harness.errors import InputError
from tests.support import iptrunc


@pytest.fixture
def server(tmp_path):
    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    asked = []
    (tmp_path / "served").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "served")) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}", tmp_path / "served", asked
        http.shutdown()


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file())


def test_only_the_needed_files_land_and_only_inside(server, official_layouts, tmp_path):
    url, served, asked = server
    with tarfile.open(served / "gureKddcup.tar.gz", "w:gz") as archive:
        for name in ("../../escaped.txt", "Week1/Monday/payload.bin"):
            archive.addfile(tarfile.TarInfo(name), io.BytesIO())
        archive.add(official_layouts / "gurekddcup", "../../outside")
    for _ in range(2):
        iptrunc("fetch", "gurekddcup", "--data", tmp_path / "deep" / "data", "--mirror", url)
    assert files(tmp_path / "deep") == sorted(f"data/gurekddcup/{file.name}" for file in RECIPES["gurekddcup"].files)
    assert {path.name for path in tmp_path.iterdir()} == {"served", "deep"}
    assert len(asked) == 1


def test_without_names_it_skips_the_large_one_and_gives_the_manual_steps(server, tmp_path):
    url, served, asked = server
    (served / "CIDDS-001.zip").write_text("not what was published")
    printed = iptrunc("fetch", "--data", tmp_path / "data", "--mirror", url, status=2)
    assert set(asked) == {"/gureKddcup6percent.arff", "/CIDDS-001.zip", "/darpa_original.zip"}
    assert "SHA256" in printed and "404" in printed and "research.unsw.edu.au" in printed
    assert files(tmp_path / "data") == []


def test_a_cut_off_archive_leaves_nothing(server, official_layouts, tmp_path):
    url, served, _ = server
    shutil.make_archive(served / "gureKddcup", "gztar", official_layouts / "gurekddcup")
    archive = served / "gureKddcup.tar.gz"
    archive.write_bytes(archive.read_bytes()[:-9000])
    assert "cut off" in iptrunc("fetch", "gurekddcup", "--data", tmp_path / "data", "--mirror", url, status=2)
    assert [path.name for path in (tmp_path / "data").iterdir() if path.is_dir()] == []


def test_checksums(server, official_layouts, tmp_path):
    url, served, _ = server
    shutil.make_archive(served / "c", "zip", official_layouts / "cidds-001")
    checksum = hashlib.sha256((served / "c.zip").read_bytes()).hexdigest()
    fetch_dataset(RECIPES["cidds-001"], Download(f"{url}/c.zip", "", checksum), tmp_path / "data")
    assert len(files(tmp_path / "data")) == 4
    (served / "gureKddcup6percent.arff").write_text("hello\n")
    download = Download(f"{url}/gureKddcup6percent.arff", "", git_blob="0" * 40)
    with pytest.raises(InputError, match="checksum"):
        fetch_dataset(RECIPES["gurekddcup-6percent"], download, tmp_path / "data")
    # What `git hash-object` gives for that file.
    download = download._replace(git_blob="ce013625030ba8dba906f756967f9e9ca394464a")
    fetch_dataset(RECIPES["gurekddcup-6percent"], download, tmp_path / "data")
    assert len(files(tmp_path / "data")) == 5


def test_a_fetched_java_runs_weka(server, flows_csv, tmp_path):
    url, served, _ = server
    with tarfile.open(served / "jre.tar.gz", "w:gz", compresslevel=0, dereference=True) as archive:
        for path in java_home().glob("**/*"):
            if path.is_file() and path.relative_to(java_home()).parts[0] in ("bin", "conf", "lib", "release"):
                archive.add(path, f"jre/{path.relative_to(java_home())}")
    versions = {"jdk@temurin-jre": {"25.0.1": f"tgz+{url}/jre.tar.gz"}}
    (served / "index.json").write_text(json.dumps({"linux": {"amd64": versions, "arm64": versions}}))
    bare = {"JAVA_HOME": "", "PATH": str(tmp_path), "XDG_DATA_HOME": str(tmp_path / "share")}
    study = [
        "study",
        flows_csv,
        "--label",
        "attack",
        "--scheme",
        "drop",
        "--out",
        tmp_path / "out",
        "--cache",
        tmp_path / "c",
    ]
    assert "iptrunc fetch java" in iptrunc(*study, env=bare, status=2)
    assert str(tmp_path / "share") in iptrunc("fetch", "java", "--mirror", url, env=bare)
    assert "done: traffic" in iptrunc(*study, env=bare)
