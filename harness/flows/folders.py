"""A folder stands for the logs in it."""

import re
from collections.abc import Sequence
from pathlib import Path

from harness.errors import InputError
from harness.flows.unpacking import is_hidden

_NO_LOG = re.compile(
    r"(?:readme|licen[cs]e|\w*sums)(?:\.\w+)?|thumbs\.db|desktop\.ini|_success|_(?:common_)?metadata"
    r"|.*\.(?:md|rst|html?|pdf|png|jpe?g|svg|pcap(?:ng)?|md5|sha\d*|py|sh|ipynb)",
    re.IGNORECASE,
)


def log_files(paths: Sequence[Path]) -> list[Path]:
    """Return the paths with each folder replaced by the logs in it, at any depth and in the order of their names."""
    files = []
    for path in paths:
        files += _logs_in(path) if path.is_dir() else [path]
    return files


def _logs_in(folder: Path) -> list[Path]:
    logs = [
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not _NO_LOG.fullmatch(path.name)
        and not any(map(is_hidden, path.relative_to(folder).parts))
    ]
    if not logs:
        raise InputError(f"The folder {folder} holds no log. Give flow logs, or a folder of them.")
    return sorted(logs, key=_natural_order)


def _natural_order(path: Path) -> list[str | int]:
    """Put day2 before day10, since `--by-file` takes the order for that of time."""
    parts = re.split(r"([0-9]+)", path.as_posix().casefold())
    return [int(part) if position % 2 else part for position, part in enumerate(parts)]
