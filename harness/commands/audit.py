"""`audit`: whether a release, a study's folder or a tree is fit to share, and what it discloses."""

from pathlib import Path

from harness.errors import InputError
from harness.flows.addresses import PrefixTable
from harness.flows.lists import read_exempt
from harness.releases.audit import Demands, audit_release, audit_study, audit_text
from harness.releases.audit_page import AuditPage
from harness.releases.manifest import MANIFEST
from harness.schemes.base import Scheme


def audit(target: Path, demands: Demands, scheme: Scheme | None, exempt: Path | None, everything: bool) -> AuditPage:
    """Audit `target`, whichever of the three it is."""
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
    return AuditPage(findings, subject, everything)
