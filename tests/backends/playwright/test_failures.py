"""Whatever goes wrong in the browser ends as a typed result."""

import socket

import pytest

from django_browser_ops import Budget
from django_browser_ops.backends.playwright.executable import find_executable
from django_browser_ops.errors import ProviderError


def assert_error(result, code, words, *, retryable):
    assert result.status == "error", result
    assert (result.error.code, result.error.retryable) == (code, retryable), result.error
    assert words in result.error.message


@pytest.fixture
def warm(browse, site):
    """Launch the browser first, so that a short budget is spent on the page."""
    assert browse(site.serve("/warm", "<p>Warm</p>")).status == "ok"


@pytest.mark.browser
def test_an_unknown_name(browse):
    result = browse("http://nowhere.test/")
    assert_error(result, "NAVIGATION_FAILED", "DNS has no address for nowhere.test", retryable=True)


@pytest.mark.browser
def test_a_refused_connection(browse):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        result = browse(f"http://127.0.0.1:{unheard.getsockname()[1]}/")
    assert_error(result, "NAVIGATION_FAILED", "Connection refused", retryable=True)


@pytest.mark.browser
def test_a_script_redirect_to_an_unknown_name(browse, site):
    result = browse(site.serve("/", "<script>location = 'http://nowhere.test/'</script>"))
    assert_error(result, "NAVIGATION_FAILED", "DNS has no address", retryable=True)


@pytest.mark.browser
def test_a_self_signed_certificate(browse, self_signed):
    result = browse(self_signed.url().replace("http:", "https:"))
    assert_error(result, "NAVIGATION_FAILED", "CERT_AUTHORITY_INVALID", retryable=False)
    assert self_signed.visits == []


@pytest.mark.browser
def test_a_server_that_hangs_up(browse, site):
    result = browse(site.serve("/", lambda handler: None))
    assert_error(result, "NAVIGATION_FAILED", "EMPTY_RESPONSE", retryable=True)
    assert site.hits("/") == 1


@pytest.mark.browser
@pytest.mark.parametrize("body", ["", "<h1>Sorry</h1>"])
@pytest.mark.parametrize("status", [401, 404, 407, 500])
def test_an_http_error(browse, site, status, body):
    challenge = {"WWW-Authenticate": 'Basic realm="staff"'}
    url = site.serve("/", body, status=status, headers=challenge)
    result = browse(url, budget=Budget(max_seconds=20))
    assert_error(result, "HTTP_ERROR", str(status), retryable=status == 500)
    assert (result.http_status, result.final_url) == (status, url)


@pytest.mark.browser
def test_a_redirect_loop(browse, site):
    result = browse(site.serve("/", status=302, headers={"Location": "/"}))
    assert_error(result, "NAVIGATION_FAILED", "TOO_MANY_REDIRECTS", retryable=False)


@pytest.mark.browser
@pytest.mark.usefixtures("warm")
@pytest.mark.parametrize("reply", [{"body": "<script>for (;;);</script>"}, {"delay": 3600}])
def test_a_page_that_never_ends_costs_only_its_own_deadline(browse, site, reply):
    result = browse(site.serve("/", **reply), budget=Budget(max_seconds=1.5))
    assert_error(result, "BUDGET_EXHAUSTED", "max_seconds=1.5", retryable=True)
    assert browse(site.url("/warm")).status == "ok"


@pytest.mark.browser
@pytest.mark.usefixtures("warm")
def test_an_element_that_never_comes(browse, site):
    result = browse(site.url("/warm"), wait_for="#never", budget=Budget(max_seconds=8))
    assert_error(result, "BUDGET_EXHAUSTED", "wait_for='#never'", retryable=True)


@pytest.mark.browser
@pytest.mark.parametrize("page", ["x" * 500_000, "<script src=/large></script>"], ids=len)
def test_too_large_a_download(browse, site, page):
    site.serve("/large", " " * 500_000)
    result = browse(site.serve("/", page), budget=Budget(max_download_bytes=100_000))
    assert_error(result, "BUDGET_EXHAUSTED", "max_download_bytes=100000", retryable=False)


@pytest.mark.browser
@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("timezone", "Mars/Olympus"),
        ("locale", "not a locale"),
        ("locale", "en\r\nX-Injected: 1"),
        ("locale", "de_DE.UTF-8"),
        ("user_agent", "bot\r\nX-Injected: 1"),
        ("storage_state", {"cookies": [{"name": "id"}]}),
        ("storage_state", {"cookies": [{"name": "id", "value": "1"}]}),
    ],
)
def test_a_bad_context_names_its_field(browse, use_context, site, field, value):
    use_context(**{field: value})
    assert_error(browse(site.serve("/", "<p>Hi</p>")), "INVALID_INPUT", field, retryable=False)
    assert site.connections == 0


@pytest.mark.browser
def test_a_good_context_reaches_the_page(browse, use_context, site):
    use_context(locale="de-DE", timezone="Asia/Tokyo", user_agent="Shopper/1")
    script = """document.title = [navigator.language, navigator.userAgent,
        Intl.DateTimeFormat().resolvedOptions().timeZone]"""
    result = browse(site.serve("/", f"<p>Hi</p><script>{script}</script>"))
    assert result.data["title"] == "de-DE,Shopper/1,Asia/Tokyo"


@pytest.mark.browser
def test_a_missing_browser_gives_the_command_that_installs_one(browse, configure, site, tmp_path):
    configure(BROWSER_EXECUTABLE=str(tmp_path / "chromium"))
    assert_error(browse(site.url()), "PROVIDER_ERROR", "playwright install", retryable=False)


def test_so_does_a_machine_with_no_browser_at_all(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: None)
    with pytest.raises(ProviderError, match=r"No browser was found.*playwright install"):
        find_executable(None, playwrights_own="chrome")
