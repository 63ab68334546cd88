import json

import pytest

from django_browser_ops.reading.metadata import page_metadata
from django_browser_ops.reading.snapshot import Snapshot


def metadata(html):
    return page_metadata(Snapshot.from_html(html, url="https://news.test/"))


def script(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def test_json_ld_fills_what_meta_tags_lack():
    graph = [
        {"@type": "Person", "@id": "#a", "name": "Ann O&#39;Lee"},
        {"@type": "ImageObject", "@id": "#i", "url": "/i.png"},
        {
            "@type": ["NewsArticle"],
            "description": "Second",
            "author": [{"@id": "#a"}, "Bo Ray"],
            "image": {"@id": "#i"},
            "publisher": {"name": "Coast News"},
            "datePublished": "2024-05-01T09:00:00Z",
        },
    ]
    tags = """<meta name="description" content="First">
        <meta property="article:author" content="https://social.test/ann">
        <meta property="article:modified_time" content="2025-01-01">"""
    assert metadata(tags + script({"@graph": graph})) == {
        "description": "First",
        "image": "https://news.test/i.png",
        "site_name": "Coast News",
        "author": "Ann O'Lee, Bo Ray",
        "date": "2024-05-01T09:00:00Z",
    }


@pytest.mark.parametrize("value", [None, 7, [], [[{}]], {"name": {}}, {"@id": []}, ""])
def test_json_ld_of_the_wrong_shape_is_ignored(value):
    item = dict.fromkeys(["author", "image", "publisher", "datePublished", "@id"], value)
    assert metadata(script({"@type": "Article"} | item)) == {}


def test_microdata_of_a_product_is_read_and_that_of_its_review_is_not():
    assert metadata(
        """<div itemscope itemtype="https://schema.org/Product"><img itemprop="image" src="o.png">
        <div itemprop="review" itemscope><b itemprop="author">Cy</b>
        <meta itemprop="datePublished" content="2020-01-01"></div></div>"""
    ) == {"image": "https://news.test/o.png"}


@pytest.mark.parametrize(
    "html",
    [
        """<div itemscope itemtype="http://schema.org/BlogPosting">
        <p itemprop="author" itemscope><b itemprop="name">Ann Lee</b>, editor</p>
        <span itemprop="datePublished">1 May 2024</span></div>""",
        """<article><h1>Ferries</h1><a rel="author" href="/ann">By Ann Lee</a>
        <time class="updated" datetime="2025-01-01"></time><time datetime="2024-05-01"></time>""",
        """<html itemscope itemtype="http://schema.org/NewsArticle"><body>
        <b itemprop="author">Ann Lee</b><meta itemprop="datePublished" content="2024-05-01">""",
        script({"@type": "article", "author": "<b>Ann Lee</b>", "datePublished": "2024-05-01"}),
    ],
    ids=["microdata", "byline", "item on the root", "untidy JSON-LD"],
)
def test_the_author_and_date_are_read_from_the_page(html):
    assert metadata(html) == {"author": "Ann Lee", "date": "2024-05-01"}


@pytest.mark.parametrize(
    "html",
    [
        '<h1>A</h1><div class="comment"><a rel="author">Cy</a><time>2020-01-01</time></div>',
        "<h1>A</h1><p>The old harbour wall was pulled down by the town on <time>2020-01-01</time>",
        '<h1>A</h1><a rel="author" hidden>Cy</a><meta name="author" content="www.cy.test">',
        "<h1>News</h1>" + "<article><time>2020-01-01</time></article>" * 2,
        script([{"@type": "Article", "author": "Cy"}] * 3),
    ],
    ids=["comment", "sentence", "no name", "teasers", "listed items"],
)
def test_what_is_not_about_the_page_is_left_out(html):
    assert metadata(html) == {}


@pytest.mark.parametrize(
    ("stated", "date"),
    [
        ("2024-05-01 09:30:00+0200", "2024-05-01T09:30:00+02:00"),
        ("Wed, 01 May 2024 09:30:00 GMT", "2024-05-01T09:30:00+00:00"),
        ("May 1, 2024", "2024-05-01"),
        ("20240501", "2024-05-01"),
        ("2024", "2024"),
        ("01/05/2024", None),
        ("2024-13-45", None),
        ("0001-01-01T00:00:00Z", None),
        ("yesterday", None),
    ],
)
def test_a_date_is_iso_8601_or_absent(stated, date):
    assert metadata(f'<meta name="date" content="{stated}">').get("date") == date
