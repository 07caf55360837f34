"""The errors that iptrunc raises, each for one kind of cause."""

import errno
from collections.abc import Iterable
from difflib import get_close_matches

_MOST_CHOICES = 20


class InputError(Exception):
    """Bad usage or input. The message names the file, the place and the remedy."""


class WorkerError(Exception):
    """Weka, Java or the machine failed, on good input. The message gives the cause and the remedy."""


class WorkerBugError(Exception):
    """Our own code failed in a worker process. The message is its traceback there."""


def describe_os_error(error: OSError) -> str:
    """Say what the system refused, and what to do."""
    place = f" at {error.filename}" if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"The disk is full{place}. Free some, or choose another --out or --cache. Finished cells are kept."
    return f"{error.strerror or error}{place}. Check the path and its permissions."


def suggest(name: str, known: Iterable[str]) -> str:
    """Return the end of a message about an unknown name: the nearest known one, or else the first few."""
    by_folded_name = {choice.casefold(): choice for choice in known}
    nearest = get_close_matches(name.casefold(), by_folded_name, n=1)
    if nearest:
        return f"Did you mean '{by_folded_name[nearest[0]]}'?"
    choices = list(by_folded_name.values())
    ending = ", ..." if len(choices) > _MOST_CHOICES else "."
    return f"Choose from: {', '.join(choices[:_MOST_CHOICES])}{ending}"
