"""`export`: a release in a form that runs without Java."""

from pathlib import Path

from harness.errors import InputError
from harness.execution.cache import Cache
from harness.execution.pools import single_worker
from harness.execution.resources import Resources
from harness.files import atomically
from harness.releases.detector import EXPECTED_HEAP
from harness.releases.manifest import open_release
from harness.releases.site import Site
from harness.releases.sql import FIRST_WORDS, release_as_sql
from harness.terminal import say


def export(release: Path, site: Site, out: Path | None, resources: Resources) -> None:
    """Write a release as SQL into the file `out`, or else print it."""
    manifest = open_release(release)
    site.check(manifest)
    if out and out.resolve().is_relative_to(release.resolve()):
        raise InputError("A release holds only its own files. Put --out outside it.")
    if out and out.exists() and not (out.is_file() and out.read_bytes().startswith(FIRST_WORDS.encode())):
        raise InputError(f"{out} was not written by iptrunc. Move it, or give --out the name of a new file.")
    with (
        Cache(resources.cache).scratch() as scratch,
        single_worker(resources, scratch, EXPECTED_HEAP, loads_models=True) as worker,
    ):
        expression = worker.call(release_as_sql, release.absolute(), manifest, site)
    if out:
        with atomically(out) as temporary:
            temporary.write_text(expression, "utf-8")
        say(f"Wrote the tree as one SQL expression to {out}")
    else:
        say(expression.rstrip("\n"))
