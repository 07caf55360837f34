"""An address as its role: at home, outside, or multicast. It names no network, so a tree can move to another site."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from harness.errors import InputError
from harness.flows.addresses import Prefix, PrefixTable, has_host_bits, parse_prefix
from harness.schemes.base import NOT_AN_ADDRESS, Scheme

HOME, OUTSIDE, MULTICAST = ROLES = "home", "outside", "multicast"


def parse_networks(texts: Sequence[str]) -> PrefixTable:
    """Read what `--home` gives. One text may list several networks, as Suricata's `[10.0.0.0/8,192.168.0.0/16]`."""
    networks = []
    for text in ",".join(texts).split(","):
        text = text.strip("[] ")
        network = parse_prefix(text)
        if network is None or has_host_bits(text):
            raise InputError("--home takes networks with their host bits zero, each with its length after a slash.")
        networks.append(network)
    return PrefixTable(networks)


PRIVATE_NETWORKS = parse_networks(["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"])
# The broadcast address takes its whole /24, which is reserved, so that nothing finer than a /24 is used.
MULTICAST_NETWORKS = parse_networks(["224.0.0.0/4", "255.255.255.0/24", "ff00::/8"])


@dataclass(frozen=True)
class Scope(Scheme):
    """Gives each host its role."""

    home: PrefixTable = PRIVATE_NETWORKS
    usage = "scope"
    portable = True
    value_outside_networks = OUTSIDE

    @property
    def releasable(self) -> bool:
        return True

    @property
    def has_default_home(self) -> bool:
        """Whether home is the private ranges."""
        return self.home.prefixes == PRIVATE_NETWORKS.prefixes

    def with_home(self, home: PrefixTable) -> Self:
        return replace(self, home=home)

    def networks(self, values: Sequence[str]) -> list[tuple[Prefix, str]]:
        exempt_hosts = super().networks(values)
        multicast = [(network, MULTICAST) for network in MULTICAST_NETWORKS.prefixes]
        return exempt_hosts + multicast + [(network, HOME) for network in self.home.prefixes]

    def value(self, host: str, address: Prefix | None) -> str:
        if address is None:
            return NOT_AN_ADDRESS
        if MULTICAST_NETWORKS.match(address):
            return MULTICAST
        return HOME if self.home.match(address) else OUTSIDE
