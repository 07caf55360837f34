"""The command that starts stock command-line Weka, on this machine or on any other."""

import shlex
import shutil
from collections.abc import Sequence

from harness.engine.java import java_home, weka_jar
from harness.errors import InputError


def classpath() -> str:
    """Return the Java class path of the Weka that iptrunc uses, with the libraries that it needs."""
    return str(weka_jar().with_name("*"))


def stock_command(arguments: Sequence[str]) -> list[str]:
    """Return the words of the command that runs Weka with `arguments` on this machine."""
    return _command(_java_program(), classpath(), arguments)


def portable_command(arguments: Sequence[str]) -> str:
    """Return the same command as a line for the shell of any machine that has iptrunc and Java."""
    stand_in = "CLASSPATH"  # for the one word that the shell is to expand, and so must not be quoted
    return shlex.join(_command("java", stand_in, arguments)).replace(stand_in, '"$(iptrunc classpath)"', 1)


def _command(java: str, libraries: str, arguments: Sequence[str]) -> list[str]:
    return [java, "-Dfile.encoding=UTF-8", "-cp", libraries, *arguments]


def _java_program() -> str:
    if shutil.which("java"):
        return "java"
    try:
        return str(java_home() / "bin" / "java")
    except InputError:  # the files may be meant for another machine
        return "java"
