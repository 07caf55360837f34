"""`release`: a tree that is safe to hand over."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness import defaults
from harness.commands.output import discreetly
from harness.errors import InputError
from harness.execution.resources import Resources
from harness.experiment.inputs import Evaluation
from harness.experiment.runner import open_runner
from harness.flows.choices import ColumnChoices
from harness.privacy.rare import RARE
from harness.releases import refusals
from harness.releases.make import Made, ReleaseDesign, make_release
from harness.releases.manifest import Manifest
from harness.releases.options import release_learner
from harness.report.advice import evidence, flattery, never_found, why
from harness.report.measure_tables import brief_summary_table
from harness.report.render import as_text
from harness.report.words import counted, listed
from harness.schemes.catalogue import SchemeChoices
from harness.schemes.scope import HOME, OUTSIDE


@dataclass(frozen=True)
class ReleaseChoices:
    """What the user says about the tree to release. Without the name of a scheme, one is chosen."""

    schemes: SchemeChoices
    portable: bool = False
    classifier: str = defaults.CLASSIFIER
    tolerance: float = defaults.TOLERANCE

    def design(self) -> ReleaseDesign:
        """Return the schemes to choose from and the learner, or refuse what may not be released."""
        names = self.schemes.names or defaults.study_schemes(self.schemes.guarantee.min_hosts)
        schemes = replace(self.schemes, names=names).schemes(merge_small_columns=True)
        if self.schemes.names:
            refusals.check_scheme(schemes[0], self.portable)
        allowed = [
            scheme.for_release() for scheme in schemes if scheme.releasable and (scheme.portable or not self.portable)
        ]
        learner = release_learner(self.classifier)
        return ReleaseDesign(allowed, learner, self.tolerance, self.schemes.home)


@dataclass(frozen=True)
class ReleaseOutput:
    """Where a release goes, and whether it may replace an earlier one."""

    folder: Path
    force: bool = False
    quiet: bool = False


def release(
    logs: Sequence[Path],
    columns: ColumnChoices,
    evaluation: Evaluation,
    choices: ReleaseChoices,
    output: ReleaseOutput,
    resources: Resources,
) -> Manifest:
    """Make a release, put it in place, and tell the owner what was chosen and what it reveals."""
    out, force = output.folder, output.force
    with discreetly(quiet=output.quiet) as say:
        design = choices.design()
        refusals.check_target(out, force)
        if resources.cache and resources.cache.resolve().is_relative_to(out.resolve()):
            raise InputError("A release must name no host. Put --cache outside --out.")
        with open_runner(resources, say) as runner:
            made = make_release(runner, logs, columns, evaluation, design, say)
            made.put_in_place(out, force)
        if len(design.schemes) > 1:
            say("\n".join(["", *_what_was_chosen(made)]))
        say("\n".join(["", *_what_was_released(out, made), "", *_what_it_reveals(out, made)]))
    return made.manifest


def _what_was_chosen(made: Made) -> Iterator[str]:
    recommendation, scheme = made.recommendation, made.manifest.scheme
    yield as_text(brief_summary_table(recommendation.tradeoff))
    yield f"\nChose {scheme}: {why(recommendation, scheme)}."
    yield evidence(recommendation, scheme)


def _what_was_released(out: Path, made: Made) -> Iterator[str]:
    manifest, quality, tradeoff = made.manifest, made.manifest.quality, made.recommendation.tradeoff
    yield f"Released in {out}, under {manifest.scheme}. Nodes in the tree: {quality['nodes']:,}."
    how = "Cross-validated" if tradeoff.by_folds else f"On later traffic ({counted(len(tradeoff.splits), 'split')}),"
    yield (
        f"{how} accuracy is {quality['accuracy']:.2f} % (the majority class: "
        f"{quality['majority_accuracy']:.2f} %), and macro recall {quality['macro_recall']:.2f} %."
    )
    yield from never_found(tradeoff, manifest.scheme)
    yield from flattery(tradeoff)
    if made.names_networks:
        yield f"Each {'range' if made.prepared.ranged else 'network'} that it names stands for {manifest.guarantee}."
        yield "They mean nothing at another site. For a tree that names none, use --portable."
    else:
        yield "It names no network, so it can be used at another site."
    if manifest.own_home:
        yield "Your --home is not in it: whoever uses it gives their own."
    if exempt_hosts := sum(address.exposure().exempt_hosts for address in made.prepared.addresses.values()):
        yield f"Exempt hosts, which it names in clear: {exempt_hosts:,}."
    if manifest.rare:
        yield f"The rare values of {listed([repr(name) for name in manifest.rare])} are now the one value {RARE}."
    yield "It opens as `predict` opens it, gives the trained tree's answers, and passes the audit with all your hosts."


def _what_it_reveals(out: Path, made: Made) -> Iterator[str]:
    """Say what grouping cannot hide. This is for the owner alone, so none of it is in the release."""
    trained, devices = made.trained, made.devices
    yield "Before you hand it over:"
    yield f"  Rules that rest on the rows of one host: {trained.rules_of_one_host:,} of {trained.rules:,}."
    for name, address in made.prepared.addresses.items():
        for role in (HOME, OUTSIDE):
            hosts = address.training_values.count(role)
            if 0 < hosts < address.scheme.guarantee.min_hosts:
                yield f"  In '{name}', `{role}` stands for only {counted(hosts, 'host')}."
    if devices:
        rows = "Every row" if devices.share_of_rows == 1 else f"Nearly every row ({devices.share_of_rows:.1%})"
        which = "one device" if devices.hosts == 1 else f"one of {devices.hosts} devices"
        yield f"  {rows} involves {which}, so the whole tree describes that traffic, whatever the scheme."
    yield f"  `iptrunc audit {out}` lists what it discloses."
