"""The registry of schemes, which gives their parsing and their help. To add one, list its class here."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from harness import extensions
from harness.errors import InputError, suggest
from harness.flows.addresses import PrefixTable
from harness.privacy.guarantee import Guarantee
from harness.schemes.base import Scheme
from harness.schemes.cryptopan import KEY_BYTES, Pseudonyms
from harness.schemes.kprefix import KPrefix
from harness.schemes.krange import KRange
from harness.schemes.scope import Scope, parse_networks
from harness.schemes.simple import Drop, Original, Truncate

_BUILT_IN: list[type[Scheme]] = [Original, Truncate, Pseudonyms, KPrefix, KRange, Scope, Drop]


@cache
def _registry() -> dict[str, type[Scheme]]:
    """Return each scheme's class by the word before its colon. An extension cannot take a built-in word."""
    registry: dict[str, type[Scheme]] = {}
    for scheme in [*_BUILT_IN, *extensions.load_extensions(extensions.SCHEMES)]:
        registry.setdefault(scheme.usage.partition(":")[0], scheme)
    return registry


def usages() -> list[str]:
    """List how each scheme is written, such as `truncate:BITS`."""
    return [scheme.usage for scheme in _registry().values()]


def parse_scheme(text: str) -> Scheme:
    """Return the scheme that the user wrote, such as `truncate:16`."""
    word, colon, argument = text.strip().lower().partition(":")
    if word not in _registry():
        raise InputError(f"There is no scheme '{text}'. {suggest(text, usages())}")
    try:
        return _registry()[word].parse(argument if colon else None)
    except ValueError as error:
        raise InputError(f"--scheme {text}: {error}.") from None


@dataclass(frozen=True)
class SchemeChoices:
    """The schemes that the user named, and the settings that they share."""

    names: Sequence[str]
    exempt: Path | None = None
    key_file: Path | None = None
    guarantee: Guarantee = field(default_factory=Guarantee)
    home: Sequence[str] = ()  # the user's own networks, for `scope`

    def __post_init__(self) -> None:
        for name in self.names:
            parse_scheme(name)  # so that a mistyped name is refused before any work
        if self.home and not all(map(self.guarantee.allows, parse_networks(self.home).prefixes)):
            raise InputError(
                f"A network of --home is too small, so its role would tell hosts apart. Give at least the "
                f"/{self.guarantee.longest_prefix(32)}, or the /{self.guarantee.longest_prefix(128)}, around it."
            )

    def portable_options(self) -> list[str]:
        """Return the options that make the same groups on another machine. The key does not change any count."""
        options = [f"--exempt={self.exempt.name}"] if self.exempt else []
        if self.guarantee.min_addresses != Guarantee().min_addresses:
            options.append(f"--min-addresses={self.guarantee.min_addresses}")
        return options + [f"--home={network}" for network in self.home]

    def schemes(self, merge_small_columns: bool = False) -> list[Scheme]:
        """Read the exempt list and the key, and return each scheme once."""
        from harness.flows.lists import read_exempt  # the readers are slow to import, and usage errors need none

        exempt = PrefixTable(read_exempt(self.exempt) if self.exempt else ())
        distinct = {scheme.name: scheme for scheme in map(parse_scheme, self.names)}
        schemes = [
            replace(scheme, exempt=exempt, guarantee=self.guarantee, merges_small_columns=merge_small_columns)
            for scheme in distinct.values()
        ]
        if self.home:
            schemes = [scheme.with_home(parse_networks(self.home)) for scheme in schemes]
        if self.key_file:
            key = _read_key(self.key_file)
            schemes = [scheme.with_key(key) for scheme in schemes]
        return schemes


def _read_key(path: Path) -> bytes:
    """Read a key of 32 bytes or 64 hexadecimal digits, as other Crypto-PAn tools do. Anything longer is hashed."""
    if not path.is_file():
        raise InputError(f"{path} does not exist. Make a key with `openssl rand -hex 32`.")
    content = path.read_bytes()
    trimmed = content.removeprefix(b"\xef\xbb\xbf").strip()  # an editor may add a byte-order mark and a line end
    if re.fullmatch(rb"[0-9a-fA-F]{64}", trimmed):
        return bytes.fromhex(trimmed.decode())
    if len(content) == KEY_BYTES:
        return content
    if len(trimmed) == KEY_BYTES:
        return trimmed
    if len(trimmed) < KEY_BYTES:
        raise InputError(f"{path} is too short for a key of 32 bytes. Make one with `openssl rand -hex 32`.")
    return hashlib.sha256(trimmed).digest()
