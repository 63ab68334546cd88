"""What a visitor can open is read, but is not treated as shown."""

import pytest

from django_browser_ops.reading.inspection import inspect_page
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.scrubbing import holders_of_secrets, scrub
from django_browser_ops.scrubbing.redaction import REDACTED, Redactor

URL = "https://shop.test/"
OPENER = '<button aria-expanded="false" aria-controls="p">More</button>'

READ = {
    "details": "<details><summary>More</summary><p>Words</p></details>",
    "bare text in details": "<details><summary>More</summary>Words</details>",
    "nested details": "<details><summary>A</summary><details><summary>B</summary><p>Words",
    "tab panel": '<div role="tabpanel" hidden>Words</div>',
    "tab in details": '<details><summary>A</summary><div role="tabpanel" hidden>Words</div>',
    "controlled": f'{OPENER}<hr><div id="p" hidden>Words</div>',
    "wrapped": f'{OPENER}<hr><div hidden><div><div id="p">Words</div></div></div>',
    "after its heading": '<h3><button aria-expanded="false">A</button></h3><p hidden>Words</p>',
    "toggled": '<a data-toggle="tab" href="#p">A</a><hr><div id="p" hidden>Words</div>',
    "named": '<div class="tabbed-block" style="display: none">Words</div>',
    "in an accordion": '<div class="accordion-item"><h3>A</h3><div hidden>Words</div></div>',
    "after its button": '<button class="accordion">A</button><div hidden>Words</div>',
    "one of tabs": '<div class="tabs"><p class="box" hidden>Words</p><p class="box on">A</p></div>',
    "until found": '<div hidden="until-found">Words</div>',
}
UNREAD = {
    "no opener": "<h3>A</h3><div hidden>Words</div>",
    "among questions": '<div class="faq"><h2>A</h2><p>B</p><p hidden>Words</p></div>',
    "after a whole item": '<div><b aria-expanded="false">A</b><p hidden>B</div><p hidden>Words',
    "among tabs": '<div class="tabs"><p class="box">A</p><p hidden>Words</p></div>',
    "hidden in details": "<details><summary>A</summary><p hidden>Words</p></details>",
    "hidden in a panel": '<div role="tabpanel" hidden>A<p style="display: none">Words</p></div>',
    "hidden details": "<div hidden><details><summary>A</summary><p>Words</p></details></div>",
    "hidden opener": f'<div hidden>{OPENER}</div><div id="p" hidden>Words</div>',
    "navigation": "<nav><details><summary>A</summary><p>Words</p></details></nav>",
    "site header": f'<header>{OPENER}<div id="p" hidden>Words</div></header>',
    "menu in details": '<details><summary>A</summary><div role="menu">Words</div></details>',
    "dialog": f'{OPENER}<div id="p" role="dialog" hidden>Words</div>',
    "named menu": f'{OPENER}<div id="p" class="dropdown-menu" hidden>Words</div>',
    "links": f'{OPENER}<ul id="p" hidden><li><a href="/a">Words</a></ul>',
    "pop-up": '<button aria-expanded="false" aria-haspopup="true">A</button><p hidden>Words</p>',
}


def markdown(snapshot):
    return inspect_page(snapshot)["markdown"]


@pytest.mark.parametrize("kind", READ)
def test_what_can_be_opened_is_read_and_stays_hidden_for_actions(kind):
    snapshot = Snapshot.from_html(READ[kind], url=URL)
    assert "Words" in markdown(snapshot)
    assert "Words" not in snapshot.text(snapshot.root)


@pytest.mark.parametrize("kind", UNREAD)
def test_other_hidden_text_is_not_read(kind):
    assert "Words" not in markdown(Snapshot.from_html(UNREAD[kind], url=URL))


def test_links_in_collapsed_content_are_listed():
    html = '<details><summary>A</summary>See <a href="/b">B</a></details>'
    links = inspect_page(Snapshot.from_html(html, url=URL))["links"]
    assert links == [{"text": "B", "url": f"{URL}b"}]


@pytest.mark.browser
def test_style_sheets_decide_what_is_read_inside_a_panel(site, snapshot_of):
    html = """<!doctype html><style>
        .off { display: none } .shut { max-height: 0; overflow: hidden } .tiny { font-size: 0 }
        .white { color: #fff } .row { display: flex } .over { position: absolute }
        .code { white-space: pre; font-family: monospace }</style>
        <details><summary>Q</summary><p>One</p><p class="off">Trap</p><p class="tiny">Trap</p>
          <p class="white">Trap</p><p class="shut">Trap</p></details>
        <div class="tab-pane off"><p class="row"><b>Two</b><span>kg</span></p>
          <p class="off">Trap</p><div class="code">a\n b</div></div>
        <button aria-expanded="false">R</button>
        <div class="shut"><p>Three</p><p class="off">Trap</p><canvas>Trap</canvas></div>
        <button aria-expanded="false">S</button><div class="off over">Trap</div>
        <div><template shadowrootmode="open"><details><summary>T</summary><slot></slot></details>
          </template><p>Four</p></div>"""
    blocks = markdown(snapshot_of(site.serve("/", html))).split("\n\n")
    assert blocks == ["Q", "One", "**Two** kg", "```\na\n b\n```", "R", "Three", "S", "T", "Four"]


@pytest.mark.browser
def test_generated_words_are_read_and_scrubbed_but_icons_are_not(site, snapshot_of):
    html = r"""<!doctype html><meta charset="utf-8"><style>
        .price::before { content: "€" } .new::after { content: "New \"in\""; margin-left: 4px }
        .label::before { content: attr(data-label) " " } .glyph::before { content: "\f101" }
        .ligature::before { content: "home"; font-family: "Material Icons" }
        .arrow::after { content: " → " } .count::before { content: "No. " counter(n) }
        .tip::after { content: "Tip"; opacity: 0 } .alt::before { content: "★" / "Star" }</style>
        <p class="price">9</p><p class="new"><b>Lamp</b></p>
        <p><i class="glyph"></i><i class="ligature"></i><i class="arrow"></i><i class="count"></i>
          <i class="tip"></i><i class="alt"></i></p>"""
    html += "<p></p>" * 300 + '<p class="label" data-label="hunter2-secret">x</p>'
    snapshot, redactor = snapshot_of(site.serve("/", html)), Redactor(["hunter2-secret"])
    assert holders_of_secrets(snapshot, redactor) == snapshot.select(".label")
    scrub(snapshot, redactor)
    assert markdown(snapshot) == f'€9\n\n**Lamp** New "in"\n\n{REDACTED} x'
    assert snapshot.text(snapshot.root) == "9 Lamp x"


@pytest.mark.browser
def test_a_panel_that_a_grid_row_shuts_is_read(site, snapshot_of):
    html = f"""<!doctype html><style>.shut {{ display: grid; grid-template-rows: 0fr }}
        .shut > div {{ overflow: hidden }} .off {{ display: none }}</style>
        <div class="shut"><div>Trap</div></div>{OPENER}<hr>
        <div id="p" class="shut"><div><p>Words</p><p class="off">Trap</p></div></div>"""
    assert markdown(snapshot_of(site.serve("/", html))) == "More\n\n***\n\nWords"
