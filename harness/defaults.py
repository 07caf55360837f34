"""The defaults that the command line and the Python interface share."""

from pathlib import Path

DATA = Path("data")
PAPER_SCHEMES = ("original", "truncate:8", "truncate:16", "truncate:24")
STUDY_SCHEMES = (*PAPER_SCHEMES, "k-prefix:16", "k-prefix:64", "drop")
RELEASE_SCHEME = "k-prefix:16"
CLASSIFIER = "J48"
FOLDS = 10
TOLERANCE = 0.5
MIN_HOSTS = 16
MIN_ADDRESSES = 256
