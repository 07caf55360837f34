"""Schemes by name. To add one, write its class and a line here."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harness.errors import InputError, suggest
from harness.flows.addresses import PrefixTable
from harness.privacy.guarantee import Guarantee
from harness.schemes.base import Scheme
from harness.schemes.kprefix import KPrefix
from harness.schemes.simple import Drop, Original, Pseudonyms, Truncate

SCHEMES = (Original, Truncate, Pseudonyms, KPrefix, Drop)


def parse_scheme(text: str, key: bytes | None = None) -> Scheme:
    kind, colon, argument = text.strip().lower().partition(":")
    number = int(argument) if re.fullmatch(r"[0-9]{1,9}", argument) else 0
    match kind, colon:
        case "original", "":
            return Original()
        case "drop", "":
            return Drop()
        case "cryptopan", "":
            return Pseudonyms(key or secrets.token_bytes(32))
        case "truncate", _:
            if not 1 <= number <= 32:
                raise InputError(f"--scheme {text}: give 1 to 32 bits, as in truncate:16.")
            return Truncate(number)
        case "k-prefix", _:
            if number < 2:
                raise InputError(f"--scheme {text}: give a K of 2 or more, as in k-prefix:16.")
            return KPrefix(number)
    raise InputError(f"There is no scheme '{text}'. {suggest(text, [scheme.usage for scheme in SCHEMES])}")


def choose_schemes(
    names: Sequence[str],
    exempt: Path | None = None,
    key_file: Path | None = None,
    guarantee: Guarantee | None = None,
    merge_small_columns: bool = False,
) -> list[Scheme]:
    """Parse the schemes that the user named, each once, and give them the settings that they share."""
    from harness.flows.lists import read_exempt  # the readers are slow to import, and usage errors need none

    key = _read_key(key_file) if key_file else None
    schemes = {scheme.name: scheme for scheme in (parse_scheme(name, key) for name in names)}
    table = PrefixTable(read_exempt(exempt) if exempt else ())
    return [
        replace(scheme, exempt=table, guarantee=guarantee or Guarantee(), merges_small_columns=merge_small_columns)
        for scheme in schemes.values()
    ]


def _read_key(path: Path) -> bytes:
    """32 bytes or 64 hexadecimal digits are the key, as in other Crypto-PAn tools. Anything longer is hashed."""
    if not path.is_file():
        raise InputError(f"{path} does not exist. Make a key with `openssl rand -hex 32`.")
    content = path.read_bytes()
    text = content.removeprefix(b"\xef\xbb\xbf").strip()
    if re.fullmatch(rb"[0-9a-fA-F]{64}", text):
        return bytes.fromhex(text.decode())
    for key in (content, text):
        if len(key) == 32:
            return key
    if len(text) < 32:
        raise InputError(f"{path} is too short for a key of 32 bytes. Make one with `openssl rand -hex 32`.")
    return hashlib.sha256(text).digest()
