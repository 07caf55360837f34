"""The defaults and the rules of usage that the command line and the Python function share."""

from harness.errors import InputError

PAPER_SCHEMES = ("original", "truncate:8", "truncate:16", "truncate:24")
STUDY_SCHEMES = (*PAPER_SCHEMES, "k-prefix:16", "k-prefix:64", "drop")
RELEASE_SCHEME = "k-prefix:16"
CLASSIFIER = "J48"
FOLDS = 10
TOLERANCE = 0.5
MIN_HOSTS = 16
MIN_ADDRESSES = 256


def check_evaluation(folds: int | None, test: bool, by_file: bool, by_time: str | None) -> None:
    if (folds is not None) + test + by_file + (by_time is not None) > 1:
        raise InputError("--folds, --test, --by-file and --by-time are four ways to evaluate. Choose one.")
    if folds is not None and folds < 2:
        raise InputError("--folds must be 2 or more.")
