"""`release`: a tree that is safe to hand over."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.commands.output import discreetly
from harness.errors import InputError
from harness.execution.resources import Resources
from harness.experiment.runner import open_runner
from harness.flows.choices import ColumnChoices
from harness.privacy.rare import RARE
from harness.release import refusals
from harness.release.make import Made, make_release
from harness.schemes.catalogue import SchemeChoices


def release(
    logs: Sequence[Path],
    columns: ColumnChoices,
    choice: SchemeChoices,
    folds: int,
    out: Path,
    force: bool,
    resources: Resources,
) -> None:
    """Make a release under the one chosen scheme, put it into `out`, and tell the owner what it reveals."""
    with discreetly() as say:
        [scheme] = choice.schemes(merge_small_columns=True)
        refusals.check_scheme(scheme)
        refusals.check_target(out, force)
        if resources.cache and resources.cache.resolve().is_relative_to(out.resolve()):
            raise InputError("A release must name no host. Put --cache outside --out.")
        with open_runner(resources, say) as runner:
            made = make_release(runner, logs, columns, scheme.for_release(), folds, say)
            made.put_in_place(out, force)
        say("\n".join(["", *_what_was_released(out, made), "", *_what_it_reveals(out, made)]))


def _what_was_released(out: Path, made: Made) -> Iterator[str]:
    manifest, quality = made.manifest, made.manifest.quality
    yield f"Released in {out}, under {manifest.scheme}. Nodes in the tree: {quality['nodes']:,}."
    yield (
        f"Cross-validated accuracy is {quality['accuracy']:.2f} % (the majority class: "
        f"{quality['majority_accuracy']:.2f} %), and macro recall {quality['macro_recall']:.2f} %."
    )
    yield f"Each network that it names stands for {manifest.guarantee}."
    if made.exempt_hosts:
        yield f"Exempt hosts, which it names in clear: {made.exempt_hosts:,}."
    for name in manifest.rare:
        yield f"The rare values of '{name}' are now the one value {RARE}."
    yield "It opens as `predict` opens it, gives the trained tree's answers, and passes the audit with all your hosts."


def _what_it_reveals(out: Path, made: Made) -> Iterator[str]:
    """Say what grouping cannot hide. This is for the owner alone, so none of it is in the release."""
    trained, devices = made.trained, made.devices
    yield "Before you hand it over:"
    yield f"  Rules that rest on the rows of one host: {trained.rules_of_one_host:,} of {trained.rules:,}."
    if devices:
        rows = "Every row" if devices.share_of_rows == 1 else f"Nearly every row ({devices.share_of_rows:.1%})"
        which = "one device" if devices.hosts == 1 else f"one of {devices.hosts} devices"
        yield f"  {rows} involves {which}, so the whole tree describes that traffic, whatever the scheme."
    yield f"  `iptrunc audit {out}` lists what it discloses."
