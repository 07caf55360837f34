"""The settings of a worker's JVM, which it gets through its environment."""

import os
import re
from pathlib import Path

from harness.engine.java import java_home

_MIB = 2**20
STACK_BYTES = 256 * _MIB  # Weka recurses through a tree to build, save and load it; pages cost nothing until used
_LARGEST_NURSERY = 512 * _MIB
_USERS_VARIABLES = ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS")  # Java reads them in this order
_SETS_THE_HEAP = re.compile(r"-Xm[xsn]|-XX:(?:Max|Min|Initial)(?:Heap|RAM)|-XX:(?:Max)?NewSize")
_SETS_THE_LIMIT = re.compile(r"-Xmx|-XX:MaxHeapSize|-XX:MaxRAM")
_SETS_THE_COLLECTOR = re.compile(r"\+Use\w+GC\b")
# Weka prints numbers as the locale does, and a Swedish minus is no hyphen.
_ENGLISH = [
    f"-Duser.{key}{use}={value}" for key, value in (("language", "en"), ("country", "US")) for use in ("", ".format")
]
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


def users_options() -> str:
    """Return the options that the user gives to every JVM."""
    return " ".join(os.environ.get(name, "") for name in _USERS_VARIABLES).strip()


def user_limits_the_heap() -> bool:
    """Tell whether the user's own options set the heap's limit, in place of ours."""
    return bool(_SETS_THE_LIMIT.search(users_options()))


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
    users = users_options()
    options = [
        "-XX:+IgnoreUnrecognizedVMOptions",  # older JVMs pass over the flags that they lack
        "-XX:+UnlockExperimentalVMOptions",
        "-XX:+UseCompactObjectHeaders",
        "-XX:+UseTransparentHugePages",  # training waits on memory, so large pages help
        "-XX:CompressedClassSpaceSize=128m",  # the default reserves a gigabyte, which `ulimit -v` counts
        "-XX:MinHeapFreeRatio=20",
        "-XX:+ExitOnOutOfMemoryError",
        "-XX:-UsePerfData",
    ]
    if not user_limits_the_heap():
        options.append(f"-Xmx{heap // _MIB}m")
    if not _SETS_THE_HEAP.search(users):  # sizes of ours that contradict theirs would abort the JVM
        first_heap = min(expected_heap, heap)
        options += [f"-Xms{first_heap // _MIB}m", f"-Xmn{min(first_heap // 4, _LARGEST_NURSERY) // _MIB}m"]
    if not _SETS_THE_COLLECTOR.search(users):
        options.append("-XX:+UseSerialGC")  # the other cores are busy with trainings of their own
    # A later option overrides an earlier one, and those after the user's are needed for right results.
    options += [users, "-Dfile.encoding=UTF-8", *_ENGLISH]
    if loads_models:
        options.append(f"-Djdk.serialFilter={_SERIAL_FILTER}")
    return {
        **{name: value for name, value in os.environ.items() if name not in _USERS_VARIABLES},
        "JAVA_HOME": str(java_home()),
        "JAVA_TOOL_OPTIONS": " ".join(options),
        "WEKA_HOME": str(folder / "weka"),
        "LC_ALL": "C.UTF-8",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        # Each of these allocators would reserve a gigabyte or more of addresses.
        "MALLOC_ARENA_MAX": "2",
        "ARROW_DEFAULT_MEMORY_POOL": "system",
    }
