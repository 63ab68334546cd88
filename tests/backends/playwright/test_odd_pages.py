"""Pages that are old, strict, careless or very deep are read like any other."""

import pytest

from tests.backends.playwright.pages import SCRIPT, page, text, texts

pytestmark = pytest.mark.browser

RUSSIAN = "Съешь же ещё этих мягких французских булок, да выпей чаю. " * 3
JAPANESE = "これは日本語で書かれた、ごく普通のページです。" * 3

# Uses all that activity.js wraps, and nothing that the page has broken.
WORK = """
    const host = document.createElement('div');
    host.attachShadow({mode: 'closed'});
    clearTimeout(later(show, 10));
    addEventListener('load', function loaded() {
        later(async function work() {
            const reader = (await fetch('/word')).clone().body.getReader();
            await reader.read();
            const word = await (await fetch('/word?again')).text();
            const x = new XMLHttpRequest();
            x.open('GET', '/word?xhr');
            x.addEventListener('load', () => requestAnimationFrame(() => show(word)));
            x.send();
        }, 500);
    });
"""
VANDALS = {
    "JSON": "JSON.stringify = JSON.parse = broken; JSON = null",
    "Array": "wreck(Array.prototype); Array.prototype.toJSON = broken; Array = null",
    "Promise": "Promise.prototype.then = Promise.resolve = broken; Promise = null",
    "timers": "setTimeout = setInterval = queueMicrotask = broken",
    "Object": "wreck(Object); Object = Reflect = Proxy = Symbol = Error = Map = Set = null",
    "Object.prototype": "Object.prototype.get = Object.prototype.toJSON = broken",
    "Function": "wreck(Function.prototype)",
    "String": "wreck(String.prototype); wreck(RegExp.prototype)",
    "DOM": """Document.prototype.querySelectorAll = Element.prototype.querySelectorAll = broken;
        getComputedStyle = MutationObserver = Event = Headers.prototype.get = broken""",
}
TOOLS = """const later = setTimeout.bind(window), broken = () => { throw 'Broken' };
    const wreck = (owner) => {
        const keys = Reflect.ownKeys(owner);
        for (let i = 0; i < keys.length; i++) {
            if (Reflect.getOwnPropertyDescriptor(owner, keys[i]).value instanceof Function) {
                owner[keys[i]] = broken;
            }
        }
    };"""


@pytest.mark.usefixtures("patient")
def test_a_page_that_overwrites_built_ins_still_works_and_is_waited_for(site, snapshot_of):
    site.serve("/word", "Arrived", delay=0.05)
    urls = {
        name: site.serve(f"/{name}", page(f"{TOOLS} {vandal}; {WORK}"))
        for name, vandal in VANDALS.items()
    }
    assert [name for name, seen in texts(snapshot_of, urls).items() if "Arrived" not in seen] == []


def test_elements_named_like_dom_members_confuse_nothing(site, snapshot_of):
    names = ("body", "readyState", "querySelectorAll", "documentElement", "scrollingElement")
    images = "".join(f"<img name={name}>" for name in names)
    names = ("children", "shadowRoot", "getAttribute", "textContent", "localName", "parentElement")
    inputs = "".join(f"<input type=hidden name={name}>" for name in names)
    html = page(f"{images}<form>{inputs}Form</form><script>setTimeout(show, 50)</script>")
    assert text(snapshot_of(site.serve("/", html), scroll=1)).endswith("Arrived Form")


@pytest.mark.parametrize(
    ("policy", "word"),
    [
        ("default-src 'self'; require-trusted-types-for 'script'", "Arrived"),
        ("default-src 'none'", "Static"),
        ("sandbox", "Static"),
    ],
)
def test_a_strict_content_security_policy(site, snapshot_of, policy, word):
    site.serve("/app.js", "setTimeout(() => out.textContent = 'Arrived', 99)", **SCRIPT)
    html = "<p id=out>Static</p><script src=/app.js></script>"
    url = site.serve("/", html, headers={"Content-Security-Policy": policy})
    assert text(snapshot_of(url)) == word


@pytest.mark.parametrize(
    ("words", "encoding", "header", "meta"),
    [
        (RUSSIAN, "cp1251", "; charset=windows-1251", ""),
        (JAPANESE, "shift_jis", "", "<meta charset=shift_jis>"),
        ("Café – 5 €", "cp1252", "; charset=iso-8859-1", ""),
        ("Un café crème, s'il vous plaît", "cp1252", "", ""),
        (RUSSIAN, "cp1251", "", ""),
        (JAPANESE, "utf-16", "", ""),
    ],
    ids=["header", "meta", "latin-1", "undeclared latin", "undeclared cyrillic", "bom"],
)
def test_a_legacy_encoding(site, snapshot_of, words, encoding, header, meta):
    url = site.serve("/", f"{meta}<p>{words}".encode(encoding), content_type=f"text/html{header}")
    assert text(snapshot_of(url)) == words.strip()


def test_nul_and_lone_surrogates_are_stored(site, browse):
    script = r"""const odd = 'a\0b\ud800c'; document.title = odd;
        document.body.append(Object.assign(document.createElement('a'), {href: '/', text: odd}))"""
    data = browse(site.serve("/", f"<body><script>{script}</script>")).data
    assert data["links"][0]["text"] == "ab\ufffdc"
    assert "ab\ufffdc" in data["markdown"]
    assert data["title"].endswith("b\ufffdc")


def test_a_closed_shadow_root(site, snapshot_of):
    script = "out.attachShadow({mode: 'closed'}).innerHTML = 'In <slot></slot>'; show('slot')"
    assert text(snapshot_of(site.serve("/", page(script)))).endswith("In slot")


def test_very_deep_nesting(site, browse):
    script = """let at = out;
        for (let i = 0; i < 1500; i++) at = at.appendChild(document.createElement('span'));
        at.append('Built')"""
    html = page(f"<script>{script}</script>{'<div>' * 5000}Parsed")
    assert browse(site.serve("/", html)).data["markdown"].split()[-2:] == ["Built", "Parsed"]


def test_text_shifted_far_off_the_page_is_hidden_but_a_long_carousel_is_not(site, snapshot_of):
    html = """<p style="transform: translateX(-9999px)">Hidden</p>
        <p style="margin-left: -9999px; width: 99px">Hidden</p>
        <div style="display: flex; transform: translateX(-9500px)">
        <p style="flex: 0 0 9500px">One</p><p style="flex: 0 0 500px">Two</p></div>"""
    assert text(snapshot_of(site.serve("/", html))) == "One Two"


def test_a_formula_stays_on_its_line(site, browse):
    url = site.serve("/", "<p>So <math><mi>x</mi><mo>=</mo><mn>2</mn></math> holds.</p>")
    assert browse(url).data["markdown"].replace(" ", "").strip() == "So$x=2$holds."


def test_raised_digits_do_not_join_a_number(site, browse):
    url = site.serve("/", "<p>10<sup>3</sup> m<sup>2</sup> on the 1<sup>st</sup></p>")
    assert browse(url).data["markdown"].strip() == "10^3 m^2 on the 1st"


def test_a_shared_workers_script_is_not_waited_for(browse, site):
    site.serve("/worker.js", "onconnect = () => {}", content_type="text/javascript")
    result = browse(site.serve("/", "<p>Inbox</p><script>new SharedWorker('/worker.js')</script>"))
    assert (result.data["markdown"], result.warnings) == ("Inbox", [])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_letters_that_chromium_garbles_warn(site, browse, encoding):
    html = f"<style>/*{'a ' * 150_000}*/</style><p>Größe für Jürgen".encode(encoding)
    result = browse(site.serve("/", html, content_type="text/html"))
    is_garbled = result.data["markdown"] != "Größe für Jürgen"
    assert [each.code for each in result.warnings] == ["GUESSED"] * is_garbled
