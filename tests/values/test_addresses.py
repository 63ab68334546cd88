from ipaddress import ip_address

import pytest

from django_browser_ops.values.addresses import is_public, known_addresses

PRIVATE_V4 = [
    *("0.0.0.0", "0.1.2.3", "10.0.0.1", "100.64.0.1", "100.100.100.200", "127.0.0.1"),
    *("168.63.129.16", "169.254.169.254", "172.16.0.1", "192.0.0.192", "192.0.2.1"),
    *("192.168.1.1", "198.18.0.1", "224.0.0.1", "240.0.0.1", "255.255.255.255"),
]
PRIVATE_V6 = [
    *("::", "::1", "::127.0.0.1", "::ffff:0:10.0.0.1", "64:ff9b:1::1", "2001::1", "2001:db8::1"),
    *("fd00:ec2::254", "fe80::1", "fe80::1%eth0", "fec0::1", "ff02::1", "ff0e::1"),
]


def wrappings(text):
    digits = ip_address(text).packed.hex(":", 2)
    return map(ip_address, [text, f"::ffff:{text}", f"64:ff9b::{text}", f"2002:{digits}::1"])


@pytest.mark.parametrize("address", PRIVATE_V4)
def test_a_private_address_stays_private_inside_ipv6(address):
    assert not any(map(is_public, wrappings(address)))


@pytest.mark.parametrize("address", PRIVATE_V6)
def test_special_ipv6_addresses_are_not_public(address):
    assert not is_public(ip_address(address))


def test_public_addresses_are_public():
    assert all(map(is_public, [*wrappings("172.32.0.1"), ip_address("2606:4700::1")]))


def test_only_literals_and_localhost_need_no_dns():
    assert known_addresses("::1") == [ip_address("::1")]
    assert ip_address("127.0.0.1") in known_addresses("shop.localhost")
    assert known_addresses("notlocalhost") == known_addresses("localhost.example.com") == []
