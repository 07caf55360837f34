"""`cache`: where the private cache is and how large, and clearing it."""

from pathlib import Path

from harness.execution.cache import Cache
from harness.report.words import counted
from harness.terminal import say

_MIB = 2**20


def show_cache(folder: Path | None, clear: bool) -> None:
    """Print the place and the size of the cache, and with `clear` empty it."""
    cache = Cache(folder)
    entries, size = cache.size()
    say(f"The cache in {cache.folder} holds {counted(entries, 'entry', 'entries')} in {size / _MIB:,.1f} MiB.")
    if not clear:
        say("It names hosts. `iptrunc cache --clear` empties it.")
    elif running := cache.clear():
        say(f"Cleared it, but for the working files of {counted(running, 'run')} under way.")
    else:
        say("Cleared it.")
