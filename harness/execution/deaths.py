"""Why a worker ended, as its exit status and its log show."""

import re
import signal

from harness.errors import WorkerBugError, WorkerError

_LAST_WORDS = 30
_TRACEBACK = "Traceback (most recent call last)"
_COULD_NOT_RESERVE = re.compile(
    r"Could not (?:reserve|allocate)|insufficient memory for the Java|unable to create (?:new )?native thread"
    r"|Cannot create .* thread|failed to map segment|can't start new thread|std::bad_alloc|MemoryError\n"
)


def cause_of_death(status: int, log: str, out_of_heap: str) -> Exception:
    """Return the error for a worker that ended. `out_of_heap` is the message if its heap was too small."""
    log = re.sub(r"(?m)^Picked up .*\n", "", log)  # Java repeats its options, which mention OutOfMemoryError
    if _COULD_NOT_RESERVE.search(log):
        return WorkerError(
            "The system refused the worker the memory that it asked for. Lower --memory or --jobs, or raise the "
            "limit of `ulimit -v` or of your batch job."
        )
    if "java.lang.OutOfMemoryError" in log:
        return WorkerError(out_of_heap)
    if status == -signal.SIGKILL:
        return WorkerError(
            "The worker was killed from outside, as the system does when memory runs out. If nobody killed it, free "
            "memory, or lower --memory."
        )
    if _TRACEBACK in log:
        return WorkerBugError(log[log.index(_TRACEBACK) :])
    if "A fatal error has been detected by the Java" in log:
        return WorkerError("Java crashed. Try another Java, with JAVA_HOME, and check the options that you give it.")
    how = f"by the signal {signal.Signals(-status).name}" if -status in set(signal.Signals) else f"with status {status}"
    last_words = " ".join(log.split()[-_LAST_WORDS:])
    return WorkerError(f"The worker ended {how}." + (f" Its log ends: {last_words}" if last_words else ""))
