"""Crypto-PAn: addresses that share a prefix get pseudonyms that share one."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

from harness.flows.addresses import Prefix
from harness.schemes.base import NOT_AN_ADDRESS, Scheme

KEY_BYTES = 32


@dataclass(frozen=True)
class Pseudonyms(Scheme):
    """Renames each host under a secret key, which is random unless the user gives one."""

    key: bytes = field(default_factory=lambda: secrets.token_bytes(KEY_BYTES), repr=False)
    key_digest: str = field(init=False)  # stands for the key in the `repr`, and so in the cache key
    is_users_key: bool = False
    usage = "cryptopan"

    def __post_init__(self) -> None:
        object.__setattr__(self, "key_digest", hashlib.sha256(self.key).hexdigest())

    def with_key(self, key: bytes) -> Self:
        return replace(self, key=key, is_users_key=True)

    @property
    def repeatable(self) -> bool:
        return self.is_users_key

    def value(self, host: str, address: Prefix | None) -> str:
        return _pseudonym(self.key, address) if address else NOT_AN_ADDRESS

    def values(self, hosts: Sequence[str]) -> tuple[list[str], list[bool]]:
        """Set an exempt host apart by its length if another host's pseudonym happens to equal it."""
        values, exempt = super().values(hosts)
        pseudonyms = {value for value, is_exempt in zip(values, exempt, strict=True) if not is_exempt}
        for position, value in enumerate(values):
            if exempt[position] and value in pseudonyms:
                values[position] += "/128" if ":" in value else "/32"
        return values, exempt

    def unnamed(self) -> Scheme:
        return _SameGroups(exempt=self.exempt)


@dataclass(frozen=True)
class _SameGroups(Scheme):
    """Groups the hosts as the pseudonyms do, each by itself, without the cost of computing them."""

    usage = "cryptopan"

    def value(self, host: str, address: Prefix | None) -> str:
        return host if address else NOT_AN_ADDRESS


@lru_cache(maxsize=1)
def _cipher(key: bytes) -> Any:
    from yacryptopan import CryptoPAn  # slow to import, and every command lists the schemes

    return CryptoPAn(key)


@lru_cache(maxsize=2**20)
def _pseudonym(key: bytes, address: Prefix) -> str:
    version = 4 if address.width == 32 else 6
    return str(address._replace(number=_cipher(key).anonymize_bin(address.number, version)))
