from ipaddress import ip_address

import pytest

from django_browser_ops import SourcePolicy
from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.values.urls import Endpoint


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.1", "2130706433", "0x7f000001", "0177.0.0.1", "127.0.0.1.", "0"),
        *("①②⑦.0.0.1", "127。0。0。1", "%31%32%37.0.0.1", "LOCALHOST.", "shop.localhost"),
        *("[::1]", "[::ffff:7f00:1]", "[64:ff9b::a9fe:a9fe]", "169.254.169.254", "0xa9fea9fe"),
    ],
)
def test_no_spelling_of_a_private_address_passes(host):
    with pytest.raises(NotAuthorized, match="allowed_networks"):
        SourcePolicy().check_page(f"http://{host}/")


@pytest.mark.parametrize("host", ["shop.example", "a.b.shop.example", "BÜCHER.example."])
def test_listed_hosts_pass_in_any_spelling(host):
    policy = SourcePolicy(allowed_hosts=["Shop.Example.", "*.shop.example", "bücher.example"])
    assert policy.check_page(f"https://{host}/").port == 443


@pytest.mark.parametrize("host", ["shop.example", "myshop.example", "a.shop.example.test"])
def test_a_wildcard_matches_only_subdomains(host):
    with pytest.raises(NotAuthorized, match=f'add "{host}" to allowed_hosts'):
        SourcePolicy(allowed_hosts=["*.shop.example"]).check_page(f"https://{host}/")


def test_pages_and_resources_have_separate_lists():
    policy = SourcePolicy(allowed_hosts=["shop.example"], resource_hosts=["cdn.example"])
    policy.check_resource(Endpoint("cdn.example", 443))
    with pytest.raises(NotAuthorized, match="allowed_hosts"):
        policy.check_page("https://cdn.example/")
    with pytest.raises(NotAuthorized, match="resource_hosts"):
        policy.check_resource(Endpoint("shop.example", 443))


def test_listing_a_host_opens_neither_its_address_nor_its_port():
    with pytest.raises(NotAuthorized, match=r"allowed_networks.*add 8000 to ports"):
        SourcePolicy(allowed_hosts=["10.0.0.1"]).check_page("http://10.0.0.1:8000/")


def test_a_name_keeps_only_its_allowed_addresses():
    policy, endpoint = SourcePolicy(allowed_networks=["10.1.0.0/16"]), Endpoint("a.example", 80)
    closed, opened, public = map(ip_address, ["10.2.0.1", "10.1.0.1", "172.32.0.1"])
    assert policy.check_resolved(endpoint, [closed, opened, public]) == [opened, public]
    with pytest.raises(NotAuthorized, match="allowed_networks"):
        policy.check_resolved(endpoint, [closed])


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("allowed_hosts", "example.com"),
        ("allowed_hosts", None),
        ("allowed_hosts", ["https://example.com"]),
        ("allowed_hosts", ["example.com:8000"]),
        ("allowed_hosts", [".example.com"]),
        ("allowed_hosts", ["*example.com"]),
        ("resource_hosts", [b"example.com"]),
        ("resource_hosts", [""]),
        ("allowed_networks", ["localhost"]),
        ("allowed_networks", ["10.1.2.3/8"]),
        ("ports", 80),
        ("ports", ["80"]),
        ("ports", [True]),
        ("ports", [65_536]),
    ],
)
def test_a_bad_policy_names_its_field(field, value):
    with pytest.raises(InvalidInput, match=field):
        SourcePolicy(**{field: value})


@pytest.mark.parametrize(
    ("pattern", "url", "matches"),
    [
        ("https://shop.test/graphql", "https://shop.test/graphql?op=Find#x", True),
        ("https://SHOP.test:443/api/*/search", "https://shop.test/api/v2/search", True),
        ("https://*.shop.test/*", "https://api.shop.test/any", True),
        ("*/graphql", "https://shop.test/api/graphql", True),
        ("https://shop.test/find?in=*", "https://shop.test/find?in=teas", True),
        ("https://shop.test/find?in=*", "https://shop.test/findXin=teas", False),
        ("https://shop.test/graphql", "https://shop.test/graphql/mutate", False),
        ("https://*.shop.test/*", "https://other.test/a.shop.test/", False),
        ("https://shop.test/*", "https://shop.test@other.test/", False),
        ("*/graphql", "https://shop.test/order?from=/graphql", False),
    ],
)
def test_read_posts_open_a_post_by_its_origin_and_path(pattern, url, matches):
    policy = SourcePolicy(read_posts=[pattern])
    assert policy.only_reads("POST", url) == matches
    assert policy.only_reads("GET", url)
    assert not policy.only_reads("DELETE", url)
