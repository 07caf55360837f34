"""What every scheme has in common."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import ClassVar, Self

from harness.flows.addresses import Prefix, PrefixTable, parse_address, parse_prefix
from harness.privacy.guarantee import Guarantee

NOT_AN_ADDRESS = "not-an-address"
CATCH_ALL = "any-other"
NAMELESS_VALUES = (NOT_AN_ADDRESS, CATCH_ALL)  # they name no host and no network


@dataclass(frozen=True, kw_only=True)
class Scheme:
    """Turns each host of one column into the value that the learner sees.

    A scheme is a frozen dataclass, and its `repr` is its cache key. The least that a subclass gives is `usage` and
    `value`. `docs/extending.md` has an example.
    """

    exempt: PrefixTable = field(default_factory=PrefixTable)
    public_names: tuple[str, ...] = ()
    guarantee: Guarantee = field(default_factory=Guarantee)
    merges_small_columns: bool = False  # the paper's protocol does not, so only studies and releases do

    usage: ClassVar[str]  # such as `truncate:BITS`
    keeps_columns: ClassVar[bool] = True
    numeric: ClassVar[bool] = False  # its values spell numbers, and the learner sees them as such
    portable: ClassVar[bool] = False  # its values name no network
    value_outside_networks: ClassVar[str] = CATCH_ALL  # of an address that lies in none of its `networks`

    @classmethod
    def parse(cls, argument: str | None) -> Self:
        """Make the scheme from the text after its colon, if it has one. Raises ValueError with the remedy."""
        if argument is not None:
            raise ValueError(f"write {cls.usage}, without a colon")
        return cls()

    @property
    def fitted(self) -> bool:
        """Whether the values depend on the training rows, which they do if the scheme has its own `fit`."""
        return type(self).fit is not Scheme.fit

    @property
    def name(self) -> str:
        """The scheme as the user writes it, such as `truncate:16`."""
        return self.usage

    @property
    def releasable(self) -> bool:
        """Whether a tree may be released under this scheme. A scheme must say so itself."""
        return False

    @property
    def repeatable(self) -> bool:
        """Whether another run can have the same scheme, so that its results are worth keeping."""
        return True

    def fit(self, hosts: Sequence[str]) -> Self:
        """Return the scheme as fitted to a column with these distinct training hosts."""
        return self

    def learned(self) -> list[str]:
        """Return what `fit` learned, as text that a release stores."""
        return []

    def restored(self, learned: Sequence[str]) -> Self:
        """Return the scheme as it was when it gave `learned`."""
        return self

    def with_key(self, key: bytes) -> Self:
        """Return the scheme with the user's secret key, if it takes one."""
        return self

    def with_home(self, home: PrefixTable) -> Self:
        """Return the scheme with the user's own networks, if it takes them."""
        return self

    def narrowed(self, thresholds: Collection[float]) -> Self:
        """Return a numeric scheme without all that it need not know to answer tests against these thresholds."""
        return self

    def for_release(self) -> Self:
        """Return the scheme as a release applies it."""
        return self

    def value(self, host: str, address: Prefix | None) -> str:
        """Return the value of one host. `address` is None where the cell is something else, such as a MAC address."""
        raise TypeError(f"{self.name} has no values")

    def unnamed(self) -> "Scheme":
        """Return a scheme that forms the same groups, where this one is slow to name them."""
        return self

    def shown(self, value: str) -> str:
        """Return a value as people should read it: a prefix has its length."""
        return value

    def networks(self, values: Sequence[str]) -> list[tuple[Prefix, str]]:
        """List the networks that these values stand for, each with its value. The first around an address counts."""
        found = [(network, value) for value in values if (network := parse_prefix(self.shown(value)))]
        return sorted(found, key=lambda pair: -pair[0].length)

    def is_exempt(self, host: str, address: Prefix | None) -> bool:
        """Tell whether a host stays as it is."""
        return host in self.public_names or self.exempt.match(address) is not None

    def addresses_to_hide(self, hosts: Sequence[str]) -> Iterator[Prefix]:
        """Yield those of `hosts` that are IP addresses and not exempt."""
        for host in hosts:
            address = parse_address(host)
            if address and not self.is_exempt(host, address):
                yield address

    @property
    def may_merge(self) -> bool:
        """Whether a column with too few hosts becomes one value."""
        return self.merges_small_columns and self.releasable and not self.portable

    def merges(self, hosts: Sequence[str]) -> bool:
        """Tell whether a column with these hosts has too few to hide among, and so becomes one value."""
        if not self.may_merge:
            return False
        enough = islice(self.addresses_to_hide(hosts), self.guarantee.min_hosts)
        return len(list(enough)) < self.guarantee.min_hosts

    def values(self, hosts: Sequence[str]) -> tuple[list[str], list[bool]]:
        """Return each host's value, and whether it is exempt."""
        values, exempt = [], []
        for host in hosts:
            address = parse_address(host)
            exempt.append(self.is_exempt(host, address))
            values.append(self.exempt_value(host, address) if exempt[-1] else self.value(host, address))
        return values, exempt

    def exempt_value(self, host: str, address: Prefix | None) -> str:
        """Return the value of a host that stays as it is."""
        # The exempt host 10.0.0.0 must not merge with the prefix that is written 10.0.0.0.
        return f"{host}/{address.width}" if address and self.shown(host) != host else host


def whole_number(argument: str | None) -> int | None:
    """Read the argument of a scheme as a number, or return None if it is none."""
    return int(argument) if argument and re.fullmatch(r"[0-9]{1,9}", argument) else None


def least_hosts(argument: str | None, scheme: str) -> int:
    """Read the K of a scheme that forms groups of K hosts."""
    k = whole_number(argument)
    if k is None or k < 2:
        raise ValueError(f"give a K of 2 or more, as in {scheme}:16")
    return k


@dataclass(frozen=True)
class OneValue(Scheme):
    """Takes the place of a releasable scheme in a column with too few hosts to hide among."""

    usage = "one value"
    portable = True

    def value(self, host: str, address: Prefix | None) -> str:
        return CATCH_ALL
