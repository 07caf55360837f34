"""Downloading a dataset and keeping only the files that its recipe reads."""

import hashlib
import logging
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import pooch
from filelock import FileLock

from harness.datasets.finding import open_files
from harness.datasets.recipe import Download, Recipe
from harness.errors import InputError
from harness.files import locked, replace_files
from harness.flows.unpacking import Stream, reading

_REMEDY = "Try again, give --mirror, or put the file into the dataset's folder by hand."


def fetch_dataset(recipe: Recipe, download: Download, data: Path, mirror: str | None = None) -> None:
    """Download a dataset into its folder. Nothing appears there until all its files are verified and extracted.

    Parameters
    ----------
    recipe, download
        The dataset, and where it is published.
    data
        The data folder, which has one folder for each dataset.
    mirror
        The address of a folder that has the download under the same file name, to be used instead.
    """
    file_name = download.url.rpartition("/")[2]
    url = f"{mirror.rstrip('/')}/{file_name}" if mirror else download.url
    staging = data / f".{recipe.name}.partial"
    archive = staging / "download" / file_name
    data.mkdir(parents=True, exist_ok=True)
    with FileLock(data / ".fetch-lock"):
        shutil.rmtree(staging, ignore_errors=True)  # a fetch that was killed leaves it behind
        try:
            _download(url, download, archive)
            _extract(recipe, archive, staging)
            with locked(data / recipe.name, leave_no_trace=True):
                replace_files(data / recipe.name, {file.name: staging / file.name for file in recipe.files})
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _download(url: str, download: Download, target: Path) -> None:
    pooch.get_logger().setLevel(logging.ERROR)
    try:
        pooch.retrieve(url, download.sha256, fname=target.name, path=target.parent, progressbar=sys.stderr.isatty())
    except (OSError, ValueError) as error:
        raise InputError(f"{url} could not be fetched: {str(error).rstrip('.')}. {_REMEDY}") from None
    if download.git_blob and _git_blob_id(target) != download.git_blob:
        raise InputError(f"{url} does not match its known checksum. {_REMEDY}")


def _git_blob_id(path: Path) -> str:
    """Return what `git hash-object` gives for the file."""
    content = path.read_bytes()
    header = f"blob {len(content)}\0".encode()
    return hashlib.sha1(header + content).hexdigest()


def _extract(recipe: Recipe, archive: Path, folder: Path) -> None:
    for file, name, stream in open_files(recipe, recipe.files, [archive], archive.parent):
        # The recipe names the target, never the archive, so nothing can land outside the folder.
        target = folder / file.name
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as output:
            for piece in _pieces(name, stream):
                output.write(piece)


def _pieces(name: str, stream: Stream) -> Iterator[bytes]:
    """Yield a file's bytes. They are written elsewhere, so that a full disk is not taken for a damaged download."""
    with reading(name):
        while piece := stream.read(2**20):
            yield piece
