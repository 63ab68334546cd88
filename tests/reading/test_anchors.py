"""A chunk's URL leads to its heading, however the page's generator marks the place."""

import pytest

from django_browser_ops import Secret
from django_browser_ops.backends import FakeBackend

URL = "https://example.com/"


@pytest.fixture
def anchors(browse, use_context):
    def anchors(html, **arguments):
        secrets = {"key": Secret("hunter2swordfish", [URL])}
        use_context(backend=FakeBackend({URL: f"<p>Intro</p>{html}"}), secrets=secrets)
        return [chunk.url.partition("#")[2] for chunk in browse(URL, **arguments).chunks()[1:]]

    return anchors


@pytest.mark.parametrize(
    "html",
    [
        pytest.param("<h2 id=a>A<a href=#a>¶</a></h2>", id="MkDocs"),
        pytest.param("<section id=a><span id=id1></span><h2><a href=#id3>A</a></h2>", id="Sphinx"),
        pytest.param("<div id=s-a><span id=a></span><h2>A<a href=#a>¶</a></h2>", id="Django"),
        pytest.param("<div><div><h2><a name=a></a>A</h2></div></div>", id="DocBook"),
        pytest.param("<div id=a><div><div><div><h2>A</h2></div></div></div>", id="DocBook ids"),
        pytest.param("<div class=sect1><h2 id=a><a href=#a></a>A</h2>", id="AsciiDoc"),
        pytest.param("<div><h2>A</h2><a id=user-content-a href=#a></a></div>", id="GitHub"),
        pytest.param("<p><a name=a></a></p><h2>A</h2>", id="before"),
        pytest.param("<section id=a><h2 hidden></h2><h2>A</h2></section>", id="after an empty one"),
        pytest.param("<ul><li><h2 id=a>A</h2></ul>", id="in a list"),
    ],
)
def test_the_anchor_is_found(anchors, html):
    assert anchors(html) == ["a"]


def test_repeated_texts_get_their_own(anchors):
    html = "<h2 id=a>Use</h2><h2 id=x></h2><table><tr><td><h3 id=y>Use</h3><td>b</table>"
    assert anchors(f"{html}<h2 id=b>Use</h2>") == ["a", "b"]


def test_an_anchor_that_leads_elsewhere_or_cannot_be_stored_is_not_used(anchors):
    names = ["a", "a", "x" * 201, "k-hunter2swordfish"]
    assert anchors("".join(f"<h2 id={name}>A</h2>" for name in names)) == ["a", "", "", ""]


def test_an_anchor_outside_the_parts_that_are_read_still_counts(anchors):
    assert anchors("<a name=a></a><h2>A</h2>", without="a") == ["a"]


def test_a_truncated_result_keeps_the_anchors_of_what_is_left(anchors):
    found = anchors("".join(f"<h2 id=h{n}>Heading</h2>" for n in range(99)), max_bytes=300)
    assert 5 < len(found) < 99
    assert found == [f"h{n}" for n in range(len(found))]
