"""What every scheme shares, and how well it hides the hosts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Self

from harness.flows.addresses import Prefix, PrefixTable, parse_address

NOT_AN_ADDRESS = "not-an-address"


@dataclass(frozen=True, kw_only=True)
class Scheme:
    """Turns each host of one column into the value that the learner sees. Its `repr` is its cache key."""

    exempt: PrefixTable = field(default_factory=PrefixTable)
    public_names: tuple[str, ...] = ()

    usage: ClassVar[str]  # such as `truncate:BITS`
    fitted: ClassVar[bool] = False  # the values depend on the training rows
    groups: ClassVar[bool] = True  # a value can stand for several hosts
    keeps_columns: ClassVar[bool] = True

    @property
    def name(self) -> str:
        return self.usage

    def fit(self, hosts: Sequence[str]) -> Self:
        """The scheme for a column with these distinct training hosts."""
        return self

    def value(self, host: str, address: Prefix | None) -> str:
        """`address` is None where the cell is something else, such as a MAC address."""
        raise TypeError(f"{self.name} has no values")

    def unnamed(self) -> "Scheme":
        """A scheme that forms the same groups, where this one is slow to name them."""
        return self

    def shown(self, value: str) -> str:
        """The value as people should read it: a prefix has its length."""
        return value

    def spares(self, host: str, address: Prefix | None) -> bool:
        return host in self.public_names or self.exempt.match(address) is not None

    def values(self, hosts: Sequence[str]) -> tuple[list[str], list[bool]]:
        """Each host's value, and whether it was exempt."""
        values, spared = [], []
        for host in hosts:
            address = parse_address(host)
            spared.append(exempt := self.spares(host, address))
            values.append(self._spared_value(host, address) if exempt else self.value(host, address))
        return values, spared

    def _spared_value(self, host: str, address: Prefix | None) -> str:
        # The exempt host 10.0.0.0 must not merge with the prefix that is written 10.0.0.0.
        return f"{host}/{address.width}" if address and self.shown(host) != host else host


class Exposure(NamedTuple):
    """The distinct training hosts behind each value of one column. Exempt hosts are counted apart."""

    hosts: Counter[str]
    exempt: frozenset[str]

    @staticmethod
    def of(values: Sequence[str], spared: Sequence[bool]) -> "Exposure":
        pairs = list(zip(values, spared, strict=True))
        return Exposure(
            Counter(value for value, exempt in pairs if not exempt),
            frozenset(value for value, exempt in pairs if exempt),
        )


def exposure_measures(columns: Sequence[Exposure]) -> dict[str, int | None]:
    sizes = [size for column in columns for size in column.hosts.values()]
    return {
        "smallest_group": min(sizes, default=None),
        "lone_hosts": sizes.count(1),
        "exempt_hosts": sum(len(column.exempt) for column in columns),
    }
