"""A link that says it acts is told from one that leads to a page about acting."""

import pytest

from django_browser_ops.reading.acting_links import acting_links, url_acts
from django_browser_ops.reading.links import all_links
from django_browser_ops.reading.snapshot import Snapshot

ALWAYS = [
    "<a href=/invoices/1/delete>x</a>",
    "<a href=/invoices/delete/1>x</a>",
    "<a href=/deleteUser.php?id=4>x</a>",
    "<a href=/rechnungen/7/l%C3%B6schen>x</a>",
    "<a href=/?add-to-cart=7>Oak</a>",
    "<a href=/cart/add?sku=oak>Oak</a>",
    "<a href='/list.php?action=remove&row=a'>x</a>",
    "<a href=/unsubscribe>Stop these</a>",
    "<a href=/u/81723>Unsubscribe</a>",
    "<a href=/x?id=3>Supprimer</a>",
    "<a href=/x?id=3><img alt=削除></a>",
    "<a href=/x onclick=\"return confirm('Sure?')\">Go</a>",
    "<a href=/x data-turbo-confirm=Sure?>Go</a>",
    "<a href=/x data-method=DELETE>Go</a>",
    "<a href=/x hx-post=/x>Go</a>",
    "<a href=/post.php?_wpnonce=ab12cd34ef>Go</a>",
]
SIGNED_IN = [
    "<a href=/account/delete>x</a>",
    "<a href=/orders/12/pay>x</a>",
    "<a href=/docs/12/delete>x</a>",
    "<a href=/billing/stop>Cancel my subscription</a>",
    "<a href=/x?id=3>Archive</a>",
    "<a href=/x?id=3>Konto löschen</a>",
]
NEVER = [
    "<a href=/docs/15/sql-delete.html>DELETE</a>",
    "<a href=/sql-delete.html>DELETE</a>",
    "<a href=/docs/Web/API/Map/delete>delete()</a>",
    "<a href=/commands/unsubscribe/>UNSUBSCRIBE</a>",
    "<a href=/blog/how-to-remove-stains>How to remove stains</a>",
    "<a href=/2031/05/remove-stains-from-oak>Remove stains from oak</a>",
    "<a href=/issues/12>Remove dead code</a>",
    "<a href=/archive/2031>2031</a>",
    "<a href=/search?q=delete&csrf_token=1>Results</a>",
    "<a href=/list?wood=12>Remove filter</a>",
    "<a href=/list?page=2 hx-get=/list?page=2 hx-target=#rows data-method=get>Next</a>",
    "<a href=/posts/1>Show</a><a href=/posts/1 data-method=delete data-confirm=Sure?>Destroy</a>",
]


@pytest.mark.parametrize("html", ALWAYS + SIGNED_IN + NEVER)
def test_a_link_acts_by_its_words_or_its_markup(html):
    page = Snapshot.from_html(html, url="https://site.test/")
    [url] = all_links(page)
    verdicts = [
        url in acting_links(page, is_signed_in=each) or url_acts(url, is_signed_in=each)
        for each in (False, True)
    ]
    assert verdicts == [html in ALWAYS, html not in NEVER]
