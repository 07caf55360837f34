"""`check`: files, rows and address counts against the paper, without a JVM."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.analysis.numbers import PRIMARY, Key, published
from harness.analysis.verdicts import compare_number
from harness.commands.common import recipe_dataset
from harness.datasets.catalogue import REAL
from harness.datasets.reader import incomparable
from harness.datasets.recipe import Recipe, Settings
from harness.defaults import PAPER_SCHEMES
from harness.experiment.cells import splits
from harness.experiment.prepare import prepare
from harness.files import sha256
from harness.report.document import Entry, Table
from harness.report.render import as_text
from harness.schemes.catalogue import parse_scheme
from harness.terminal import say


def check(data: Path, only: Sequence[Recipe], settings: Mapping[str, Settings]) -> None:
    for recipe in only or REAL:
        if not (dataset := recipe_dataset(recipe, settings[recipe.name], data)):
            say(f"{recipe.name}: absent. {recipe.how_to_get}\n")
            continue
        flows = dataset.read()
        reason = incomparable(recipe, flows.about)
        status = (
            f"not comparable: {reason}"
            if reason
            else "as many as the official files"
            if recipe.role == "paper"
            else recipe.role
        )
        say(f"{recipe.name}: {flows.about.rows:,} rows, {status}")
        checksums = set(map(sha256, dataset.paths))
        for file in recipe.needs(settings[recipe.name]):
            facts = [f"{flows.about.rows_read[file.name]:,} rows", f"officially {file.rows:,}" if file.rows else ""]
            facts.append(
                f"checksum {'matches' if file.sha256 in checksums else 'differs, or is packed'}" if file.sha256 else ""
            )
            say(f"  {file.name}: {', '.join(filter(None, facts))}")
        rows = []
        for split in splits(recipe.weeks, dataset.folds):
            train, test = split.rows(flows)
            ends = ("source", "destination") if split.folds else ("train", "test")
            for scheme in PAPER_SCHEMES:
                counts = prepare(flows, parse_scheme(scheme), train, bool(split.folds)).measures(train, test)
                ours = {Key(recipe.name, split.train, scheme, m): float(counts[m] or 0) for m in PRIMARY if m in counts}
                row: list[Entry | str] = [split.train, scheme]
                for key in (Key(recipe.name, split.train, scheme, f"{end}_addresses") for end in ends):
                    found = key in published() and compare_number(published()[key], ours, {}, {recipe.name: reason})
                    row.append(Entry(f"{ours[key]:.0f}", *((found.number.printed, found.verdict) if found else ())))
                rows.append(row)
        say(as_text(Table("  Distinct addresses", ["Train", "Scheme", *map(str.title, ends)], rows, labels=2)) + "\n")
