"""`audit`: whether a release, a study's folder or a tree is fit to share, and what it discloses."""

from pathlib import Path

from harness.errors import InputError
from harness.flows.addresses import PrefixTable
from harness.flows.lists import read_exempt, read_hosts
from harness.release.audit import Demands, audit_release, audit_study, audit_text
from harness.release.audit_page import AuditPage
from harness.release.manifest import MANIFEST
from harness.schemes.base import Scheme
from harness.terminal import say


def audit(
    target: Path,
    hosts: Path | None,
    scheme: Scheme | None,
    exempt: Path | None,
    min_hosts: int | None,
    min_addresses: int | None,
    everything: bool,
) -> int:
    """Print the audit of `target`, and return the exit status: 1 if there is an objection."""
    demands = Demands(read_hosts(hosts) if hosts else (), min_hosts, min_addresses)
    if not target.is_dir():
        findings = audit_text(target, scheme, PrefixTable(read_exempt(exempt) if exempt else ()), demands)
        subject = f"the tree in {target}"
    elif scheme or exempt:
        raise InputError("--scheme and --exempt are for a printed tree. Leave them out: a folder states its own.")
    elif (target / MANIFEST).exists():
        findings, subject = audit_release(target, demands), f"the release {target}"
    elif (target / "run.json").exists():
        findings, subject = audit_study(target, demands), f"the report {target}"
    else:
        raise InputError(f"{target} is not a release or a study's folder. Give the --out of `release` or `study`.")
    say(str(AuditPage(findings, subject, everything)))
    return 1 if findings.objections else 0
