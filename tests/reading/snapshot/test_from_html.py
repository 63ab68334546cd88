import pytest
from lxml import etree

from django_browser_ops.reading.inspection import inspect_page
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.from_html import decode_html

URL = "https://shop.test/a/b"


def styled(style, inside="b"):
    return f'a <div style="{style}">{inside}</div> c'


def within_line(style):
    return f'one<span style="{style}">two</span>three'


SHADOW = """<my-card><template shadowrootmode="open">a <slot name="x">no</slot> <slot></slot>
    <slot name="y">d</slot></template><i>c</i><b slot="x">b</b><u slot="z">no</u></my-card>"""

# Each piece of markup, and its markdown with its white space collapsed.
READINGS = [
    ("<table><caption>b</caption>a</table>", "a b"),
    ("<b>a<p>b</b> c</p>", "**a** **b** c"),
    ("<o:p _hidden=none :x=1 @y>a &lt;b&gt; ]]>&#1;</o:p>", "a &lt;b> ]]>"),
    ("<svg><title>no</title><g><text y=20>a</text></g><defs><text>no</text></defs></svg>", "a"),
    ("<svg><foreignObject width=99 height=99><p>a</p></foreignObject></svg>", "a"),
    ("<math><mfrac><mi>a</mi><mi>b</mi></mfrac></math>", r"$\frac{a}{b}$"),
    (SHADOW, "a **b** *c* d"),
    ("<template><p>no</p></template><noscript><p>no</p></noscript>a", "a"),
    ("""<iframe srcdoc="<p>a<iframe srcdoc='b'></iframe>">no</iframe>""", "a b"),
    ('a<iframe srcdoc="no" width=1 height=1 frameborder=0></iframe><video>no</video>', "a"),
    ("<p hidden>no</p><p hidden style='display: block'>a</p>", "a"),
    ("<div hidden=until-found>a</div>", "a"),
    ("<details><summary>a</summary><p>b</p><p hidden>no</p></details>", "a b"),
    ("<dialog>no</dialog><div popover>no</div>a", "a"),
    (styled("DISPLAY : None"), "a c"),
    (styled("display: none; display: block"), "a b c"),
    (styled("display: none !important; display: block"), "a c"),
    (styled("display: none; display: nonsense"), "a c"),
    (styled("/* display: none; */ --x: 'a;display: none'"), "a b c"),
    (styled("visibility: hidden", "no <i style='visibility: visible'>b</i>"), "a *b* c"),
    (styled("opacity: 0"), "a c"),
    (styled("opacity: 0; transition: opacity 1s"), "a b c"),
    (styled("font-size: 0", "no<p style='font-size: 2em'>no<p style='font-size: 9px'>b"), "a b c"),
    (styled("font: 0/0 a"), "a c"),
    (styled("color: transparent"), "a c"),
    (styled("text-indent: -9999px"), "a c"),
    (styled("position: absolute; left: -9999px"), "a c"),
    (styled("left: -9999px"), "a b c"),
    (styled("position: absolute; clip: rect(0 0 0 0)"), "a c"),
    (styled("clip-path: inset(50%)"), "a c"),
    (styled("height: 0; overflow: hidden"), "a c"),
    (styled("height: 0; padding-bottom: 50%; overflow: hidden"), "a b c"),
    (styled("text-decoration: line-through", "<span>b</span>"), "a ~~b~~ c"),
    (styled("white-space: pre; font-family: monospace", "<span>b</span>"), "a ``` b ``` c"),
    (styled("display: flex", "<span>one</span><span>two</span>"), "a one two c"),
    (within_line(""), "onetwothree"),
    (within_line("display: inline-block"), "one two three"),
    (within_line("margin: 0 8px"), "one two three"),
    ("<button>1</button><button>2</button>", "1 2"),
    ("m<span style='vertical-align: super'>2</span>", "m^2"),
    ("<select><option disabled>no<option>a<option>no</select>", "a"),
    ("<select><option selected>no<option selected>a</select>", "a"),
]


def reading(snapshot):
    return " ".join(inspect_page(snapshot, "page")["markdown"].split())


@pytest.mark.parametrize(("html", "expected"), READINGS)
def test_markup_is_read_as_a_person_sees_it(html, expected):
    assert reading(Snapshot.from_html(f"<!doctype html>{html}", url=URL)) == expected


@pytest.mark.browser
def test_the_browser_reads_the_same_markup_alike(site, snapshot_of):
    html = "<!doctype html>" + "".join(f"<section>{each}</section>" for each, _ in READINGS)
    url = site.serve("/", html)
    drawn, parsed = snapshot_of(url), Snapshot.from_html(html, url=url)
    assert reading(parsed) == reading(drawn)
    assert [e.tag for e in parsed.root.iter()] == [e.tag for e in drawn.root.iter()]


def test_selectors_match_the_tree_that_a_browser_builds():
    snapshot = Snapshot.from_html(f"<table><tr><td>a</table>{SHADOW}", url=URL)
    assert len(snapshot.select("table > tbody > tr > td")) == 1
    assert len(snapshot.select("my-card >> slot")) == 3
    assert [e.tag for e in snapshot.select("my-card > [slot]")] == ["b", "u"]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("", "https://shop.test/a/c"),
        ("<base target=_top><base href=/d/><base href=/e/>", "https://shop.test/d/c"),
        ("<base href='http://['>", "https://shop.test/a/c"),
        ("<base href='javascript:0'>", "https://shop.test/a/c"),
    ],
)
def test_links_are_relative_to_the_first_base_also_in_a_frame(head, expected):
    snapshot = Snapshot.from_html(f"{head}<iframe srcdoc='<a href=c>c</a>'></iframe>", url=URL)
    assert snapshot.absolute("c") == snapshot.absolute("c", snapshot.select("a")[0]) == expected


def test_the_title_is_not_that_of_a_drawing():
    html = "<svg><title>Icon</title></svg><title> The\npage </title>"
    assert Snapshot.from_html(html, url=URL).title == "The page"


def test_fields_start_as_in_a_browser_and_passwords_are_dropped():
    html = """<input type=radio name=a value=1 checked><input type=radio name=a checked=checked>
        <input type=PASSWORD value=secret><script>"secret"</script>"""
    snapshot = Snapshot.from_html(html, url=URL)
    assert [e.get("value") for e in snapshot.select("[checked]")] == ["on"]
    assert b"secret" not in etree.tostring(snapshot.root)


def test_what_decides_whether_a_browser_is_needed_is_kept():
    html = """<meta http-equiv=refresh content="0; url=/b"><link rel=stylesheet href=a.css>
        <script src=a.js></script><script type=application/ld+json>{"a": "<"}</script>
        <p style="position: fixed">a"""
    snapshot = Snapshot.from_html(html, url=URL)
    assert len(snapshot.select("meta[content], link[href], script[src]")) == 3
    assert snapshot.select("script[type]")[0].text == '{"a": "<"}'
    assert snapshot.select("p")[0].get(tree.PINNED) is not None


@pytest.mark.parametrize("html", ["", " ", "\ufeff", "\0", "<", "<!--", "<frameset>"])
def test_a_page_with_nothing_in_it_is_a_whole_snapshot(html):
    snapshot = Snapshot.from_html(html, url=URL)
    assert (snapshot.root.tag, snapshot.truncated) == ("html", False)


@pytest.mark.parametrize(
    ("start", "encoding", "charset"),
    [
        ("", "utf-8", None),
        ("", "utf-8", "no-such-charset"),
        ("", "cp1252", "ISO-8859-1"),
        ("<meta charset=latin1>", "cp1252", None),
        ("<meta charset=latin1>", "utf-8", "utf-8"),
        ("<meta charset=latin1>", "utf-8-sig", "latin1"),
        ("", "utf-16", "utf-8"),
    ],
)
def test_the_byte_order_mark_beats_the_header_which_beats_the_page(start, encoding, charset):
    html = f"{start}<p>Café, 5 €"
    assert decode_html(html.encode(encoding), charset) == html


@pytest.mark.parametrize(
    ("html", "encoding"),
    [
        ("<p>Un café crème, s'il vous plaît", "cp1252"),
        ("<p>Чайник кипятит литр воды за две минуты и сам выключается", "cp1251"),
    ],
)
def test_an_undeclared_encoding_is_guessed_as_a_browser_does(html, encoding):
    assert decode_html(html.encode(encoding), None) == html
