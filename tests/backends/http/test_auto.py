"""``render="auto"`` uses a browser only when it must, and asks the site once."""

import gzip
from functools import partial

import pytest

from django_browser_ops import Budget
from django_browser_ops.backends import Capabilities, FakeBackend
from django_browser_ops.models import Operation

PROSE = f"<p>{'The kettle boils a litre of water in two minutes. ' * 12}</p>"
LATE = f"{PROSE}<p id=price></p><script>price.textContent = '$7.50'</script>"


def price(**more):
    return {
        "type": "object",
        "properties": {"price": {"type": "number", "x-selector": "#price"}},
    } | more


@pytest.fixture
def auto(browse):
    return partial(browse, render="auto")


@pytest.mark.parametrize(
    "arguments",
    [{}, {"wait_for": "#price"}, {"only": "#price"}, {"schema": price(required=["price"])}],
)
def test_a_page_that_has_it_all_needs_no_browser(auto, site, arguments):
    result = auto(
        site.serve("/", f"{PROSE}<p id=price>$7.50<script src=a.js></script>"), **arguments
    )
    assert (result.status, result.rendered, len(site.visits)) == ("ok", False, 1)
    assert "7.5" in str(result.data)


@pytest.mark.browser
@pytest.mark.parametrize(
    "arguments",
    [
        {"wait_for": "#price:not(:empty)"},
        {"only": "#price"},
        {"schema": price(required=["price"])},
        {"schema": price()},
        {"capture": ["screenshot"]},
    ],
)
def test_what_is_asked_for_and_missing_takes_a_browser(auto, site, arguments):
    result = auto(site.serve("/", LATE), **arguments)
    assert (result.status, result.rendered, site.hits("/")) == ("ok", True, 1)
    assert "7.5" in str(result.data)


@pytest.mark.browser
def test_the_browser_goes_on_from_the_fetch_with_its_cookies(auto, site):
    site.serve("/data", "Kettle")
    app = "<p id=p></p><script>fetch('data').then(r => r.text()).then(t => p.append(t))</script>"
    headers = {"Content-Encoding": "gzip", "Set-Cookie": "b=2; HttpOnly"}
    site.serve("/app", gzip.compress(app.encode()), headers=headers)
    site.serve("/", status=302, headers={"Location": "/app", "Set-Cookie": "a=1"})
    result = auto(f"http://localhost:{site.port}/")
    assert (result.data["markdown"], result.rendered, result.warnings) == ("Kettle", True, [])
    assert [visit.path for visit in site.visits][:3] == ["/", "/app", "/data"]
    assert sorted(site.visits[2].headers["Cookie"].split("; ")) == ["a=1", "b=2"]
    assert Operation.objects.get().state == "closed"


@pytest.mark.browser
def test_the_fetch_and_the_browser_share_the_byte_budget(auto, site):
    site.serve("/a.js", "//" + "x" * 30_000)
    url = site.serve("/", f"<script src=a.js></script><!--{'x' * 30_000}-->")
    assert auto(url, budget=Budget(max_download_bytes=50_000)).error.code == "BUDGET_EXHAUSTED"


@pytest.mark.browser
def test_a_browser_judges_a_certificate_that_the_fetch_refused(auto, self_signed):
    error = auto(self_signed.url().replace("http:", "https:")).error
    assert (error.code, self_signed.visits) == ("NAVIGATION_FAILED", [])
    assert "CERT" in error.message


@pytest.mark.parametrize("render", ["never", "auto"])
def test_a_fake_backend_keeps_every_page_off_the_network(browse, fake, render):
    result = browse("https://example.com/", render=render)
    assert (result.data["title"], result.rendered) == ("Fake page", False)


@pytest.mark.parametrize(("render", "title"), [("never", "Real"), ("auto", "Fake page")])
def test_a_browser_that_cannot_take_a_response_opens_the_page(
    browse, use_context, site, render, title
):
    class Remote(FakeBackend):
        capabilities = Capabilities(enforces_egress=True)

    use_context(backend=Remote())
    assert browse(site.serve("/", "<title>Real</title>"), render=render).data["title"] == title
