"""What `release` refuses before it trains."""

from pathlib import Path

from harness.errors import InputError
from harness.experiment.prepare import Prepared
from harness.flows.table import FlowTable
from harness.outputs import entries_of, refuse_other_output
from harness.release.manifest import FILES, MANIFEST
from harness.schemes.base import Scheme


def check_scheme(scheme: Scheme) -> None:
    """Refuse a scheme that does not say that it may be released."""
    if not scheme.releasable:
        raise InputError(
            f"{scheme.name} cannot be released, because each value must stand for {scheme.guarantee}. "
            f"Use --scheme k-prefix:{max(scheme.guarantee.min_hosts, 2)}."
        )


def check_target(out: Path, force: bool) -> None:
    """Refuse an output folder that holds anything but a release, or a release that is not to be replaced."""
    refuse_other_output(out, "release")
    present = entries_of(out)
    if present - set(FILES) or (present and MANIFEST not in present):
        raise InputError(f"{out} holds files that are no part of a release. Choose a new or empty folder.")
    if present and not force:
        raise InputError(f"{out} holds a release already. Choose another --out, or add --force to replace it.")


def check_groups(prepared: Prepared) -> None:
    """Refuse a scheme whose values, on this table, hide too few hosts or use too much of their addresses."""
    scheme, guarantee = prepared.scheme, prepared.scheme.guarantee
    remedy = f"Use --scheme k-prefix:{max(guarantee.min_hosts, 2)}."
    for name, address in prepared.addresses.items():
        exposure = address.exposure()
        smallest = min(exposure.group_sizes, default=guarantee.min_hosts)
        if smallest < guarantee.min_hosts:
            raise InputError(
                f"Under {scheme.name}, the smallest group of '{name}' has {smallest} of the {guarantee.min_hosts} "
                f"hosts that --min-hosts asks for. {remedy}"
            )
        if exposure.splits_a_block:
            raise InputError(
                f"Under {scheme.name}, '{name}' tells hosts apart within {guarantee.min_addresses:,} addresses, "
                f"which --min-addresses forbids. {remedy}"
            )


def check_classes(flows: FlowTable) -> None:
    """Refuse classes that are names of hosts, for a release cannot hide its classes."""
    if flows.summary.label in flows.rare:
        raise InputError(
            f"Nothing was released: each host has a class of its own in '{flows.summary.label}', so the classes name "
            "the hosts. Choose another --label, or group the classes with --label-pattern."
        )
