import pytest

from harness.privacy.search import distinct_words, find_addresses, mask

HOSTS = {"198.51.100.101", "2001:db8::1", "pc-7.corp.example", "gateway"}


def named(text, hosts=()):
    return {str(found.prefix or found.text) for found in find_addresses(text, hosts)}


@pytest.mark.parametrize(
    "spelling",
    [
        "198.051.100.101",
        "dsl01-198-51-100-101.isp.example",
        "ip198_51_100_101",
        "pC6336465.dip.example",
        "0x656433c6",
        "bot 3325256805",
        "101.100.51.198.in-addr.arpa",
        "host198051100101",
    ],
)
def test_a_known_host_in_disguise(spelling):
    assert "198.51.100.101" in named(spelling, HOSTS)
    assert not named(mask(spelling, HOSTS), HOSTS)


@pytest.mark.parametrize("spelling", ["x2001:0DB8:0:0:0:0:0:1t", "2001-db8--1.example", "20010db8" + "0" * 23 + "1"])
def test_a_known_ipv6_host_in_disguise(spelling):
    assert "2001:db8::1" in named(spelling, HOSTS)


def test_a_known_name_is_found_but_a_plain_word_is_not():
    assert mask("bot at pc-7.corp.example via gateway", HOSTS) == "bot at [address] via gateway"


def test_masking_without_known_hosts():
    text = "to 10.0.0.1-10.0.0.2-80 via fe80::1, ec2-3-4-5-6, 10.1.0.0/16 and AA:BB:CC:00:11:22"
    assert not set("13456F") & set(mask(text).replace("ec2", ""))


@pytest.mark.parametrize(
    "text", ["Scan::Address_Scan at 10:01:46, 2024-01-02, v1.2.3", "conn.00:00:00-01:00:00.log.gz", "1700000000"]
)
def test_what_is_no_address_stays(text):
    assert mask(text, HOSTS) == text


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"t\x000" + b"10.0.0.16 and more", {"10.0.0.16"}),
        (b"\x00\x07010.000.000.016q", {"10.0.0.16"}),
        (b"t\x00\x0c10.0.0.16/28t\x00", {"10.0.0.16/28"}),
        (b"src = 10.0.0.0/24: bot", {"10.0.0.0/24"}),
        (b"\x00\x403::\x00\x00", set()),  # the bytes of a number
    ],
)
def test_the_bytes_of_a_file(content, expected):
    assert named(distinct_words(content)) == expected
