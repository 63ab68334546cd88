import pytest

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.urls import (
    MAX_URL_LENGTH,
    complete_url,
    endpoint_of,
    normal_host,
    parse_url,
)


@pytest.mark.parametrize(
    ("url", "endpoint"),
    [
        ("https://Example.COM./a", "example.com:443"),
        ("\ufeff http://example.com:8080\n", "example.com:8080"),
        ("http://bücher.example", "xn--bcher-kva.example:80"),
        ("http://one.example\\@two.example/", "one.example:80"),
        ("http://one.example#@two.example/", "one.example:80"),
        ("http://[0:0::1]:81", "[::1]:81"),
    ],
)
def test_a_url_leads_where_the_browser_would_go(url, endpoint):
    assert str(endpoint_of(parse_url(url))) == endpoint


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("example.com", "absolute URL"),
        ("http://example.com:99999", "absolute URL"),
        ("localhost:8000", "http://"),
        ("file:///tmp/page.html", "http://"),
        ("data:text/html,hello", "http://"),
        ("javascript:1", "http://"),
        ("view-source:http://example.com", "http://"),
        ("blob:http://example.com/1", "http://"),
        ("http://user:hunter2@example.com", "credentials"),
        ("http://hunter2@example.com", "credentials"),
        ("http://example.com/" + "a" * MAX_URL_LENGTH, "8,192"),
        ("http://example.com/" + "é" * 2_000, "percent-encoded"),
        ("http://example.com/\ud800", "url"),
        (None, "url"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_bad_url_names_the_cause_and_never_a_password(url, cause):
    with pytest.raises(InvalidInput, match=cause) as caught:
        parse_url(url)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("host", ["", ".", "a/b", "a@b", "a:80", "[::1]:80", "a b", "a\0b"])
def test_only_a_host_is_a_host(host):
    with pytest.raises(ValueError, match=r"(?i)host|invalid"):
        normal_host(host)


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.com", "https://example.com"),
        ("example.com:8443/a?b=http://c", "https://example.com:8443/a?b=http://c"),
        ("example.com:80", "http://example.com:80"),
        ("//example.com/a", "https://example.com/a"),
        ("1.example", "https://1.example"),
        ("उदाहरण.भारत", "https://उदाहरण.भारत"),
        ("localhost.example.com", "https://localhost.example.com"),
        ("LOCALHOST:8000", "http://LOCALHOST:8000"),
        ("shop.localhost./a", "http://shop.localhost./a"),
        ("127.0.0.1:8000/a", "http://127.0.0.1:8000/a"),
        ("[::1]:443", "https://[::1]:443"),
        ('\ufeff "example.com" ', "https://example.com"),
        ("“example.com”", "https://example.com"),
        ("<http://example.com>", "http://example.com"),
        ("example.com/Workin'", "https://example.com/Workin'"),
    ],
)
def test_a_typed_address_gets_its_scheme(typed, url):
    assert complete_url(typed) == url


@pytest.mark.parametrize(
    "typed", ["", "url", "1.5", "two words.com", "me@example.com", "ftp://example.com", "./a.html"]
)
def test_what_is_no_web_address_is_not_made_into_one(typed):
    assert complete_url(typed) == typed
