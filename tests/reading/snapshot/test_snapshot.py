import pytest
from lxml import etree

from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot import snapshot as snapshot_module

URL = "https://shop.test/"
NESTED = """<div id="card"><template shadowrootmode="open"><div><div>a</div></div><div>b</div>
<slot></slot></template><span>c</span><span>d</span></div><o:p>e</o:p><p id="x">f<p id="x">g</p>
<iframe srcdoc="<p>h</p><p>i</p>"></iframe>"""


def test_select_finds_descendants_and_knows_its_scope():
    snapshot = Snapshot.from_html("<div><b>a</b><div><b>b</b></div></div><b>c</b>", url=URL)
    outer = snapshot.select("div")[0]
    assert [snapshot.text(e) for e in snapshot.select("div", outer)] == ["b"]
    assert [snapshot.text(e) for e in snapshot.select(":scope > b", outer)] == ["a"]


def test_text_is_what_is_seen_unless_the_element_is_hidden():
    snapshot = Snapshot.from_html("<div><p>a</p><p>b<i hidden>c</i></p></div>", url=URL)
    assert [snapshot.text(e) for e in snapshot.select("div, i")] == ["a b", "c"]
    assert snapshot.layout(snapshot.root) is None


@pytest.mark.parametrize("generated", [":r1:", "ember12", "item-83920", "a3f9c1d2"])
def test_a_selector_avoids_generated_ids(generated):
    snapshot = Snapshot.from_html(f'<button id="{generated}">Go</button>', url=URL)
    assert snapshot.selector(snapshot.select("button")[0]) == "button"


@pytest.mark.browser
def test_every_selector_leads_back_through_shadow_roots_and_frames(site, snapshot_of):
    snapshot = snapshot_of(site.serve("/", NESTED))
    assert [snapshot.text(e) for e in snapshot.select("#card > span")] == ["c", "d"]
    assert snapshot.selector(snapshot.select("iframe p")[1]) == "iframe >> body > p:nth-of-type(2)"
    for element in snapshot.select("body *"):
        assert snapshot.select(snapshot.selector(element))[0] is element


@pytest.mark.browser
def test_layout_is_in_page_pixels(site, snapshot_of):
    style = "position: absolute; left: 30px; top: 2000px; font: bold 20px serif"
    snapshot = snapshot_of(site.serve("/", f'<s style="{style}"><span>9</span></s>'))
    layout = snapshot.layout(snapshot.select("span")[0])
    assert (layout.x, layout.font_size, layout.bold, layout.struck) == (30, 20, True, True)
    assert layout.y == pytest.approx(2000, abs=5)


@pytest.mark.browser
def test_data_is_kept_and_code_and_passwords_are_not(site, snapshot_of):
    html = """<script type="application/ld+json">{"a": "<"}</script><script>"secret"</script>
        <input type="password" value="secret">"""
    snapshot = snapshot_of(site.serve("/", html))
    assert snapshot.text(snapshot.select("script")[0]) == '{"a": "<"}'
    assert b"secret" not in etree.tostring(snapshot.root)


@pytest.mark.browser
def test_a_rendered_page_past_the_limit_is_cut_and_says_so(site, snapshot_of):
    html = f"<p>First</p><div hidden>{'<i></i>' * snapshot_module.MAX_NODES}</div><p>Last</p>"
    snapshot = snapshot_of(site.serve("/", html))
    assert (snapshot.truncated, snapshot.text(snapshot.root)) == (True, "First")


def test_html_past_the_limit_is_cut_and_says_so(monkeypatch):
    monkeypatch.setattr(snapshot_module, "MAX_NODES", 5)
    snapshot = Snapshot.from_html("<p>a<p>b<p>c", url=URL)
    assert (snapshot.truncated, snapshot.text(snapshot.root)) == (True, "a b")


def test_html_without_a_body_tag_keeps_its_content_in_order():
    html = "<title>T</title><header>One</header><main>two</main> three <p>four"
    snapshot = Snapshot.from_html(html, url="https://example.com/")
    assert snapshot.text(snapshot.root) == "One two three four"


def test_elements_with_a_tag_are_those_that_a_walk_reaches():
    html = "<a>1</a><p hidden><a>2</a></p><nav><b><a>3</a></b></nav><b><a>4</a><a hidden>5</a></b>"
    snapshot = Snapshot.from_html(html, url="https://shop.test/")
    found = snapshot.among(snapshot.root.iter("a"), snapshot.root, set(snapshot.select("nav")))
    assert [link.text for link in found] == ["1", "4"]
