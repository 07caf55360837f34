"""Starting the JVM, and turning its exceptions into messages.

Import this, and the modules that use it, in a worker only: a process gets one JVM, and cannot restart or fork it.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from weka.core import classes, jvm

from harness.errors import WorkerError


def first_line(error: Exception) -> str:
    """Return the start of an exception's message, without the stack that Java adds."""
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__


@contextmanager
def calling_weka() -> Iterator[None]:
    """Turn an exception from Java into a message. Any other exception is a bug of ours, and keeps its traceback."""
    try:
        yield
    except Exception as error:
        from_java = hasattr(error, "stacktrace") or hasattr(error, "throwable")  # of JPype, or of javabridge
        if not from_java:
            raise
        raise WorkerError(f"Weka failed: {first_line(error)}. Check that the classifier suits this data.") from None


def start() -> None:
    """Start this process's JVM, unless it runs already."""
    if not jvm.started:
        try:
            jvm.start(logging_level=logging.ERROR)
        except Exception as error:
            raise WorkerError(f"Java did not start: {first_line(error)}. Check that it is Java 11 or later.") from None


def collect_garbage() -> None:
    """Have Java collect its whole heap, which keeps the living objects in the order in which they were made."""
    java_class = getattr(classes, "JClass", None) or classes.JClassWrapper  # of JPype, or of javabridge
    java_class("java.lang.System").gc()
