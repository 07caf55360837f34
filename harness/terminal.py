"""What the user sees while a command runs: plain lines, and a progress bar on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

Say = Callable[[str], None]


def say(text: str = "") -> None:
    """Print a line at once, above the progress bar if there is one."""
    with tqdm.external_write_mode():
        print(text, flush=True)


@contextmanager
def progress(title: str, total: float) -> Iterator[Callable[[float], object]]:
    """Yield a function that advances a bar by some amount of `total`. Nothing is drawn except on a terminal."""
    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(desc=title, total=total, bar_format=layout, leave=False, disable=None) as bar:
        yield bar.update
