"""What `release` refuses."""

from collections.abc import Sequence
from pathlib import Path

from harness.analysis.recommendation import Recommendation
from harness.errors import InputError
from harness.experiment.prepare import Prepared
from harness.flows.table import FlowTable
from harness.outputs import entries_of, refuse_other_output
from harness.releases.manifest import FILES, MANIFEST
from harness.releases.model import Trained
from harness.report.advice import no_recommendation, why
from harness.schemes.base import Scheme


def check_scheme(scheme: Scheme, portable: bool) -> None:
    """Refuse a scheme that does not say that it may be released, or that names networks where none is wanted."""
    if portable and not scheme.portable:
        raise InputError(f"{scheme.name} names networks, which --portable forbids. Leave one of the two out.")
    if not scheme.releasable:
        raise InputError(
            f"{scheme.name} cannot be released, because each value must stand for {scheme.guarantee}. "
            f"Use --scheme k-range:{max(scheme.guarantee.min_hosts, 2)}."
        )


def check_target(out: Path, force: bool) -> None:
    """Refuse an output folder that holds anything but a release, or a release that is not to be replaced."""
    refuse_other_output(out, "release")
    present = entries_of(out)
    if present - set(FILES) or (present and MANIFEST not in present):
        raise InputError(f"{out} holds files that are no part of a release. Choose a new or empty folder.")
    if present and not force:
        raise InputError(f"{out} holds a release already. Choose another --out, or add --force to replace it.")


def those_that_hide(choices: Sequence[Prepared]) -> list[Prepared]:
    """Return the schemes whose values meet the guarantee on this table, and refuse the table if there is none."""
    objections = [objection_to_groups(prepared) for prepared in choices]
    if all(objections):
        raise InputError(f"{objections[0]} Use --scheme k-range:{max(choices[0].scheme.guarantee.min_hosts, 2)}.")
    return [prepared for prepared, objection in zip(choices, objections, strict=True) if not objection]


def objection_to_groups(prepared: Prepared) -> str:
    """Say why the address values of a table fall short of the guarantee, or nothing if they meet it."""
    scheme, guarantee = prepared.scheme, prepared.scheme.guarantee
    for name, address in prepared.addresses.items():
        exposure = address.exposure()
        smallest = min(exposure.group_sizes, default=guarantee.min_hosts)
        if smallest < guarantee.min_hosts:
            return (
                f"Under {scheme.name}, the smallest group of '{name}' has {smallest} of the {guarantee.min_hosts} "
                "hosts that --min-hosts asks for."
            )
        if exposure.splits_a_block:
            return (
                f"Under {scheme.name}, '{name}' tells hosts apart within {guarantee.min_addresses:,} addresses, "
                "which --min-addresses forbids."
            )
    return ""


def require_winner(recommendation: Recommendation) -> str:
    """Return the scheme to release, or refuse to release a detector that is no use."""
    if recommendation.winner:
        return recommendation.winner
    tradeoff = recommendation.tradeoff
    if not recommendation.candidates:
        reasons = [
            f"Under {scheme}, {why(recommendation, scheme)} in one of the splits." for scheme in tradeoff.schemes
        ]
        raise InputError(f"Nothing was released. {reasons[0]} Leave --scheme out, to have one chosen.")
    reasons = [reason.removeprefix("No recommendation: ") for reason in no_recommendation(recommendation)]
    raise InputError(
        f"Nothing was released, because {' '.join(reasons)} `iptrunc study` shows whether any scheme detects more."
    )


def check_tree(trained: Trained) -> None:
    """Refuse a tree of one leaf, which can arise although the trees of the splits had rules."""
    if trained.measures["nodes"] == 1:
        raise InputError("Nothing was released, because the tree gives every row one class. Give more rows.")


def check_classes(flows: FlowTable) -> None:
    """Refuse classes that are names of hosts, for a release cannot hide its classes."""
    if flows.summary.label in flows.rare:
        raise InputError(
            f"Nothing was released: each host has a class of its own in '{flows.summary.label}', so the classes name "
            "the hosts. Choose another --label, or group the classes with --label-pattern."
        )
