"""Finding a dataset's files, whether they lie loose in its folder or inside archives."""

import filecmp
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.datasets.recipe import File, Recipe, Settings
from harness.errors import InputError
from harness.flows.unpacking import Stream, unpack

_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz")
_HIDDEN = re.compile(r"(?:^|/)(?:\.|__MACOSX)")


def find_files(recipe: Recipe, settings: Settings, folder: Path) -> list[Path]:
    """List the paths to read in a dataset's folder: the loose files, and then the archives if any file is not loose.

    The list is empty if the dataset is absent. A dataset that is only partly there is refused.
    """
    present = _visible_files(folder)
    if not present:
        return []
    loose, not_loose = [], []
    for file in recipe.needs(settings):
        copies = [path for name, path in present.items() if file.matches(name)]
        if copies:
            _check_copies_agree(copies)
            loose.append(copies[0])
        else:
            not_loose.append(file)
    if not not_loose:
        return loose
    archives = [path for name, path in present.items() if _is_archive(name)]
    if not archives:
        raise _missing_files_error(recipe, folder, not_loose)
    return loose + archives


def open_files(
    recipe: Recipe, needed: Sequence[File], paths: Sequence[Path], folder: Path
) -> Iterator[tuple[File, str, Stream]]:
    """Open each needed file once, in the order in which `paths` holds them.

    Yields
    ------
    file, name, stream
        The file as the recipe describes it, its full name through any archives, and its unpacked bytes.
    """
    remaining = list(needed)

    def identify(name: str) -> File | None:
        # The folders above the dataset's own must not match a file's pattern.
        inside_folder = Path(name).as_posix().removeprefix(folder.as_posix())
        for file in remaining:
            if file.matches(inside_folder):
                return file
        return None

    def is_worth_opening(name: str) -> bool:
        return _is_archive(name) or identify(name) is not None

    for path in paths:
        for name, stream in unpack(path, is_worth_opening):
            file = identify(name)
            if file is not None:
                remaining.remove(file)
                yield file, name, stream
            if not remaining:
                return
    raise _missing_files_error(recipe, folder, remaining)


def _visible_files(folder: Path) -> dict[str, Path]:
    """Return the files at any depth that are not hidden, by their path inside the folder."""
    visible = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not _HIDDEN.search(name):
            visible[name] = path
    return visible


def _is_archive(name: str) -> bool:
    return name.lower().endswith(_ARCHIVE_SUFFIXES)


def _check_copies_agree(copies: Sequence[Path]) -> None:
    first, *others = copies
    for other in others:
        # A gzipped copy cannot be compared with a plain one byte by byte.
        if other.suffix == first.suffix and not filecmp.cmp(first, other, shallow=False):
            raise InputError(f"{first} and {other} are different copies of one file. Remove one.")


def _missing_files_error(recipe: Recipe, folder: Path, missing: Sequence[File]) -> InputError:
    first, *others = missing
    more = f" and {len(others)} more files" if others else ""
    return InputError(f"{folder} lacks {first.name}{more}. {recipe.how_to_get}")
