import pytest
from hypothesis import HealthCheck, settings

from benchmarks import generated
from harness.execution import pools
from tests.support import iptrunc, traffic
from tests.warm import LentWorker, WarmWorkers

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _private_folders(tmp_path_factory):
    """No test touches the user's own cache."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        patch.setenv("WEKA_HOME", str(home / "weka"))
        # The optimising compiler costs a short run more than it gains.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
        yield


@pytest.fixture(scope="session", autouse=True)
def warm_workers(_private_folders, tmp_path_factory):
    warm = WarmWorkers(tmp_path_factory.mktemp("workers"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pools, "Worker", warm.lend)
        yield warm
    warm.stop()


@pytest.fixture
def worker(warm_workers):
    """A warm JVM. Tests hand it functions of their own modules."""
    with LentWorker(warm_workers, loads_models=False) as lent:
        yield lent


@pytest.fixture(scope="session")
def flows_csv(tmp_path_factory):
    path = tmp_path_factory.mktemp("flows") / "flows.csv"
    traffic().to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def official_layouts(tmp_path_factory):
    """A data folder with generated files of all four of the paper's datasets."""
    data = tmp_path_factory.mktemp("data")
    generated.gure_6percent(data, 600)
    generated.gure(data, 40)
    generated.unsw(data, [400] * 4)
    generated.cidds(data, [500, 400], external_rows=200)
    return data


@pytest.fixture(scope="session")
def reproduced(official_layouts, tmp_path_factory):
    out = tmp_path_factory.mktemp("reproduced")
    iptrunc("reproduce", "--data", official_layouts, "--out", out)
    return out
