"""The host's headers reach their own origin, and nothing else."""

import pytest

from tests.support.rows import stored_text
from tests.support.site import Reply, Site

TOKEN = "token-4711-abcdef"
RENDERS = ["never", "auto", pytest.param("browser", marks=pytest.mark.browser)]


@pytest.fixture
def other():
    with Site("127.0.0.2") as other:
        yield other


@pytest.fixture(autouse=True)
def headers(browse, use_context, site):
    use_context(headers={site.url(): {"X-Key": TOKEN}})


def keys_seen_by(site):
    headers = {
        visit.path: {k.lower(): v for k, v in visit.headers.items()} for visit in site.visits
    }
    return {path: each.get("x-key") for path, each in headers.items() if path != "/favicon.ico"}


@pytest.mark.parametrize("render", RENDERS)
def test_a_redirect_takes_them_only_to_their_origin(browse, site, other, render):
    back = site.serve("/back", "<p>Tea</p>")
    away = other.serve("/away", status=302, headers={"Location": back})
    result = browse(site.serve("/", status=302, headers={"Location": away}), render=render)
    assert result.data["markdown"] == "Tea"
    assert keys_seen_by(site) == {"/": TOKEN, "/back": TOKEN}
    assert keys_seen_by(other) == {"/away": None}


@pytest.mark.browser
@pytest.mark.parametrize("render", ["auto", "browser"])
def test_a_pages_own_requests_have_them_too(browse, site, other, render):
    site.serve("/data", "Tea")
    script = "fetch('/data').then(r => r.text()).then(t => document.body.append(t))"
    html = f"<script src={other.serve('/lib.js')}></script><body><script>{script}</script>"
    assert browse(site.serve("/", html), render=render).data["markdown"] == "Tea"
    assert keys_seen_by(site) == {"/": TOKEN, "/data": TOKEN}
    assert keys_seen_by(other) == {"/lib.js": None}


@pytest.mark.parametrize("render", RENDERS)
def test_a_value_that_the_page_repeats_is_not_stored(browse, site, render):
    url = site.serve("/", lambda handler: Reply(f"<p>Key {handler.headers['X-Key']}</p>"))
    assert browse(url, render=render).data["markdown"].startswith("Key")
    assert TOKEN not in stored_text()
