"""Challenges and empty pages are reported on any backend, and a failed read keeps its picture."""

import pytest

from django_browser_ops.backends import FakeBackend, FakePage
from django_browser_ops.errors import ProviderError
from django_browser_ops.models import Artifact
from tests.support.operations import stored
from tests.support.proposals import previewed

URL = "https://example.com/"
CHALLENGE = "<h1>Verify you are human</h1>"
FILES = {"screenshot": b"\x89PNG\r\n\x1a\n"}
SCHEMA = {
    "type": "object",
    "properties": {"size": {"type": "string", "x-selector": "#size"}},
    "required": ["size"],
}


@pytest.fixture
def read(browse, use_context):
    def read(html, *, status=200, before=None, **arguments):
        page = FakePage(html, status=status, files=FILES)
        use_context(backend=FakeBackend({URL: page}, before=before))
        result = browse(URL, **arguments)
        return result.error and result.error.code, [each.code for each in result.warnings]

    return read


@pytest.mark.parametrize("arguments", [{}, {"schema": SCHEMA}])
def test_a_challenge_is_never_content(read, arguments):
    assert read(CHALLENGE, **arguments) == ("BLOCKED", [])
    assert read(CHALLENGE, status=403, **arguments) == ("HTTP_ERROR", ["BOT_CHALLENGE"])


@pytest.mark.usefixtures("transactional_db")
def test_a_preview_of_a_challenge_is_blocked(use_context):
    use_context(backend=FakeBackend({URL: CHALLENGE}))
    assert stored(previewed(url=URL).preview).result.error.code == "BLOCKED"


def test_an_error_page_that_cannot_be_read_is_still_an_http_error(read):
    assert read("", status=500, before={"read": ProviderError()}) == ("HTTP_ERROR", [])


def test_an_empty_page_warns(read):
    assert read("<div id=root></div>") == (None, ["EMPTY_PAGE"])
    assert read("<div id=root></div>", schema=SCHEMA) == ("SCHEMA_MISMATCH", ["EMPTY_PAGE"])


@pytest.mark.parametrize(
    ("html", "arguments", "code"),
    [
        (CHALLENGE, {}, "BLOCKED"),
        ("Gone", {"status": 404}, "HTTP_ERROR"),
        ("Hello", {"schema": SCHEMA}, "SCHEMA_MISMATCH"),
    ],
)
def test_a_failed_read_keeps_its_screenshot(read, html, arguments, code):
    assert read(html, capture=["screenshot"], **arguments) == (code, [])
    assert [artifact.kind for artifact in Artifact.objects.all()] == ["screenshot"]


def test_a_failed_screenshot_does_not_replace_the_error(read):
    before = {"capture": ProviderError()}
    assert read(CHALLENGE, capture=["screenshot"], before=before) == ("BLOCKED", [])
