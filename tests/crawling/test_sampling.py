"""Within a crawl, ``render="auto"`` learns from samples which pages need a browser."""

import pytest

from django_browser_ops.backends import PlaywrightBackend
from django_browser_ops.errors import ProviderError
from tests.crawling.pages import asked

pytestmark = pytest.mark.browser

PROSE = f"<p>{'These are the words of an ordinary page. ' * 80}</p>"


def pages(site, folder, extra, count=6):
    return [site.serve(f"/{folder}/{n}", PROSE + extra) for n in range(count)]


def test_pages_that_read_alike_soon_need_no_browser(crawled, site):
    job = crawled(urls=pages(site, "docs", "<style>p { color: red }</style>"))
    rendered = [result.rendered for result in job.results()]
    assert rendered[:2] == [True, True]
    assert sum(rendered) <= 3
    assert [path for path in asked(site) if "docs" in path] == [f"/docs/{n}" for n in range(6)]


@pytest.mark.parametrize(
    "extra",
    [
        "<style>.old { display: none }</style><p class=old>Sold out</p>",
        "<script>document.body.append('Added by a script')</script>",
    ],
)
def test_a_difference_sends_every_page_of_that_shape_to_the_browser(crawled, site, extra):
    job = crawled(urls=pages(site, "shop", extra) + pages(site, "plain", "", count=2))
    results = list(job.results())
    assert [result.rendered for result in results] == [True] * 6 + [False] * 2
    assert not any("Sold out" in result.data["markdown"] for result in results)


def test_a_struck_out_price_is_noticed(crawled, site):
    prices = "<h1>Mug</h1><p><span class=a>$20.00</span> <span class=b>$15.00</span></p>"
    style = "<style>.a { text-decoration: line-through }</style>"
    schema = {"type": "object", "properties": {"price": {"type": "number"}}}
    job = crawled(urls=pages(site, "shop", style + prices, count=4), schema=schema)
    assert [result.data for result in job.results()] == [{"price": 15}] * 4


def test_a_worker_with_no_browser_keeps_the_plain_reading(crawled, site, monkeypatch):
    def fail(*args, **kwargs):
        raise ProviderError("No browser was found.")

    monkeypatch.setattr(PlaywrightBackend, "start", fail)
    job = crawled(urls=pages(site, "docs", "<style>p { color: red }</style>", count=2))
    assert [(result.status, result.rendered) for result in job.results()] == [("ok", False)] * 2
