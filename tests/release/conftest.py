import pytest

from tests.support import iptrunc


@pytest.fixture(scope="session")
def released(flows_csv, tmp_path_factory):
    out = tmp_path_factory.mktemp("released") / "détecteur 1"
    iptrunc("release", flows_csv, "--label", "attack", "--scheme", "k-prefix:16", "--out", out)
    return out
