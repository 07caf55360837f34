"""A Weka classifier with its options, as the user names it."""

import os
import re
import shlex
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from harness.engine.java import weka_jar
from harness.errors import InputError, suggest
from harness.files import sha256

J48 = "weka.classifiers.trees.J48"
_WORD = re.compile(r'[^\s"]+')
_CLASSIFIER_FILE = re.compile(r"(weka/classifiers/(?!evaluation)\w+/\w+)\.class")


class OptionFile(NamedTuple):
    """A file that an option names, such as a cost matrix. Its checksum goes into the cache's key."""

    as_written: str
    path: Path
    checksum: str


@dataclass(frozen=True)
class Learner:
    """A Weka classifier with its options. The default is the paper's: J48 as it comes."""

    classname: str = J48
    options: tuple[str, ...] = ()
    files: tuple[OptionFile, ...] = ()

    @staticmethod
    def parse(text: str) -> "Learner":
        """Read a name such as `J48`, `trees.J48` or the full class name, followed by any options."""
        try:
            name, *options = shlex.split(text)
        except ValueError:
            raise InputError(
                f"--classifier '{text}' must be a Weka classifier and its options, with every quote closed."
            ) from None
        bundled = _bundled_classifiers()
        for classname in bundled:
            if f".{classname}".lower().endswith(f".{name}".lower()):
                return Learner(classname, tuple(options), _files_in(options))
        short_names = [Learner(classname).short_name for classname in bundled]
        raise InputError(f"Weka has no classifier '{name}'. {suggest(name, short_names)}")

    @property
    def short_name(self) -> str:
        """The class without its package, such as `J48`."""
        return self.classname.split(".")[-1]

    @property
    def name(self) -> str:
        """The short name and the options, such as `J48 -C 0.1`."""
        return shlex.join([self.short_name, *self.options])

    @property
    def options_with_full_paths(self) -> list[str]:
        """The options as a worker needs them, which runs in another folder."""
        paths = {file.as_written: str(file.path) for file in self.files}
        return [
            paths.get(option) or _WORD.sub(lambda word: paths.get(word[0], word[0]), option) for option in self.options
        ]

    @property
    def is_j48(self) -> bool:
        """Whether this is J48, under any options."""
        return self.classname == J48


def _files_in(options: list[str]) -> tuple[OptionFile, ...]:
    """Find the files among the options, also in one that holds the options of another class."""
    words = dict.fromkeys(word for option in options for word in [option, *_WORD.findall(option)])
    named = [word for word in words if re.search("[A-Za-z]", word) and os.path.isfile(word)]  # noqa: PTH113
    return tuple(OptionFile(word, Path(word).absolute(), sha256(Path(word))) for word in named)


def _bundled_classifiers() -> list[str]:
    with zipfile.ZipFile(weka_jar()) as jar:
        matches = map(_CLASSIFIER_FILE.fullmatch, jar.namelist())
        return sorted(match[1].replace("/", ".") for match in matches if match)
