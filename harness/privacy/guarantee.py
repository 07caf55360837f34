"""How many hosts and addresses an address value must stand for, and how a scheme's values measure up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from harness import defaults
from harness.errors import InputError
from harness.flows.addresses import Prefix, parse_address


@dataclass(frozen=True)
class Guarantee:
    """Each address value stands for at least `min_hosts` training hosts and `min_addresses` addresses."""

    min_hosts: int = defaults.MIN_HOSTS
    min_addresses: int = defaults.MIN_ADDRESSES

    def __post_init__(self) -> None:
        if self.min_hosts < 1 or not 1 <= self.min_addresses <= 2**32:
            raise InputError(f"--min-hosts must be 1 or more, and --min-addresses between 1 and {2**32}.")

    def longest_prefix(self, width: int) -> int:
        """Return the length of the smallest network allowed, for addresses of `width` bits.

        IPv6 networks are nearly empty, so there a /48 takes the place of 256 addresses, a /47 that of 512, and so on.
        """
        if self.min_addresses == 1:
            return width
        host_bits = (self.min_addresses - 1).bit_length()
        return (32 if width == 32 else 56) - host_bits

    def allows(self, network: Prefix) -> bool:
        """Tell whether a network is large enough to be named."""
        return network.length <= self.longest_prefix(network.width)

    def block(self, address: Prefix) -> Prefix:
        """Return the smallest network around `address` that may be named. Nothing finer may be used."""
        return address.shortened(self.longest_prefix(address.width))

    def ends_a_block(self, address: Prefix) -> bool:
        """Tell whether a range may end at this address, which it may at the last of a block."""
        addresses_in_block: int = 2 ** (address.width - self.longest_prefix(address.width))
        return (address.number + 1) % addresses_in_block == 0

    def __str__(self) -> str:
        return (
            f"at least {self.min_hosts:,} training hosts and {self.min_addresses:,} addresses "
            f"(a /{self.longest_prefix(128)} for IPv6)"
        )


NO_GUARANTEE = Guarantee(min_hosts=1, min_addresses=1)


@dataclass(frozen=True)
class Exposure:
    """How well the values of one address column hide its training hosts.

    A host is a distinct IP address. Exempt hosts, and cells that are no address, are in no group.
    """

    group_sizes: Sequence[int]  # the hosts behind each value
    exempt_hosts: int
    splits_a_block: bool  # two hosts of one block (by default a /24) got different values

    @staticmethod
    def measure(cells: Sequence[str], values: Sequence[str], exempt: Sequence[bool], limit: Guarantee) -> "Exposure":
        """Count the hosts behind each value. The three sequences have one entry for each distinct training cell."""
        groups: Counter[str] = Counter()
        value_of_block: dict[Prefix, str] = {}
        splits_a_block = False
        for cell, value, is_exempt in zip(cells, values, exempt, strict=True):
            address = None if is_exempt else parse_address(cell)
            if address:
                groups[value] += 1
                if not splits_a_block:
                    splits_a_block = value_of_block.setdefault(limit.block(address), value) != value
        return Exposure(list(groups.values()), sum(exempt), splits_a_block)


def exposure_measures(columns: Sequence[Exposure]) -> dict[str, int | None]:
    """Sum up the address columns of one cell, under the names that `results.csv` uses."""
    sizes = [size for column in columns for size in column.group_sizes]
    return {
        "smallest_group": min(sizes, default=None),
        "lone_hosts": sizes.count(1),
        "exempt_hosts": sum(column.exempt_hosts for column in columns),
    }
