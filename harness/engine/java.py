"""Finding Java and Weka, and the JVM's settings, all without starting it."""

import os
import re
import shlex
import shutil
import sys
import zipfile
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs

from harness.errors import InputError, suggest

_FETCHED = "temurin-jre:25"  # the first long-term release with compact object headers
_MIB = 2**20
STACK_BYTES = 256 * _MIB  # Weka recurses through a tree to build, save and load it; pages cost nothing until used
# What a J48 model and its header are made of. Anything else is refused.
_SERIAL_FILTER = (
    "weka.classifiers.trees.J48;weka.classifiers.AbstractClassifier;weka.classifiers.trees.j48.*;weka.core.Instances;"
    "weka.core.Attribute;weka.core.NominalAttributeInfo;java.util.ArrayList;"
    "java.util.HashMap;java.util.Hashtable;java.util.Map$Entry;java.lang.Object;java.lang.String;java.lang.Integer;"
    "weka.core.SerializedObject;"  # Weka wraps long values in it; the filter holds for what it unwraps too
    "java.lang.Number;maxarray=50000000;!*"
)


def _fetched_folder() -> Path:
    return platformdirs.user_data_path("iptrunc") / "java"


def java_home() -> Path:
    """From `JAVA_HOME`, else the path, else what `iptrunc fetch java` got."""
    if named := os.environ.get("JAVA_HOME"):
        if not shutil.which("java", path=Path(named) / "bin"):
            raise InputError(f"JAVA_HOME is {named}, which has no bin/java. Correct it, or unset it.")
        return Path(named).absolute()
    candidates = [shutil.which("java"), *map(str, sorted(_fetched_folder().glob("**/bin/java*")))]
    for home in (Path(program).resolve().parents[1] for program in candidates if program):
        if (home / "release").is_file() or (home / "lib" / "rt.jar").is_file():
            return home
    raise InputError("Java was not found. Run `iptrunc fetch java`, or install Java 11 or later and set JAVA_HOME.")


def fetch_java(mirror: str | None = None) -> Path:
    import cjdk  # slow to import

    if not sys.stderr.isatty():
        os.environ["CJDK_HIDE_PROGRESS_BARS"] = "1"

    try:
        index: dict[str, Any] = {"index_url": f"{mirror.rstrip('/')}/index.json"} if mirror else {}
        if mirror and urlsplit(mirror).hostname == "127.0.0.1":  # anywhere else, a program must come over HTTPS
            index["_allow_insecure_for_testing"] = True
        return Path(cjdk.java_home(jdk=_FETCHED, cache_dir=_fetched_folder(), **index))
    except (cjdk.CjdkError, OSError) as error:
        raise InputError(f"Java could not be fetched: {error}. Install Java 11 or later and set JAVA_HOME.") from None


def java_version() -> str:
    release = java_home() / "release"
    found = release.is_file() and re.search(r'JAVA_VERSION="(.*)"', release.read_text())
    return found[1] if found else "unknown"


@cache
def weka_jar() -> Path:
    spec = find_spec("weka")
    assert spec and spec.submodule_search_locations
    return Path(spec.submodule_search_locations[0]) / "lib" / "weka.jar"


@cache
def weka_version() -> str:
    with zipfile.ZipFile(weka_jar()) as jar:
        return jar.read("weka/core/version.txt").decode().strip().replace("-", ".")


def jvm_environment(folder: Path, heap: int, expected: int, loads_models: bool = False) -> dict[str, str]:
    """The environment of a process that will start a JVM. `heap` is its limit and `expected` its first size."""
    theirs = os.environ.get("JAVA_TOOL_OPTIONS", "")
    start = min(expected, heap)
    options = [
        # Older JVMs pass over the flags that they lack, such as compact object headers.
        "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockExperimentalVMOptions -XX:+UseCompactObjectHeaders",
        # Training waits on memory, so large pages help and a collector on other cores does not.
        "-XX:+UseTransparentHugePages" + ("" if re.search(r"\+Use\w+GC\b", theirs) else " -XX:+UseSerialGC"),
        f"-Xmx{heap // _MIB}m -Xms{start // _MIB}m -Xmn{min(start // 4, 512 * _MIB) // _MIB}m -XX:MinHeapFreeRatio=20",
        "-XX:+ExitOnOutOfMemoryError -XX:-UsePerfData -Dfile.encoding=UTF-8",
        f"-Xss{STACK_BYTES // _MIB}m",
        theirs,
        f"-Djdk.serialFilter={_SERIAL_FILTER}" if loads_models else "",
    ]
    ours = {"JAVA_HOME": str(java_home()), "JAVA_TOOL_OPTIONS": " ".join(options), "WEKA_HOME": str(folder / "weka")}
    return {**os.environ, **ours, "LC_ALL": "C.UTF-8", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Learner:
    """A Weka classifier with its options."""

    classname: str = "weka.classifiers.trees.J48"
    options: tuple[str, ...] = ()

    @staticmethod
    def parse(spec: str) -> "Learner":
        """Takes `J48 -C 0.1`, `trees.J48` or the full class name."""
        try:
            name, *options = shlex.split(spec)
        except ValueError:
            raise InputError(
                f"--classifier '{spec}' must be a Weka classifier and its options, quotes closed."
            ) from None
        with zipfile.ZipFile(weka_jar()) as jar:
            entries = (
                re.fullmatch(r"(weka/classifiers/(?!evaluation)\w+/\w+)\.class", path) for path in jar.namelist()
            )
            known = sorted(entry[1].replace("/", ".") for entry in entries if entry)
        for classname in known:
            if f".{classname}".lower().endswith(f".{name}".lower()):
                return Learner(classname, tuple(options))
        raise InputError(f"Weka has no classifier '{name}'. {suggest(name, (k.rpartition('.')[2] for k in known))}")

    @property
    def name(self) -> str:
        return shlex.join([self.classname.rpartition(".")[2], *self.options])

    @property
    def is_j48(self) -> bool:
        return self.classname == Learner.classname

    def stock_arguments(self, train: str, test: str | None, folds: int) -> list[str]:
        """What follows `java -cp weka.jar` to repeat a cell. Weka's own options go first, for `--` ends them."""
        evaluation = ["-T", test] if test else ["-x", str(folds)]
        return [self.classname, "-t", train, *evaluation, *self.options]


def stock_command(arguments: list[str]) -> list[str]:
    try:
        java = "java" if shutil.which("java") else str(java_home() / "bin" / "java")
    except InputError:  # the files may be meant for another machine
        java = "java"
    return [java, "-Dfile.encoding=UTF-8", "-cp", str(weka_jar().with_name("*")), *arguments]
