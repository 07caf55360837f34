"""The defaults that the command line and the Python interface share."""

from pathlib import Path

DATA = Path("data")
PAPER_SCHEMES = ("original", "truncate:8", "truncate:16", "truncate:24")
CLASSIFIER = "J48"
FOLDS = 10
TOLERANCE = 0.5
MIN_HOSTS = 16
MIN_ADDRESSES = 256


def study_schemes(min_hosts: int) -> tuple[str, ...]:
    """List the schemes that `study` compares, and that `release` chooses from."""
    k = max(min_hosts, 2)
    return (*PAPER_SCHEMES, f"k-prefix:{k}", f"k-range:{k}", "scope", "drop")
