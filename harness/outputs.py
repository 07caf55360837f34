"""Output folders: each belongs to one command, which replaces its own files and no others."""

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from harness.errors import InputError
from harness.files import LOCK, STAGING, Contents, atomically, locked, replace_files

RELEASE_KIND = "iptrunc release"  # what a release's manifest calls itself
_LEDGER = ".iptrunc-files"  # says which command wrote the folder, and which files


def _read_json(path: Path) -> Any:
    """Return the content of a JSON file, or None if it is absent or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None


def owner(folder: Path) -> str | None:
    """Name the command whose output is in `folder`, or return None if there is none.

    A copy of a folder may lack the hidden ledger, and the first version of the ledger named no command.
    """
    still_there = {name for name in written_files(folder) or () if (folder / name).exists()}
    match _read_json(folder / _LEDGER):
        case {"command": str(command)} if still_there:
            return command
    if "predictions.csv" in still_there:
        return "predict"
    match _read_json(folder / "run.json"):
        case {"format": int(), "command": "study" | "reproduce" as command}:
            return str(command)
    match _read_json(folder / "manifest.json"):
        case {"kind": kind} if kind == RELEASE_KIND:
            return "release"
    return None


def written_files(folder: Path) -> set[str] | None:
    """Return the files that the ledger lists as ours, or None if the folder has no ledger."""
    match _read_json(folder / _LEDGER):
        case {"files": [*names]} | [*names]:
            inside = folder.resolve()
            return {name for name in map(str, names) if (folder / name).resolve().is_relative_to(inside)}
    return None


def files_in(folder: Path) -> list[str]:
    """List all files in a folder and below it, but for the ledger and the lock."""
    names = (
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir() or path.is_symlink()
    )
    return sorted(name for name in names if name not in (_LEDGER, LOCK))


def entries_of(folder: Path, with_leftovers: bool = False) -> set[str]:
    """Name what lies directly in a folder; by default without what an interrupted write of ours left there."""
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    return names if with_leftovers else names - {LOCK, STAGING}


def refuse_other_output(folder: Path, command: str, option: str = "--out") -> None:
    """Refuse a folder that cannot be made, or that holds the output of another command."""
    nearest = next(parent for parent in (folder, *folder.absolute().parents) if parent.exists())
    if not nearest.is_dir():
        raise InputError(f"{folder} cannot be a folder, because a file is in the way. Choose another {option}.")
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"Nothing can be written into {nearest}: {error.strerror}. Choose another {option}.") from None
    if (other := owner(folder)) not in (None, command):
        raise InputError(f"{folder} holds the output of `iptrunc {other}`. Choose another {option}.")


def check_output(folder: Path, command: str, names: Iterable[str]) -> None:
    """Refuse a folder that holds another command's output, or somebody else's file under one of `names`."""
    refuse_other_output(folder, command)
    ours = written_files(folder)
    if ours is None and owner(folder) == command:  # an output of this command that was copied without its ledger
        return
    for name in names:
        if name not in (ours or ()) and (folder / name).exists():
            raise InputError(f"{folder / name} was not written by iptrunc. Move it, or choose another --out.")


def publish(folder: Path, command: str, contents: Contents, keep_earlier: bool = False) -> None:
    """Put `contents` into `folder`, by default in place of all that `command` wrote there, and leave all else alone."""

    def record(names: Iterable[str]) -> None:
        with atomically(folder / _LEDGER) as ledger:
            ledger.write_text(json.dumps({"command": command, "files": sorted(names)}))

    with locked(folder):
        check_output(folder, command, contents)
        earlier = written_files(folder) or set()
        # Listed before they appear, so that the run after a crash still knows them as ours.
        record(earlier | set(contents))
        replace_files(folder, contents, outdated=() if keep_earlier else earlier)
        if not keep_earlier:
            record(contents)
