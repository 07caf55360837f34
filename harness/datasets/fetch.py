"""Downloading a dataset and keeping only the files that its recipe reads."""

import hashlib
import logging
import shutil
import sys
from pathlib import Path

import pooch
from filelock import FileLock

from harness.datasets.reader import open_files
from harness.datasets.recipe import Download, Recipe
from harness.errors import InputError
from harness.flows.unpacking import reading


def fetch_dataset(recipe: Recipe, download: Download, data: Path, mirror: str | None = None) -> None:
    """Nothing appears in the dataset's folder until all its files are verified and extracted."""
    name = download.url.rpartition("/")[2]
    url = f"{mirror.rstrip('/')}/{name}" if mirror else download.url
    staging = data / f".{recipe.name}.partial"
    data.mkdir(parents=True, exist_ok=True)
    with FileLock(data / ".fetch-lock"):
        shutil.rmtree(staging, ignore_errors=True)
        try:
            archive = _download(url, download, staging / "download" / name)
            # The recipe names the targets, never the archive, so nothing can land outside the folder.
            for file, inner, stream in open_files(recipe, recipe.files, [archive], archive.parent):
                (staging / file.name).parent.mkdir(parents=True, exist_ok=True)
                with reading(inner), (staging / file.name).open("wb") as target:
                    shutil.copyfileobj(stream, target)
            for file in recipe.files:
                (data / recipe.name / file.name).parent.mkdir(parents=True, exist_ok=True)
                (staging / file.name).replace(data / recipe.name / file.name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _download(url: str, download: Download, path: Path) -> Path:
    pooch.get_logger().setLevel(logging.ERROR)
    remedy = "Try again, give --mirror, or put the file into the dataset's folder by hand."
    try:
        pooch.retrieve(url, download.sha256, path.name, path.parent, progressbar=sys.stderr.isatty())
    except (OSError, ValueError) as error:
        raise InputError(f"{url} could not be fetched: {str(error).rstrip('.')}. {remedy}") from None
    if download.git_blob:
        content = path.read_bytes()
        if hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() != download.git_blob:
            raise InputError(f"{url} does not match its known checksum. {remedy}")
    return path
