"""Finding Java and Weka."""

import os
import re
import shutil
import subprocess
import zipfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import platformdirs

from harness.errors import InputError

_JAVA_TO_FETCH = "temurin-jre:25"  # the first long-term release with compact object headers
_OLDEST_JAVA = 11
_GET_JAVA = "Run `iptrunc fetch java`, or install Java 11 or later and set JAVA_HOME."


def _fetched_folder() -> Path:
    return platformdirs.user_data_path("iptrunc") / "java"


class _Java(NamedTuple):
    home: Path
    version: str

    @property
    def is_recent(self) -> bool:
        major = re.match(r"\d+", self.version)  # Java 8 calls itself 1.8
        return major is not None and int(major[0]) >= _OLDEST_JAVA


def _find_java() -> _Java:
    """Find Java: in `JAVA_HOME`, else on the path, else where `iptrunc fetch java` put it."""
    named = os.environ.get("JAVA_HOME")
    if named:
        program = shutil.which("java", path=Path(named) / "bin")
        if not program:
            raise InputError(f"JAVA_HOME is {named}, which has no bin/java. Correct it, or unset it.")
        programs = [program]
    else:
        programs = [*filter(None, [shutil.which("java")]), *map(str, sorted(_fetched_folder().glob("**/bin/java")))]
    found = list(filter(None, map(_identify, programs)))
    for java in found:
        if java.is_recent:
            return java
    if found:
        unset = " Unset JAVA_HOME first." if named else ""
        raise InputError(
            f"The Java in {found[0].home} has version {found[0].version}, which is too old. {_GET_JAVA}{unset}"
        )
    raise InputError(f"Java was not found. {_GET_JAVA}")


@cache
def _identify(program: str) -> _Java | None:
    """Return the Java that a program starts, or None if it starts none."""
    home = Path(program).resolve().parents[1]
    release = home / "release"
    if release.is_file() and (stated := re.search(r'JAVA_VERSION="(.*)"', release.read_text())):
        return _Java(home, stated[1])
    # A stub, such as that of macOS, asdf or jenv, lies elsewhere than the Java that it starts, so it is asked.
    try:
        asked = subprocess.run(
            [program, "-XshowSettings:properties", "-version"],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=60,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    properties = dict(re.findall(r"(?m)^\s*(java\.home|java\.version) = (.*)$", asked.stderr))
    return _Java(Path(properties["java.home"]), properties["java.version"]) if len(properties) == 2 else None


def java_home() -> Path:
    """Return the folder of the Java to use, or raise an InputError that says how to get one."""
    return _find_java().home


def fetch_java(mirror: str | None = None) -> Path:
    """Download a Java runtime over HTTPS into the user's data folder, and return its home."""
    import cjdk  # slow to import

    if mirror and not mirror.startswith("https://"):
        raise InputError("Java is a program, so it is fetched only over HTTPS. Give a --mirror that starts with https.")
    index_url = f"{mirror.rstrip('/')}/index.json" if mirror else ""
    try:
        return cjdk.java_home(jdk=_JAVA_TO_FETCH, cache_dir=_fetched_folder(), index_url=index_url, progress=False)
    except (cjdk.CjdkError, OSError) as error:
        raise InputError(f"Java could not be fetched: {error}. Install Java 11 or later and set JAVA_HOME.") from None


def java_version() -> str:
    """Return the version of that Java, such as `17.0.15`."""
    return _find_java().version


@cache
def weka_jar() -> Path:
    """Return the Weka that python-weka-wrapper3 bundles, without importing the wrapper."""
    spec = find_spec("weka")
    assert spec and spec.submodule_search_locations
    return Path(spec.submodule_search_locations[0]) / "lib" / "weka.jar"


@cache
def weka_version() -> str:
    """Return the version of that Weka, such as `3.9.7`."""
    with zipfile.ZipFile(weka_jar()) as jar:
        return jar.read("weka/core/version.txt").decode().strip().replace("-", ".")
