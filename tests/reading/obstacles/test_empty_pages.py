import pytest

from django_browser_ops.reading.obstacles import is_empty
from django_browser_ops.reading.snapshot import Snapshot


def judged(html):
    return is_empty(Snapshot.from_html(html, url="https://shop.example/"))


@pytest.mark.parametrize(
    "html",
    [
        "",
        "<title>App</title><div id=root></div><noscript>Enable JavaScript</noscript>",
        "<p hidden>Hello</p>",
        "<header><img src=/logo.png><nav>Home</nav></header><main></main><footer>Acme</footer>",
        "<p>Loading…</p>",
        "<h1>Loading your orders...</h1><p>Please wait</p>",
        "<p>Wird geladen …</p>",
        "<img src=/spinner.gif>",
        "<div class=loader><svg></svg></div>",
        "<p>You need to enable JavaScript to run this app.</p>",
    ],
)
def test_a_page_with_only_a_stand_in_is_empty(html):
    assert judged(html)


@pytest.mark.parametrize(
    "html",
    [
        "OK",
        "0",
        "<nav><a href=/a>Chapter 1</a></nav>",
        "<main><nav><a href=/a>Chapter 1</a></nav></main>",
        "<header><h1>Coming soon</h1></header><main></main>",
        "<p>To be continued...</p>",
        "<h1>Loading docks</h1>",
        "<div class=loading>Kettles</div>",
        "<img src=/comic.png>",
        "<svg></svg>",
        "<canvas></canvas>",
        "<input name=q>",
        "<iframe src=/inner></iframe>",
    ],
)
def test_a_short_page_or_a_picture_is_not_empty(html):
    assert not judged(html)
