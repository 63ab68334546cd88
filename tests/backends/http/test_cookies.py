"""A site sees one visitor, whether the fetcher asks or the browser."""

import pytest
from ada_url import URL

from django_browser_ops.backends.http.cookies import Cookies
from django_browser_ops.values.user_agent import USER_AGENT

SHOP = URL("https://shop.test/account/orders")


def after(*headers, stored=()):
    cookies = Cookies(stored)
    cookies.receive(SHOP, [("set-cookie", each.encode().decode("latin-1")) for each in headers])
    return cookies


@pytest.mark.parametrize(
    "ending",
    [
        "Expires=Thu, 01 Jan 1970 00:00:00 GMT",
        "expires=Thu, 01-Jan-70 00:00:01 GMT",
        "expires=Thursday, 01-January-1970 0:0:1 UTC",
        "expires=Thu Jan  1 00:00:00 1970",
        "expires=Mon, 01 Jan 1601 00:00:00",
        "Max-Age=0; expires=01 Jan 69 00:00:00",
        "max-age=-1",
    ],
)
def test_a_deletion_is_understood_in_every_form(ending):
    cookies = after("a=1", f"a=; {ending}")
    assert (cookies.header_for(SHOP), cookies.export()) == (b"", ())


@pytest.mark.parametrize("date", ["01-Jan-69 00:00:00", "31 Feb 1999 00:00:00", "0", "soon"])
def test_a_later_or_impossible_date_deletes_nothing(date):
    assert after(f"a=1; expires={date}").header_for(SHOP) == b"a=1"


def test_a_cookie_keeps_its_value_and_attributes_both_ways():
    stored = {"name": "city", "value": "Köln", "domain": ".shop.test", "path": "/", "expires": -1}
    stored |= {"secure": True, "httpOnly": False, "sameSite": "Strict"}
    cookies = after("name=Jürgen; samesite=none; SECURE; HTTPONLY; Partitioned", stored=[stored])
    kept, new = cookies.export()
    assert kept == stored
    assert (new["value"], new["sameSite"], new["httpOnly"]) == ("Jürgen", "None", True)
    assert (new["path"], new["partitionKey"]) == ("/account", "https://shop.test")
    assert Cookies([kept, new]).header_for(SHOP) == "name=Jürgen; city=Köln".encode()
    assert cookies.header_for(URL("https://shop.test/accounts")) == "city=Köln".encode()


@pytest.mark.parametrize(
    "header",
    ["a=1; Domain=hop.test", "a=1; Domain=test", "__Host-a=1; Secure", "a=1; SameSite=None"],
)
def test_what_a_browser_refuses_is_refused(header):
    assert after(header).export() == ()


@pytest.mark.browser
def test_the_browser_goes_on_as_the_same_visitor(browse, site, use_context):
    old = {"name": "old", "value": "1", "domain": site.host, "path": "/"}
    use_context(storage_state={"cookies": [old]})
    name = "name=Jürgen; SameSite=None; Secure; Partitioned".encode().decode("latin-1")
    headers = {"Set-Cookie": name, "set-cookie": "old=; expires=Thu, 01-Jan-70 00:00:01 GMT"}
    site.serve("/app.js", "app.innerText = 'Sencha'", content_type="text/javascript")
    url = site.serve("/", "<div id=app></div><script src=/app.js></script>", headers=headers)
    assert browse(url, render="auto").rendered
    fetched, drawn = (visit.headers for visit in site.visits[:2])
    assert fetched["User-Agent"] == drawn["User-Agent"] == USER_AGENT
    assert drawn["Cookie"].encode("latin-1").decode() == "name=Jürgen"
