"""A listing's next page is found, and nothing else is taken for it."""

import pytest

from django_browser_ops.reading.next_page import next_page
from django_browser_ops.reading.snapshot import Snapshot

SITE = "https://shop.test"


def found(html, at="/list?page=2"):
    url = next_page(Snapshot.from_html(html, url=SITE + at))
    return url and url.removeprefix(SITE)


@pytest.mark.parametrize(
    "label",
    [
        *("Next", "Next page »", "Older posts", "Weiter", "Nächste Seite", "Page suivante"),
        *("Siguiente", "Próxima", "Successiva", "Volgende", "Następna", "Далее", "التالي"),
        *("下一页", "次へ", "次の20件", "다음", "Load more", "&rsaquo;", "»", "→"),
        '<img alt="Next" src="a.png">',
        '<i class="icon-chevron-right"></i>',
    ],
)
def test_by_its_label(label):
    html = f'<a href="?page=1">Previous</a> <a href="?page=3">{label}</a>'
    assert found(html) == "/list?page=3"


@pytest.mark.parametrize(
    ("html", "at", "wanted"),
    [
        ('<link rel="next" href="/b"><a href="/c">Next</a>', "/a", "/b"),
        ('<a rel="nofollow next" href="/b">Chapter 2</a>', "/a", "/b"),
        ('<a href="?after=x7">Next</a>', "/list", "/list?after=x7"),
        ('<a href="?start=40" aria-label="Next page"></a>', "/l?start=20", "/l?start=40"),
        ('<a href="/blog/page/2/">2</a> <a href="/blog/page/3/">3</a>', "/blog/", "/blog/page/2/"),
        (
            '<p><a href="/x">1</a> <b>2</b> <a href="/z">3</a></p>'.replace("<p", "<p class=pager"),
            "/y",
            "/z",
        ),
        # Django's admin
        (
            '<p class=paginator><span class=this-page>1</span> <a href="?p=2">2</a> 150 users',
            "/u/",
            "/u/?p=2",
        ),
        ('<a href="?page=3">&rsaquo;</a> <a href="?page=9">»</a>', "/l?page=2", "/l?page=3"),
    ],
)
def test_by_rel_cursor_or_number(html, at, wanted):
    assert found(html, at) == wanted


@pytest.mark.parametrize(
    "html",
    [
        '<ul class=pagination><li><a href="?page=1">1</a><li class=active><a href="#">2</a></ul>',
        '<ul><li class=disabled><a href="?page=3">Next</a></ul>',
        '<a href="?page=2">Next</a>',
        '<a href="#">Next</a> <a href="javascript:next()">Next</a>',
        '<a href="/delivery">Next day delivery</a>',
        '<a href="/item/7">More</a>',
        '<a href="https://elsewhere.test/list?page=3">Next</a>',
        '<div class=carousel><a href="/slide/2">Next</a></div>',
        '<p>Size: <b>38</b> <a href="/shoe-39">39</a> <a href="/shoe-40">40</a></p>',
        '<a href="?page=9">Last »</a>',
    ],
)
def test_the_last_page_has_none(html):
    assert found(html) is None
