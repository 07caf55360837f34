"""Finding Java and Weka, and choosing the JVM's settings, all without starting it."""

import os
import re
import shutil
import zipfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from harness.errors import InputError

_MIB = 2**20
STACK_BYTES = 256 * _MIB  # Weka recurses through a tree to build, save and load it; pages cost nothing until used
_JAVA_TO_FETCH = "temurin-jre:25"  # the first long-term release with compact object headers
# What a J48 model and its header are made of. A JVM that loads models refuses anything else.
_MODEL_CLASSES = (
    "weka.classifiers.trees.J48",
    "weka.classifiers.AbstractClassifier",
    "weka.classifiers.trees.j48.*",
    "weka.core.Instances",
    "weka.core.Attribute",
    "weka.core.NominalAttributeInfo",
    "weka.core.SerializedObject",  # Weka wraps long values in it; the filter holds for what it unwraps too
    "java.util.ArrayList",
    "java.util.HashMap",
    "java.util.Hashtable",
    "java.util.Map$Entry",
    "java.lang.Object",
    "java.lang.String",
    "java.lang.Integer",
    "java.lang.Number",
)
_SERIAL_FILTER = ";".join([*_MODEL_CLASSES, "maxarray=50000000", "!*"])


def _fetched_folder() -> Path:
    return platformdirs.user_data_path("iptrunc") / "java"


def java_home() -> Path:
    """Find Java: in `JAVA_HOME`, else on the path, else where `iptrunc fetch java` put it."""
    named = os.environ.get("JAVA_HOME")
    if named:
        if not shutil.which("java", path=Path(named) / "bin"):
            raise InputError(f"JAVA_HOME is {named}, which has no bin/java. Correct it, or unset it.")
        return Path(named).absolute()
    on_the_path = shutil.which("java")
    programs = [Path(on_the_path)] if on_the_path else []
    programs += sorted(_fetched_folder().glob("**/bin/java*"))
    for program in programs:
        home = program.resolve().parents[1]
        if (home / "release").is_file() or (home / "lib" / "rt.jar").is_file():
            return home
    raise InputError("Java was not found. Run `iptrunc fetch java`, or install Java 11 or later and set JAVA_HOME.")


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
    """Return the version that Java's `release` file states."""
    release = java_home() / "release"
    stated = re.search(r'JAVA_VERSION="(.*)"', release.read_text()) if release.is_file() else None
    return stated[1] if stated else "unknown"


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


def jvm_environment(folder: Path, heap: int, expected_heap: int, loads_models: bool = False) -> dict[str, str]:
    """Return the environment of a process that will start a JVM.

    Parameters
    ----------
    folder
        A private folder, which serves as Weka's home.
    heap, expected_heap
        The limit of the heap and the size at which it starts, in bytes.
    loads_models
        Whether the JVM may deserialise only the classes of a J48 model.
    """
    users_options = os.environ.get("JAVA_TOOL_OPTIONS", "")
    first_heap = min(expected_heap, heap)
    options = [
        "-XX:+IgnoreUnrecognizedVMOptions",  # older JVMs pass over the flags that they lack
        "-XX:+UnlockExperimentalVMOptions",
        "-XX:+UseCompactObjectHeaders",
        "-XX:+UseTransparentHugePages",  # training waits on memory, so large pages help
        f"-Xmx{heap // _MIB}m",
        f"-Xms{first_heap // _MIB}m",
        f"-Xmn{min(first_heap // 4, 512 * _MIB) // _MIB}m",
        f"-Xss{STACK_BYTES // _MIB}m",
        "-XX:MinHeapFreeRatio=20",
        "-XX:+ExitOnOutOfMemoryError",
        "-XX:-UsePerfData",
        "-Dfile.encoding=UTF-8",
    ]
    if not re.search(r"\+Use\w+GC\b", users_options):
        options.append("-XX:+UseSerialGC")  # the other cores are busy with trainings of their own
    options.append(users_options)  # a later option overrides an earlier one
    if loads_models:
        options.append(f"-Djdk.serialFilter={_SERIAL_FILTER}")
    return {
        **os.environ,
        "JAVA_HOME": str(java_home()),
        "JAVA_TOOL_OPTIONS": " ".join(options),
        "WEKA_HOME": str(folder / "weka"),
        "LC_ALL": "C.UTF-8",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
