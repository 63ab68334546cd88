"""The mark by which a heading links to itself is never text."""

import pytest

from django_browser_ops.reading.inspection import inspect_page
from django_browser_ops.reading.snapshot import Snapshot

URL = "https://docs.test/guide/"


def read(html):
    return inspect_page(Snapshot.from_html(html, url=URL))


@pytest.mark.parametrize(
    "html",
    [
        '<h2>Use<a class="headerlink" href="#use" title="Link to this heading">¶</a></h2>',
        '<h2>Use<a class="headerlink" href="#use">\uf0c1</a></h2>',
        '<h2>Use<a class="headerlink" href="#use">Permanent link</a></h2>',
        '<h2>Use<a class="hash-link" href="#use" aria-label="Direct link">\u200b</a></h2>',
        '<h2><a href="/guide/#use"><span>#</span></a> Use</h2>',
        '<div><h2>Use</h2><a href="#/guide?id=use">🔗</a></div>',
    ],
)
def test_a_mark_is_left_out(html):
    page = read(html)
    assert (page["markdown"].strip(), page["links"]) == ("## Use", [])


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('<h2><a class="headerlink" href="#use">Use</a></h2>', "[Use]"),
        ('<p>See <a href="#p5">§ 5</a></p>', "[§ 5]"),
        ('<p>A note<a href="#note">†</a></p>', "[†]"),
        ('<p>Sort by <a href="?sort=number#top">#</a></p>', "[#]"),
    ],
)
def test_other_links_stay(html, text):
    assert text in read(html)["markdown"]
