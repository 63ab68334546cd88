import pytest

from tests.reading.markdown.test_markdown import URL, markdown

PIXEL = 'src="data:image/gif;base64,R0lGOD"'


@pytest.mark.parametrize(
    "html",
    [
        f'<img alt="A" {PIXEL} data-src="w_9,h_9">',
        '<img alt="A" src="w_9,h_9" data-src="a_{width}x.jpg">',
        '<img alt="A" src="tiny.jpg" data-lazy-src="w_9,h_9">',
        f'<img alt="A" {PIXEL} data-srcset="small 600w,w_9,h_9 1200w, middle 900w">',
        '<img alt="A" src="/img/placeholder.png" srcset="small, w_9,h_9 2x">',
        '<img alt="A" src="w_9,h_9" srcset="large 2x">',
        f'<picture><source data-srcset="w_9,h_9"><img alt="A" {PIXEL}></picture>',
        f'<img alt="A" {PIXEL}><noscript><img alt="A" src="w_9,h_9"></noscript>',
        f'<p><noscript><img alt="A" src="w_9,h_9"></noscript><span><img alt="A" {PIXEL}></span>',
    ],
)
def test_an_image_has_its_own_url_and_not_its_placeholders(html):
    assert markdown(html) == f"![A]({URL}w_9,h_9)"
