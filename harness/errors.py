"""The errors that users see as a message instead of a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Bad usage or input. The message names the file, the place and the remedy."""


class WorkerError(Exception):
    """Weka or its process failed, on good input. The message gives the cause and the remedy."""


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or the first few."""
    folded = {choice.casefold(): choice for choice in known}
    if nearest := get_close_matches(name.casefold(), folded, n=1):
        return f"Did you mean '{folded[nearest[0]]}'?"
    choices = list(folded.values())
    return f"Choose from: {', '.join(choices[:20])}{', ...' if len(choices) > 20 else '.'}"
