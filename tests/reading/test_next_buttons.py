"""A Next or "Load more" that is no link is found, and the pages that it shows are joined."""

import re

import pytest

from django_browser_ops.reading.next_page import JoinedPages, next_button
from django_browser_ops.reading.snapshot import Snapshot

CARDS = "<div>" + '<div class="card"><a href="/item">Item</a></div>' * 2 + "</div>"


def page(html):
    return Snapshot.from_html(html, url="https://example.com/list")


def found(html, *, is_a_listing=True):
    button = next_button(page(CARDS + html), is_a_listing=is_a_listing)
    return button and button.element.get("id")


@pytest.mark.parametrize("is_a_listing", [True, False])
@pytest.mark.parametrize(
    "html",
    [
        '<div class="pagination">Page 1 of 2 <a id="it" href="#" onclick="go(2)">Next</a></div>',
        '<nav aria-label="pagination"><button disabled>‹</button><button id="it">›</button></nav>',
        '<div class="pager"><a id="it" href="javascript:__doPostBack(1)">Weiter</a></div>',
        '<div class="pager"><input id="it" type="button" value="Next page"></div>',
        '<ul class="pagination"><li class="active"><a>1</a><li><a id="it">2</a><li><a>3</a></ul>',
        '<button id="it">Load more</button>',
        '<p><button id="it"><span>Show 20 more jobs</span></button></p>',
        '<div id="it" role="button">Mehr laden</div>',
    ],
)
def test_the_button_is_found(html, is_a_listing):
    assert found(html, is_a_listing=is_a_listing) == "it"


@pytest.mark.parametrize(
    "html",
    [
        "<button disabled id=x>Next</button>",
        '<ul class="pagination"><li class="disabled"><a id=x href="#">Next</a></ul>',
        "<div>21–30 of 30 <button id=x>Next</button></div>",
        '<div class="carousel"><button id=x>Next</button></div>',
        "<button id=x hidden>Load more</button>",
        "<button id=x>More</button>",
        "<button id=x>Read more</button>",
        '<button id=x aria-expanded="false">Show more</button>',
        "<aside><button id=x>Show more</button></aside>",
        "<form><input required><button id=x>Next</button></form>",
        '<a id=x href="?page=2">Next</a>',
        "<div><p>A review</p><button id=x>Show more</button></div>" * 3,
    ],
)
def test_other_controls_are_left_alone(html):
    assert found(html) is None


def test_on_a_site_a_lone_next_is_left_alone():
    assert found("<button id=x>Next</button>", is_a_listing=False) is None


LAYOUTS = {
    "list": ("<ul>{}</ul>", "<li>Item {} <b>£5</b></li>"),
    "table": ("<table><tr><th>Name<th>Cost{}</table>", "<tr><td>Item {}<td>£5"),
    "cards": ('<div class="grid">{}</div>', '<div class="card"><p>Item {}</p><p>£5</p></div>'),
    "beside the pager": ("{}", '<div class="card"><p>Item {}</p><p>£5</p></div>'),
    "no classes": ("<div>Filters</div><div>{}</div>", "<div><i>Item {}</i> <i>£5</i></div>"),
    "no wrappers": ("<section>{}</section>", "<h3>Item {}</h3><p>£5</p>"),
    "definitions": ("<dl>{}</dl>", "<dt>Item {}<dd>£5"),
    "bare text": ("{}", "Item {} £5<br>"),
}


def joined(layout, pages, label):
    around, item = LAYOUTS[layout]
    shown = [
        page(
            f"<h1>Shop</h1><main>{around.format(''.join(map(item.format, numbers)))}"
            f"<div>Page {place} of 9 <button>{label}</button></div></main><footer>Legal</footer>"
        )
        for place, numbers in enumerate(pages, 1)
    ]
    buttons = [next_button(each, is_a_listing=True) for each in shown]
    whole = JoinedPages(shown[0], buttons[0])
    for each, button in zip(shown[1:], buttons[1:], strict=True):
        whole.add(each, button, may_have_grown=button.adds)
    return whole.snapshot().text(whole.snapshot().root)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("label", "pages"),
    [
        ("Next", [[1, 2, 3], [4, 5, 6], [7]]),
        ("Next", [[n] for n in range(1, 8)]),
        ("Load more", [range(1, 4), range(1, 7), range(1, 8)]),
        ("Load more", [[1, 2, 3], [4, 5, 6], [7]]),
    ],
)
def test_each_item_is_in_the_joined_page_once_and_in_order(layout, label, pages):
    text = joined(layout, pages, label)
    assert re.findall(r"Item (\d) £5", text) == list("1234567")
    assert [text.count(each) for each in ("Shop", "Legal", "Page", "£5")] == [1, 1, 1, 7]


@pytest.mark.parametrize("layout", ["list", "table", "cards", "beside the pager"])
def test_an_item_that_two_pages_show_is_there_once(layout):
    text = joined(layout, [[1, 2, 3], [3, 4, 5]], "Next")
    assert re.findall(r"Item (\d)", text) == list("12345")
