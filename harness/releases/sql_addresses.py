"""Addresses and schemes in SQL. An address becomes a *key*: a text that sorts as the addresses do.

The key of 10.3.0.7 is `010.003.000.007`, and that of an IPv6 address is `v6 ` and its 32 hexadecimal digits.
"""

from collections.abc import Iterable, Sequence

from harness.errors import InputError
from harness.flows.addresses import IPV4_BITS, Prefix, parse_address
from harness.flows.text import MISSING_WORDS
from harness.releases.sql_tree import quoted_list, quoted_text
from harness.schemes.base import NOT_AN_ADDRESS, Scheme
from harness.schemes.krange import EXEMPT_MARK

# Under k-range, these two sort before all keys, as they come before all addresses on its line.
_EXEMPT, _NO_ADDRESS = "!", "#"
_OCTET = "(?:25[0-5]|2[0-4][0-9]|[01]?[0-9]?[0-9])"
_WITH_PORT = r"^(?:(?:::ffff:)?([0-9]+(?:\.[0-9]+){3})[:.]|\[([0-9a-f:.]+)(?:%\w+)?\]:|([0-9a-f]*:[0-9a-f:]*)\.)"
_PORT = r"([a-z0-9-]+(?:\.[0-9]+)?)$"


def port_of(text: str) -> str:
    """Return the SQL for the port of a text such as `192.0.2.7:80`."""
    return f"nullif(regexp_extract(lower({text}), '{_WITH_PORT}{_PORT}', 4), '')"


def host_of(text: str) -> str:
    """Return the SQL for an address without its port, brackets and zone, and with an integer written as octets."""
    octets = ", ".join(f"TRY_CAST({text} AS BIGINT) >> {shift} & 255" for shift in (24, 16, 8, 0))
    bare = rf"regexp_replace(lower({text}), '^::ffff:([0-9]+\.)', '\1')"
    bare = rf"regexp_replace({bare}, '{_WITH_PORT}{_PORT}', '\1\2\3')"
    return "\n".join(
        [
            f"CASE WHEN lower({text}) IN {quoted_list(MISSING_WORDS)} THEN NULL",
            rf"  WHEN regexp_matches({text}, '^(-?[0-9]{{1,10}}(\.0)?|0x[0-9a-fA-F]{{1,8}})$')",
            f"    THEN concat_ws('.', {octets})",
            rf"  ELSE regexp_replace({bare}, '[\[\]]|%.*', '', 'g') END",
        ]
    )


def padded(host: str) -> str:
    """Return the SQL that gives each octet three digits, or each group of IPv6 four."""
    ipv4 = rf"regexp_replace(regexp_replace({host}, '([0-9]+)', '00\1', 'g'), '0*([0-9]{{3}})\b', '\1', 'g')"
    ipv6 = rf"regexp_replace(regexp_replace({host}, '([0-9a-f]+)', '000\1', 'g'), '0*([0-9a-f]{{4}})\b', '\1', 'g')"
    return "\n".join(
        [
            rf"CASE WHEN regexp_matches({host}, '^{_OCTET}(\.{_OCTET}){{3}}$') THEN {ipv4}",
            rf"  WHEN regexp_matches({host}, '^([0-9a-f:]*::[0-9a-f:]*|([0-9a-f]{{1,4}}:){{7}}[0-9a-f]{{1,4}})$')",
            f"    THEN 'v6 ' || {ipv6}",
            f"  WHEN {host} IS NOT NULL THEN '{_NO_ADDRESS}' END",
        ]
    )


def key_of(padded_host: str) -> str:
    """Return the SQL that fills the `::` of an IPv6 address with zeros, and so completes the key."""
    zeros = f"repeat('0', 35 - length(replace({padded_host}, ':', '')))"
    return f"replace(replace({padded_host}, '::', {zeros}), ':', '')"


def _key(address: Prefix) -> str:
    if address.width == IPV4_BITS:
        return ".".join(f"{octet:03}" for octet in address.number.to_bytes(4))
    return f"v6 {address.number:032x}"


def _inside(key: str, networks: Iterable[Prefix]) -> str:
    tests = []
    for network in networks:
        last = network._replace(number=network.number + 2 ** (network.width - network.length) - 1)
        tests.append(
            f"{key} = '{_key(last)}'" if network.is_address else f"{key} BETWEEN '{_key(network)}' AND '{_key(last)}'"
        )
    return " OR ".join(tests)


def boundary(scheme: Scheme, threshold: float) -> str:
    """Return a threshold of `k-range` as the key that it is compared with."""
    shown = scheme.shown(repr(threshold))
    address = parse_address(shown.removeprefix(EXEMPT_MARK))
    if address is None:
        return quoted_text(_NO_ADDRESS)
    return quoted_text((_EXEMPT if shown.startswith(EXEMPT_MARK) else "") + _key(address))


def value_of(key: str, scheme: Scheme, values: Sequence[str] | None) -> str:
    """Return the SQL for what the model sees of an address, or NULL if the model does not know it."""
    exempt = [f"WHEN {_inside(key, [network])} THEN " for network in scheme.exempt.prefixes]
    if values is None:
        lines = [f"{when}'{_EXEMPT}' || {key}" for when in exempt]
        return "\n  ".join(["CASE", *lines, f"ELSE {key} END"]) if lines else key

    def known(value: str) -> str:
        return quoted_text(value) if value in values else "NULL"

    networks = scheme.networks(values)
    exempt_hosts = {
        network: value for network, value in networks if network.is_address and scheme.exempt.match(network)
    }
    otherwise, no_address = scheme.value_outside_networks, scheme.value(NOT_AN_ADDRESS, None)
    explained = {otherwise, no_address, *(value for _, value in networks)}
    if not explained.issuperset(values):
        raise InputError(
            f"The scheme {scheme.name} does not say which networks its values stand for, so it has no SQL."
        )
    lines = [f"WHEN {key} IS NULL THEN NULL", f"WHEN {key} = '{_NO_ADDRESS}' THEN {known(no_address)}"]
    lines += [f"WHEN {_inside(key, [host])} THEN {known(value)}" for host, value in exempt_hosts.items()]
    lines += [f"{when}NULL" for when in exempt]
    lines += [
        f"WHEN {_inside(key, [network])} THEN {known(value)}"
        for network, value in networks
        if network not in exempt_hosts
    ]
    return "\n  ".join(["CASE", *lines, f"ELSE {known(otherwise)} END"])
