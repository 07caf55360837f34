"""Downloads, from a server of the test's own on loopback."""

import hashlib
import io
import json
import shutil
import ssl
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from harness.datasets.catalogue import recipes
from harness.datasets.fetch import fetch_dataset
from harness.datasets.recipe import Download
from harness.engine.java import java_home
from harness.errors import InputError
from tests.support import iptrunc, iptrunc_process


@contextmanager
def serving(folder, tls=None):
    """Yields the address of a server for `folder`, the folder, and the paths that were asked for."""

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    asked = []
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as http:
        if tls:
            http.socket = tls.wrap_socket(http.socket, server_side=True)
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield f"{'https' if tls else 'http'}://127.0.0.1:{http.server_port}", folder, asked
        http.shutdown()


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path / "served") as started:
        yield started


@pytest.fixture
def https_server(tmp_path, monkeypatch):
    """A server whose certificate comes from an authority of the test's own."""
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem"))
    with serving(tmp_path / "served", tls) as started:
        yield started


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
    assert files(tmp_path / "deep") == sorted(f"data/gurekddcup/{file.name}" for file in recipes()["gurekddcup"].files)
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
    fetch_dataset(recipes()["cidds-001"], Download(f"{url}/c.zip", "", checksum), tmp_path / "data")
    assert len(files(tmp_path / "data")) == 4
    (served / "gureKddcup6percent.arff").write_text("hello\n")
    download = Download(f"{url}/gureKddcup6percent.arff", "", git_blob="0" * 40)
    with pytest.raises(InputError, match="checksum"):
        fetch_dataset(recipes()["gurekddcup-6percent"], download, tmp_path / "data")
    # What `git hash-object` gives for that file.
    download = download._replace(git_blob="ce013625030ba8dba906f756967f9e9ca394464a")
    fetch_dataset(recipes()["gurekddcup-6percent"], download, tmp_path / "data")
    assert len(files(tmp_path / "data")) == 5


def test_java_never_comes_over_plain_http(server, tmp_path):
    url, _, asked = server
    bare = {"JAVA_HOME": "", "PATH": str(tmp_path), "XDG_DATA_HOME": str(tmp_path / "share")}
    assert "https" in iptrunc("fetch", "java", "--mirror", url, env=bare, status=2)
    assert asked == []


def test_a_fetched_java_runs_weka(https_server, flows_csv, tmp_path):
    url, served, _ = https_server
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
    assert "done: traffic" in iptrunc_process(*study, env=bare)
