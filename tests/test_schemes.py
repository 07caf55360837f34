from collections import Counter
from dataclasses import replace
from ipaddress import ip_address, ip_network

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.errors import InputError
from harness.flows.addresses import PrefixTable, parse_prefix
from harness.privacy.guarantee import Guarantee
from harness.schemes.base import Scheme
from harness.schemes.catalogue import SchemeChoices, parse_scheme

# Few distinct high bits, so that hosts share prefixes of many lengths.
HOSTS = st.one_of(
    st.builds("{}.0.{}.{}".format, st.sampled_from([10, 11, 200]), st.integers(0, 3), st.integers(0, 40)),
    st.builds(
        lambda net, host: str(ip_address(f"{net}::{host:x}")), st.sampled_from(["2001:db8", "fe80"]), st.integers(0, 40)
    ),
    st.sampled_from(["gateway", "00:15:17:2c:e5:2d"]),
)


def values(scheme, *hosts):
    return scheme.values(hosts)[0]


def address(host):
    try:
        return ip_address(host)
    except ValueError:
        return None


@pytest.mark.parametrize(
    ("bits", "ipv4", "ipv6"),
    [
        (1, "192.168.123.120", "2001:db8:aaaa:bbbb::"),
        (8, "192.168.123.0", "2001:db8:aaaa:bbbb::"),
        (16, "192.168.0.0", "2001:db8:aaaa::"),
        (24, "192.0.0.0", "2001:db8::"),
        (32, "0.0.0.0", "2001::"),
    ],
)
def test_truncation(bits, ipv4, ipv6):
    hosts = "192.168.123.121", "::ffff:192.168.123.121", "2001:db8:aaaa:bbbb:1:2:3:4", "gateway"
    assert values(parse_scheme(f"truncate:{bits}"), *hosts) == [ipv4, ipv4, ipv6, "not-an-address"]


@settings(max_examples=300)
@given(st.lists(HOSTS, unique=True, max_size=90), st.integers(2, 20), st.sampled_from([1, 64, 256, 1000]), HOSTS)
def test_k_prefix_keeps_its_guarantee(hosts, k, min_addresses, newcomer):
    fitted = replace(parse_scheme(f"k-prefix:{k}"), guarantee=Guarantee(k, min_addresses)).fit(hosts)
    hosts = list(filter(address, hosts))  # the other cells name no host, and so hide none
    groups = Counter(values(fitted, *hosts))
    longest = {1: (32, 128), 64: (26, 50), 256: (24, 48), 1000: (22, 46)}[min_addresses]
    assert all(size >= k for size in groups.values()) if len(hosts) >= k else set(groups) <= {"any-other"}
    networks = [ip_network(value) for value in groups if value != "any-other"]
    for host in [*hosts, newcomer, "gateway"]:
        containing = [network for network in networks if address(host) and address(host) in network]
        assert values(fitted, host) == [str(max(containing, key=lambda n: n.prefixlen, default="any-other"))]
    for network in networks:  # as long as the data and the guarantee allow: neither half would do
        assert network.prefixlen <= longest[network.version == 6]
        if network.prefixlen == longest[network.version == 6]:
            continue
        members = [address(host) for host in hosts if values(fitted, host) == [str(network)]]
        assert all(sum(member in half for member in members) < k for half in network.subnets())


@settings(max_examples=300)
@given(st.lists(HOSTS, unique=True, max_size=90), st.integers(2, 20), st.sampled_from([1, 64, 256, 1000]), HOSTS)
def test_k_range_keeps_its_guarantee(hosts, k, min_addresses, newcomer):
    unfitted = replace(parse_scheme(f"k-range:{k}"), guarantee=Guarantee(k, min_addresses))
    fitted, hosts = unfitted.fit(hosts), sorted(filter(address, hosts), key=on_the_line)
    numbers = [int(value) for value in values(fitted, *hosts)]
    assert numbers == sorted(numbers) and all(float(number) == number for number in numbers)
    assert all(size >= min(k, len(hosts)) for size in Counter(numbers).values())
    ends = [address(end) for end in fitted.learned()]
    assert len(ends) == max(len(set(numbers)) - 1, 0)
    block_bits = {1: (0, 80), 64: (6, 80), 256: (8, 80), 1000: (10, 82)}[min_addresses]
    assert all((int(end) + 1) % 2 ** block_bits[end.version == 6] == 0 for end in ends)
    for host in filter(address, [*hosts, newcomer]):
        following = [str(end) for end in ends if on_the_line(end) >= on_the_line(host)]
        assert not following or fitted.shown(values(fitted, host)[0]) == following[0]
    for number in set(numbers):  # no range could be cut again
        members = [address(host) for host, value in zip(hosts, numbers, strict=True) if value == number]
        blocks = [(member.version, int(member) >> block_bits[member.version == 6]) for member in members]
        assert len(members) < 2 * k or blocks[k - 1] == blocks[-k]
    assert unfitted.restored(fitted.learned()) == fitted


def on_the_line(host):
    return ip_address(host).version, int(ip_address(host))


@settings(max_examples=100)
@given(st.lists(HOSTS, unique=True, min_size=20, max_size=90), st.lists(HOSTS), st.randoms(use_true_random=False))
def test_the_boundaries_that_a_tree_uses_are_enough(hosts, newcomers, random):
    fitted = replace(parse_scheme("k-range:2"), exempt=PrefixTable([parse_prefix("10.0.1.7")])).fit(hosts)
    thresholds = [float(end) for end in fitted.boundaries if random.random() < 0.5]
    released = fitted.restored(fitted.narrowed(thresholds).learned())
    for threshold in [*thresholds, -1.0, float(values(fitted, "10.0.1.7")[0])]:
        sides = [[int(value) <= threshold for value in values(s, *hosts, *newcomers)] for s in (fitted, released)]
        assert sides[0] == sides[1]


def test_k_range_cuts_at_the_coarsest_boundary_first():
    # Cutting after the second host would do too, but 10.128.0.0 is the coarser boundary.
    hosts = ["10.0.1.1", "10.0.2.1", "10.0.3.1", "10.200.0.1", "10.201.0.1", "2001:db8:1::1", "2001:db8:2::1"]
    assert parse_scheme("k-range:2").fit(hosts).learned() == ["10.127.255.255", "255.255.255.255"]


def test_scope():
    hosts = ["172.31.0.1", "172.32.0.1", "fd00::1", "239.1.1.1", "255.255.255.255", "ff02::1", "gateway"]
    roles = ["home", "outside", "home", "multicast", "multicast", "multicast", "not-an-address"]
    assert values(parse_scheme("scope"), *hosts) == roles
    [scheme] = SchemeChoices(["scope"], home=["[172.32.0.0/16, 2001:db8::/32]"]).schemes()
    assert values(scheme, *hosts[:3], "2001:db8::1") == ["outside", "home", "outside", "home"]


def test_cryptopan_gives_the_published_pseudonyms(tmp_path):
    """The key and the first addresses of the sample trace that Fan, Xu, Ammar and Moon ship with Crypto-PAn."""
    key = [21, 34, 23, 141, 51, 164, 207, 128, 19, 10, 91, 22, 73, 144, 125, 16]
    key += [216, 152, 143, 131, 121, 121, 101, 39, 98, 87, 76, 45, 42, 132, 34, 2]
    (tmp_path / "key").write_text(bytes(key).hex() + "\n")
    [scheme] = SchemeChoices(["cryptopan"], key_file=tmp_path / "key").schemes()
    assert values(scheme, "128.11.68.132", "129.118.74.4") == ["135.242.180.132", "134.136.186.123"]
    assert bytes(key).hex() not in repr(scheme) and repr(bytes(key)) not in repr(scheme)
    first, second = (int(ip_address(value)) for value in values(scheme, "2001:db8::1", "2001:db8::9"))
    assert (first ^ second).bit_length() == 4
    assert values(parse_scheme("cryptopan"), "::1") != values(parse_scheme("cryptopan"), "::1")


@pytest.mark.parametrize("name", ["truncate:8", "k-prefix:2", "cryptopan"])
def test_exempt_hosts_stay_and_are_apart(name):
    hosts = ["10.0.0.0", "10.0.0.7", "10.0.0.8", "192.0.2.9"]
    scheme = replace(parse_scheme(name), exempt=PrefixTable(map(parse_prefix, ["10.0.0.0", "192.0.2.0/24"])))
    found, spared = scheme.fit(hosts).values(hosts)
    assert spared == [True, False, False, True]
    assert (found[0].removesuffix("/32"), found[3]) == ("10.0.0.0", "192.0.2.9")
    assert not {found[1], found[2]} & {found[0], *hosts[1:]}


@pytest.mark.parametrize("name", ["truncate", "truncate:0", "truncate:33", "k-prefix:1", "drop:1", "hash"])
def test_unknown_schemes(name):
    with pytest.raises(InputError, match=name):
        parse_scheme(name)


def test_a_pseudonym_never_merges_with_an_exempt_host():
    scheme = parse_scheme("cryptopan").with_key(bytes(32))
    [pseudonym] = values(scheme, "10.0.0.1")
    scheme = replace(scheme, exempt=PrefixTable([parse_prefix(pseudonym)]))
    assert values(scheme, "10.0.0.1", pseudonym) == [pseudonym, f"{pseudonym}/32"]


@pytest.mark.parametrize(
    ("name", "releasable"),
    [("original", False), ("cryptopan", False), ("truncate:7", False), ("truncate:8", True), ("drop", True)],
)
def test_which_schemes_may_be_released(name, releasable):
    assert parse_scheme(name).releasable == releasable


def test_a_scheme_is_not_releasable_unless_it_says_so():
    class Parity(Scheme):
        usage = "parity"

    assert not Parity().releasable
