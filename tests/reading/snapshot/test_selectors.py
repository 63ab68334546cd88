import pytest

from django_browser_ops.reading.snapshot import Snapshot

PAGE = """
<nav><a id=a class=crumb href=/>Home</a><b id=b class=crumb>/</b><a id=c class=crumb>Saws</a></nav>
<ul><li id=d class=lent>1<li id=e>2<li id=f class="lent old">3<li id=g title="a), + b">4</ul>
<table><tr id=h class=item><td>x<tr id=i><td id=j>y<tr id=k class=item><td>z<tr id=l></table>
<footer><div><p><a id=m href=/hours>Hours</a></p></div><input id=n required><input id=o></footer>
"""


def ids(css, within=None):
    snapshot = Snapshot.from_html(PAGE, url="https://example.com/")
    scope = within and snapshot.select(within)[0]
    return "".join(element.get("id", "?") for element in snapshot.select(css, scope))


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("li:not(.old, #e)", "dg"),
        ("li:NOT( :not(.lent) )", "df"),
        ("li:is(:not(.lent), .old)", "efg"),
        ('li:is([title="a), + b"])', "g"),
        ("a:is(footer a)", "m"),
        ("a:where(body footer div a, nav > b + a)", "cm"),
        ("a:is(footer > div > p > a)", "m"),
        ("a:is(nav div a)", ""),
        ("li:is(#d ~ li ~ li)", "fg"),
        ("a:not(nav a)", "m"),
        (":is(nav, footer) a:any-link", "am"),
        ("tr:has(+ tr:not(.item, #l))", "h"),
        ("tr:not(:has(td, th))", "l"),
        (".crumb:last-of-type", "bc"),
        (".crumb:first-of-type", "ab"),
        (".crumb:only-of-type", "b"),
        (".crumb:nth-of-type(2)", "c"),
        (".lent:nth-last-of-type(2n)", "df"),
        ("li:nth-child(2 of .lent)", "f"),
        ("li:nth-last-child(1 of :not(.lent))", "g"),
        ("li:nth-child(odd)", "df"),
        ("li:nth-child(-n + 2)", "de"),
        ("li:nth-child(3n-1)", "e"),
        ("li:nth-last-child(n+3)", "de"),
        ("input:required", "n"),
        ("input:optional", "o"),
    ],
)
def test_a_selector_matches_as_in_a_browser(css, expected):
    assert ids(css) == expected


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("+ tr", "i"),
        ("+ tr td", "j"),
        ("+ .item", ""),
        ("~ tr", "ikl"),
        ("> td, + tr + tr", "?k"),
        (":scope + tr", "i"),
        (":scope", "h"),
    ],
)
def test_a_leading_combinator_starts_from_the_scope(css, expected):
    assert ids(css, within="#h") == expected
