"""`audit`: what a tree gives away."""

from pathlib import Path

from harness.errors import InputError
from harness.flows.addresses import PrefixTable
from harness.flows.lists import read_prefixes
from harness.release.audit import Mention, audit_release, audit_text
from harness.schemes.base import Scheme
from harness.terminal import say


def audit(target: Path, hosts_file: Path | None, scheme: Scheme | None, exempt: Path | None) -> int:
    hosts = read_prefixes(hosts_file) if hosts_file else []
    for network in (host for host in hosts if not host.is_address):
        raise InputError(f"{hosts_file} lists the network {network}. List the hosts in it, one address a line.")
    if target.is_dir() and (scheme or exempt):
        raise InputError("A release states its own scheme and exempt list. Leave out --scheme and --exempt.")
    found = (
        audit_release(target)
        if target.is_dir()
        else audit_text(target, scheme, PrefixTable(read_prefixes(exempt) if exempt else ()))
    )
    if hosts:
        found.count(hosts)
    # The worst come last, next to the verdict.
    mentions = sorted(found.mentions.values(), key=lambda mention: (mention.singled_out, bool(mention.rules)))
    say("\n".join(map(_describe, mentions)))
    exposed = {mention.text for mention in mentions if mention.singled_out}
    prefixes = {mention.text for mention in mentions if mention.prefix and not mention.prefix.is_address}
    say(f"\nNamed: {len({m.text for m in mentions} - prefixes):,} addresses and {len(prefixes):,} prefixes.")
    if exposed:
        say(f"Hosts singled out: {len(exposed):,}. Do not publish this; make a tree with `iptrunc release`.")
    else:
        unchecked = prefixes and not hosts and not target.is_dir()
        say("No host is singled out." + " Give --hosts to learn whether a prefix holds only one." * bool(unchecked))
    return int(bool(exposed))


def _describe(mention: Mention) -> str:
    status = ["HOST SINGLED OUT" if mention.singled_out else "exempt" if mention.exempt else "prefix"]
    status += [] if mention.hosts is None else [f"listed hosts behind it: {mention.hosts:,}"]
    status += [] if mention.rules else ["in no rule with training rows"]
    lines = [f"{mention.column} = {mention.text}: {'; '.join(status)}", *(rule for _, rule in mention.rules)]
    if more := mention.rule_count - len(mention.rules):
        lines.append(f"and {more:,} more rules")
    return "\n    ".join(lines)
