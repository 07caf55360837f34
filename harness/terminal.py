"""What the user sees while a command runs: plain lines, and how far long work has come."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

Say = Callable[[str], None]

_SECONDS_BETWEEN_LINES = 60.0
_TIMES = "{elapsed} so far, about {remaining} to go"


def say(text: str = "") -> None:
    """Print a line at once, above the progress bar if there is one."""
    with tqdm.external_write_mode():
        try:
            print(text, flush=True)
        except BrokenPipeError:  # the reader, such as `head`, has seen enough, but the work must go on
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def progress(title: str, total: float, say: Say) -> Iterator[Callable[[float], None]]:
    """Yield a function that reports some amount of `total` as done.

    A terminal gets a bar. Any other output gets a line through `say` each minute.
    """
    done = 0.0
    finished = threading.Event()
    layout = "{desc}: {percentage:3.0f}%|{bar}| " + _TIMES
    with tqdm(desc=title, total=total, bar_format=layout, leave=False, disable=None, smoothing=0) as bar:

        def advance(amount: float) -> None:
            nonlocal done
            done += amount
            bar.update(amount)

        def keep_telling() -> None:
            elapsed, pause = 0.0, _SECONDS_BETWEEN_LINES if bar.disable else 1.0
            while not finished.wait(pause):
                elapsed += pause
                bar.refresh()
                if bar.disable:
                    line = "{desc}: {percentage:.0f} %, " + (_TIMES if done else "{elapsed} so far")
                    say(tqdm.format_meter(done, total, elapsed, prefix=title, bar_format=line))

        teller = threading.Thread(target=keep_telling, daemon=True)
        teller.start()
        try:
            yield advance
        finally:
            finished.set()
            teller.join()
