"""A page that shows nothing is read from its <noscript> version, if it has one."""

import pytest

from django_browser_ops import Secret
from django_browser_ops.backends import FakeBackend

URL = "https://forum.test/t/1"
POST = "My sourdough starter stopped rising after I moved it to the cellar last week. " * 8
THREAD = (
    f"<h1>Flat starter</h1><p>{POST}</p><pre>flour = 50\nwater = 50</pre>"
    "<p><a href=/t/2>Next topic</a> hunter2-<b>secret</b></p><p hidden>A trap</p>"
)
APP = "<title>Flat starter</title><div id=app></div><noscript>{}</noscript>"


@pytest.fixture
def read(browse, use_context):
    def read(html, **arguments):
        secrets = {"password": Secret("hunter2-secret", [URL])}
        use_context(backend=FakeBackend({URL: html}), secrets=secrets)
        return browse(URL, **arguments)

    return read


@pytest.mark.parametrize("content", ["page", "main"])
def test_it_is_read_and_the_result_says_so(read, content):
    result = read(APP.format(THREAD), content=content)
    assert POST.strip() in result.data["markdown"]
    assert {each.code for each in result.warnings} == {"EMPTY_PAGE"}
    assert "without JavaScript" in result.warnings[-1].message


def test_it_is_read_like_any_page(read):
    data = read(APP.format(THREAD)).data
    assert data["links"] == [{"text": "Next topic", "url": "https://forum.test/t/2"}]
    assert data["markdown"].endswith("[redacted]")
    assert data["actions"] == []


def test_it_stays_hidden_on_a_page_with_content(read):
    result = read(f"<p>Closed today.</p><noscript>{THREAD}</noscript>")
    assert (result.data["markdown"], result.warnings) == ("Closed today.", [])


def test_a_request_to_turn_on_javascript_is_no_content(read):
    notice = f"<p style='{'color: red; ' * 60}'>You need to enable JavaScript to run this app.</p>"
    assert read(APP.format(notice)).data["markdown"] == ""


@pytest.mark.browser
def test_a_browser_gives_the_same_text(site, browse):
    markdown = browse(site.serve("/", APP.format(THREAD))).data["markdown"]
    assert markdown.startswith(
        f"# Flat starter\n\n{POST.strip()}\n\n```\nflour = 50\nwater = 50\n```"
    )
    assert "trap" not in markdown
