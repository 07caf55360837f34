"""The paper's schemes, and the baseline without addresses."""

from dataclasses import dataclass, replace
from typing import Self

from harness.flows.addresses import Prefix, parse_address
from harness.schemes.base import NOT_AN_ADDRESS, Scheme, whole_number


@dataclass(frozen=True)
class Original(Scheme):
    """Leaves every host as it is."""

    usage = "original"

    def value(self, host: str, address: Prefix | None) -> str:
        return host


@dataclass(frozen=True)
class Drop(Scheme):
    """Leaves the address columns out."""

    usage = "drop"
    keeps_columns = False
    portable = True

    @property
    def releasable(self) -> bool:
        return True


@dataclass(frozen=True)
class Truncate(Scheme):
    """Zeroes the low bits of each address, and writes it as the paper does: `192.168.0.0`, without a length."""

    bits: int
    longest_ipv6: int = 64
    usage = "truncate:BITS"

    @classmethod
    def parse(cls, argument: str | None) -> Self:
        bits = whole_number(argument)
        if bits is None or not 1 <= bits <= 32:
            raise ValueError("give 1 to 32 bits, as in truncate:16")
        return cls(bits)

    @property
    def name(self) -> str:
        return f"truncate:{self.bits}"

    @property
    def releasable(self) -> bool:
        return 32 - self.bits <= self.guarantee.longest_prefix(32)

    def for_release(self) -> Self:
        """Keep no more of an IPv6 address than the guarantee allows."""
        return replace(self, longest_ipv6=min(self.longest_ipv6, self.guarantee.longest_prefix(128)))

    def _network(self, address: Prefix) -> Prefix:
        if address.width == 32:
            return address.shortened(32 - self.bits)
        # The paper has no IPv6. Its 8, 16 and 24 bits become the usual sizes of a subnet, a site and a provider.
        return address.shortened(min(self.longest_ipv6, 80 - 2 * self.bits))

    def value(self, host: str, address: Prefix | None) -> str:
        return self._network(address).address if address else NOT_AN_ADDRESS

    def shown(self, value: str) -> str:
        address = None if "/" in value else parse_address(value)
        if address and self._network(address).address == value:
            return str(self._network(address))
        return value  # an exempt host, or no address at all
