import pytest

from django_browser_ops.reading.needs_browser import needs_browser
from django_browser_ops.reading.snapshot import Snapshot

PROSE = f"<p>{'The kettle boils a litre of water in two minutes. ' * 12}</p>"
SCRIPT = "<script src=/app.js></script>"
MENU = f"<nav>{'<a href=/a>All about our many kettles</a>' * 40}</nav>"


def verdict(html):
    return needs_browser(Snapshot.from_html(html, url="https://shop.test/"))


@pytest.mark.parametrize(
    "html",
    [
        f"<div></div>{SCRIPT}",
        "<body onload=draw()>",
        f"{MENU}<div></div><footer>{PROSE}</footer>{SCRIPT}",
        f"{PROSE}<div id=root></div>{SCRIPT}",
        f"{PROSE}<main> <div></div> </main>{SCRIPT}",
        f"{PROSE}<table><thead><tr><th>Price</thead><tbody></tbody></table>{SCRIPT}",
        f"{PROSE}<div>Loading…</div>{SCRIPT}",
        f"{PROSE}<b>{{{{ price }}}}</b>{SCRIPT}",
        f"{PROSE}<section aria-busy=true></section>{SCRIPT}",
        f"{PROSE}<iframe src=/prices></iframe>",
        "<iframe src=https://apps.test/prices></iframe>",
        "<frameset><frame src=/a></frameset>",
    ],
)
def test_a_page_with_more_to_come_needs_one(html):
    assert verdict(html)


@pytest.mark.parametrize(
    "html",
    [
        "<p>Short, but nothing can add to it.",
        "<p>Short<script type=application/ld+json>{}</script>",
        f"{MENU}{PROSE}{SCRIPT}",
        f"{PROSE}<h2>Loading</h2><pre>{{{{ price }}}}</pre>{SCRIPT}",
        f"{PROSE}<div hidden>Loading…</div><div id=fb-root></div>{SCRIPT}",
        f"{PROSE}<iframe src=https://videos.test/1></iframe>{SCRIPT}",
        f"{PROSE}<iframe src=/pixel style='display: none'></iframe>",
    ],
)
def test_a_whole_page_does_not(html):
    assert not verdict(html)
