"""A URL that only an onclick or the like holds is a link."""

import pytest

from django_browser_ops.reading.script_links import has_unreadable_links, script_links
from django_browser_ops.reading.snapshot import Snapshot

HOME = "https://example.com/notes/"


def page(html):
    return Snapshot.from_html(html, url=HOME)


def rows(attribute):
    return page(f"<table>{''.join(f'<tr {attribute.format(n)}><td>{n}' for n in (1, 2))}</table>")


@pytest.mark.parametrize(
    "attribute",
    [
        """onclick="location.href='/notes/{}'" """,
        """onclick='window.location = "{}"; return false' """,
        """onclick="document.location.assign('./{}')" """,
        """onclick="javascript:window.open('/notes/{}', '_blank')" """,
        r"""ondblclick="top.location.href='\/notes\/{}';" """,
        """onclick="track('row'); goTo(`/notes/{}`)" """,
        'data-href="/notes/{}"',
        'data-url="/notes/{}"',
    ],
)
def test_a_row_leads_to_the_url_that_it_states(attribute):
    assert list(script_links(rows(attribute)).values()) == [f"{HOME}1", f"{HOME}2"]
    assert not has_unreadable_links(rows(attribute))


@pytest.mark.parametrize(
    "html",
    [
        """<a href="javascript:location='1'">One</a>""",
        """<select onchange="location=this.value"><option>Go<option value="/notes/1">1</select>""",
    ],
)
def test_other_controls_do_too(html):
    assert list(script_links(page(html)).values()) == [f"{HOME}1"]


@pytest.mark.parametrize(
    "html",
    [
        """<b onclick="fetch('/notes/1')">""",
        """<b onclick="open('menu')">""",
        """<b onclick="if (location.href == '/a') close()">""",
        """<b onclick="location.hash='top'">""",
        """<b onclick="location.href='mailto:a@example.com'">""",
        """<b onclick="location.href='/notes/' + id">""",
        '<button data-url="/api/like">',
    ],
)
def test_nothing_else_is_a_link(html):
    assert script_links(page(html)) == {}
    assert not has_unreadable_links(page(html))


@pytest.mark.parametrize("script", ["location.href='/notes/' + {}", "openNote({})"])
def test_rows_whose_urls_are_worked_out_are_noticed(script):
    assert has_unreadable_links(rows(f'onclick="{script}"'))
