"""What a real browser shows is in the markdown, and what it hides is not."""

import pytest

from django_browser_ops.reading.inspection import inspect_page

pytestmark = pytest.mark.browser

PIXEL = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
BELOW = '<div style="height: 3000px"></div>'


def styled(style):
    return f'<div style="{style}"><a href="/x" style="color: inherit">Words</a></div>'


HIDDEN = {
    "display": styled("display: none"),
    "visibility": styled("visibility: hidden"),
    "opacity": styled("opacity: 0"),
    "opacity below the fold": BELOW + styled("opacity: 0"),
    "tooltip": styled("opacity: 0; position: absolute; transition: opacity 1s"),
    "font size": styled("font-size: 0"),
    "clip": styled("position: absolute; clip: rect(0, 0, 0, 0)"),
    "clip path": styled("clip-path: inset(50%)"),
    "no height": styled("height: 0; overflow: hidden"),
    "one pixel": styled("width: 1px; height: 1px; overflow: hidden"),
    "scale": styled("transform: scale(0)"),
    "out of reach": styled("position: absolute; left: -9999px"),
    "indented out of reach": styled("text-indent: -9999px"),
    "transparent": styled("color: transparent"),
    "white on white": styled("color: #fff"),
    "red on red": styled("color: red; background: red"),
    "content visibility": styled("content-visibility: hidden"),
    "dialog": "<dialog>Words</dialog>",
    "fallbacks": "<noscript>Words</noscript><canvas>Words</canvas><template>Words</template>",
    "unslotted": '<p><template shadowrootmode="open"></template>Words<b>Words</b></p>',
    "password": '<input type="password" value="Words">',
    "forged facts": '<p hidden _layout="1" _hidden="">Words</p>',
    "cookie banner": """<div style="position: fixed; bottom: 0">Words on cookies.
        <a href="/x">Policy</a> <button>Accept all</button></div>""",
}
SHOWN = {
    "below the fold": BELOW + "Words",
    "scrolled away": f'<div style="height: 50px; overflow: auto">{BELOW}Words</div>',
    "skipped by the browser": BELOW + styled("content-visibility: auto; overflow: hidden"),
    "skipped twice": BELOW
    + f"""<div style="content-visibility: auto; overflow: hidden">
        {styled("content-visibility: auto; overflow: hidden")}</div>""",
    "visible in hidden": '<p style="visibility: hidden"><i style="visibility: visible">Words</i>',
    "sized in unsized": '<p style="font-size: 0"><i style="font-size: 12px">Words</i>',
    "fading in": "<style>@keyframes in { to { opacity: 1 } }</style>"
    + styled("opacity: 0; animation: in 1s 60s forwards"),
    "revealed by scrolling": BELOW + styled("opacity: 0; transform: translateY(20px)"),
    "eased in by scrolling": BELOW + styled("opacity: 0; transition: opacity 1s"),
    "gradient text": styled(
        "color: transparent; background: linear-gradient(red, blue); background-clip: text"
    ),
    "white on a picture": f"""<img src="{PIXEL}" width="2000" height="300">
        <p style="position: absolute; top: 90px; color: #fff">Words</p>""",
    "white on black": '<div style="background: #000"><p style="color: #fff">Words</p></div>',
    "escapes its clip": '<p style="height: 0; overflow: hidden">x<i style="position: fixed">Words',
    "no box": styled("display: contents"),
    "closed details": "<details><summary>More</summary>Words</details>",
    "open details": "<details open><summary>More</summary>Words</details>",
    "behind a modal": '<main aria-hidden="true" inert>Words</main>',
    "svg": '<svg><style>p {}</style><g><text y="20">Words</text></g></svg>',
    "odd names": '<o:p a:b="1" @click="x" xmlns="y">Words</o:p>',
    "clobbered form": """<form><input name="children"><input name="firstChild">
        <input name="localName"><input name="getAttribute">Words</form><img name="title">""",
    "overwritten built-ins": "Words<script>Array.prototype.join = getComputedStyle = 0</script>",
    "about cookies": """<article><h1>Cookies</h1>Words: we use cookies.
        <button>Accept</button></article>""",
    "pinned shell": """<div style="position: fixed; inset: 0"><p>Words</p>
        <div role="dialog">Cookies? <button>Accept</button></div></div>""",
    "very deep": """<script>let parent = document.body;
        for (let i = 0; i < 1500; i++) parent = parent.appendChild(document.createElement("div"));
        parent.append("Words")</script>""",
}
EXACT = {
    "slots": (
        """<div><template shadowrootmode="open"><slot name="a"></slot>, then <slot></slot>
        <slot name="b">fallback</slot></template>second<span slot="a">first</span></div>""",
        "first, then second fallback",
    ),
    "forwarded slots": (
        """<div><template shadowrootmode="open"><p><template shadowrootmode="open">(<slot></slot>)
        </template><slot></slot></p></template><span>inner</span></div>""",
        "(inner)",
    ),
    "flex gap": ('<p style="display: flex; gap: 9px"><span>A</span><span>B</span>', "A B"),
    "flex price": (
        '<p style="display: flex"><span>$</span><span>7</span><span>.50</span>',
        "$7.50",
    ),
    "margin": ('<span style="margin-right: 9px">Red</span><span>Blue</span>', "Red Blue"),
    "one word": ("<span>Un</span><span>broken</span>", "Unbroken"),
    "block spans": ('<span style="display: block">A</span><span>B</span>', "A\n\nB"),
    "struck": ('<p style="text-decoration: line-through"><span>$9</span></p>', "~~$9~~"),
    "kept lines": ('<p style="white-space: pre-line">a\nb</p>', "a\nb"),
    "styled code": (
        '<div style="white-space: pre; font-family: monospace">if a:\n  b</div>',
        "```\nif a:\n  b\n```",
    ),
    "lines of code in tokens": (
        """<style>i { user-select: none }</style>
        <div style="white-space: pre; font-family: monospace"><div><i>1</i><span>if a:</span></div
        ><div><i>2</i></div><div><i>3</i><span>  b</span></div></div>""",
        "```\nif a:\n\n  b\n```",
    ),
    "lazy image": (
        f"""<img src="{PIXEL}" alt="A" width="50" height="50"><noscript>
        <img alt="A" src='https://shop.test/a?b&amp;c'></noscript>""",
        "![A](https://shop.test/a?b&c)",
    ),
    "unseen cell": (
        '<table><tr><th>A<th>B<tr><td style="visibility: hidden">x<td>2</table>',
        "| A | B |\n| --- | --- |\n|  | 2 |",
    ),
    "broken characters": (r'<script>document.body.append("a\0b\ud800c\x01")</script>', "ab\ufffdc"),
}


@pytest.fixture
def inspect(site, snapshot_of):
    return lambda body: inspect_page(snapshot_of(site.serve("/", f"<!doctype html><body>{body}")))


@pytest.mark.parametrize("kind", HIDDEN)
def test_hidden_text_stays_out(inspect, kind):
    page = inspect(f"<p>Seen</p>{HIDDEN[kind]}")
    assert page["markdown"] == "Seen"
    assert not [link for link in page["links"] if link["text"]]


@pytest.mark.parametrize("kind", SHOWN)
def test_text_that_a_person_can_reach_stays_in(inspect, kind):
    assert "Words" in inspect(SHOWN[kind])["markdown"]


@pytest.mark.parametrize("kind", EXACT)
def test_text_reads_as_it_is_laid_out(inspect, kind):
    body, markdown = EXACT[kind]
    assert inspect(body)["markdown"] == markdown


@pytest.mark.usefixtures("patient_with_extras")
def test_a_frame_is_read_in_place_with_its_own_base(site, inspect):
    site.serve("/inner/", '<meta name="author" content="Advert"><a href="next">Next</a>')
    page = inspect('Before<iframe src="/inner/"></iframe><iframe hidden src="/inner/"></iframe>End')
    assert page["markdown"] == f"Before\n\n[Next]({site.url('/inner/next')})\n\nEnd"
    assert page["metadata"] == {}


@pytest.mark.parametrize("content_type", ["text/plain", "application/json"])
def test_text_and_json_are_read_as_they_are(site, snapshot_of, content_type):
    text = '{\n  "a_b": "<b>*</b>"\n}'
    snapshot = snapshot_of(site.serve("/", text, content_type=content_type))
    assert inspect_page(snapshot)["markdown"] == text
