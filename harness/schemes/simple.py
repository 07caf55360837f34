"""The schemes that need no fitting."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

from yacryptopan import CryptoPAn

from harness.flows.addresses import Prefix, parse_address
from harness.schemes.base import NOT_AN_ADDRESS, Scheme


@dataclass(frozen=True)
class Original(Scheme):
    usage = "original"

    def value(self, host: str, address: Prefix | None) -> str:
        return host


@dataclass(frozen=True)
class Drop(Scheme):
    usage = "drop"
    keeps_columns = False

    @property
    def releasable(self) -> bool:
        return True


@dataclass(frozen=True)
class Truncate(Scheme):
    bits: int
    longest_ipv6: int = 64
    usage = "truncate:BITS"

    @property
    def name(self) -> str:
        return f"truncate:{self.bits}"

    @property
    def releasable(self) -> bool:
        return 32 - self.bits <= self.guarantee.longest_prefix(32)

    def for_release(self) -> Self:
        """The bits say little about IPv6, so a release keeps no more of it than the guarantee allows."""
        return replace(self, longest_ipv6=min(self.longest_ipv6, self.guarantee.longest_prefix(128)))

    def _prefix(self, address: Prefix) -> Prefix:
        if address.width == 32:
            return address.shortened(32 - self.bits)
        return address.shortened(min(self.longest_ipv6, 80 - 2 * self.bits))

    def value(self, host: str, address: Prefix | None) -> str:
        return self._prefix(address).address if address else NOT_AN_ADDRESS

    def shown(self, value: str) -> str:
        address = None if "/" in value else parse_address(value)
        prefix = address and self._prefix(address)
        return str(prefix) if prefix and prefix.address == value else value


@dataclass(frozen=True)
class Pseudonyms(Scheme):
    """Crypto-PAn: addresses that share a prefix get pseudonyms that share one."""

    key: bytes = field(repr=False)
    key_digest: str = field(init=False)
    usage = "cryptopan"

    def __post_init__(self) -> None:
        object.__setattr__(self, "key_digest", hashlib.sha256(self.key).hexdigest())

    def value(self, host: str, address: Prefix | None) -> str:
        return _pseudonym(self.key, address) if address else NOT_AN_ADDRESS

    def values(self, hosts: Sequence[str]) -> tuple[list[str], list[bool]]:
        """A pseudonym can happen to equal an exempt host, which is then set apart by its length."""
        values, spared = super().values(hosts)
        taken = {value for value, exempt in zip(values, spared, strict=True) if not exempt}
        marked = (
            f"{v}/{128 if ':' in v else 32}" if s and v in taken else v for v, s in zip(values, spared, strict=True)
        )
        return list(marked), spared

    def unnamed(self) -> Scheme:
        return _Unnamed(exempt=self.exempt)


@dataclass(frozen=True)
class _Unnamed(Scheme):
    usage = "cryptopan"

    def value(self, host: str, address: Prefix | None) -> str:
        return host if address else NOT_AN_ADDRESS


_cipher = lru_cache(maxsize=1)(CryptoPAn)


@lru_cache(maxsize=2**20)
def _pseudonym(key: bytes, address: Prefix) -> str:
    return str(address._replace(number=_cipher(key).anonymize_bin(address.number, 4 if address.width == 32 else 6)))
