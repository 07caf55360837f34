"""`harness.audit`."""

from pathlib import Path
from typing import NamedTuple

from harness.api.arguments import AnyPath, Log, as_path, open_files
from harness.schemes.catalogue import parse_scheme


class Findings(NamedTuple):
    """What an audit found."""

    objections: list[str]  # a sentence for each reason not to share
    page: str  # for whoever must approve the handover

    @property
    def passed(self) -> bool:
        """Whether there is no objection."""
        return not self.objections


def audit(
    target: AnyPath,
    *,
    hosts: "Log | None" = None,
    scheme: str | None = None,
    exempt: AnyPath | None = None,
    min_hosts: int | None = None,
    min_addresses: int | None = None,
    everything: bool = False,
    quiet: bool = False,
) -> Findings:
    """Say whether something is fit to share, and what it discloses. This needs no Java.

    Parameters
    ----------
    target : path
        A release, a study's folder, or a file with J48's output.
    hosts : path or DataFrame, optional
        Your addresses, to count those behind each network.
    scheme : str, optional
        The scheme of a printed tree, such as ``"truncate:8"``.
    exempt : path, optional
        The addresses and networks that a printed tree may name.
    min_hosts, min_addresses : int, optional
        Bounds of your own, in place of those that a release states.
    everything : bool, default False
        List every network, rule and value.
    quiet : bool, default False
        Do not print the page.

    Returns
    -------
    Findings
        Whether it `passed`, the `objections`, and the `page`.
    """
    chosen = parse_scheme(scheme) if scheme else None

    from harness.commands.audit import audit
    from harness.flows.lists import read_hosts
    from harness.releases.audit import Demands
    from harness.terminal import say

    with open_files(None) as files:
        listed = files.of_list(hosts)
        demands = Demands(read_hosts(listed) if listed else (), min_hosts, min_addresses)
    page = audit(Path(target), demands, chosen, as_path(exempt), everything)
    if not quiet:
        say(str(page))
    return Findings(page.audit.objections, str(page))
