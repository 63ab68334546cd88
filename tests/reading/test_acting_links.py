"""A link that says it acts is told from one that leads to a page about acting."""

import pytest

from django_browser_ops.reading.acting_links import acting_links, link_acts, url_acts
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
    "<a href=/?deleteItem=5>x</a>",
    "<a href=/?del_user=5>x</a>",
    "<a href=/?action=delete_all_logs>x</a>",
    "<a href=/?route=checkout/cart/remove&key=3>x</a>",
    "<a href=/?r=post/delete&id=3>x</a>",
    "<a href=/delete_user_account.php?id=5>x</a>",
    "<a href=/users/3/ban>x</a>",
    "<a href=/orders/3/void>x</a>",
]
SIGNED_IN = [
    "<a href=/account/delete>x</a>",
    "<a href=/orders/12/pay>x</a>",
    "<a href=/docs/12/delete>x</a>",
    "<a href=/billing/stop>Cancel my subscription</a>",
    "<a href=/x?id=3>Archive</a>",
    "<a href=/x?id=3>Konto löschen</a>",
    "<a href=/addresses/1/default_for_shipping/>x</a>",
    "<a href=/x>Set as default shipping address</a>",
    "<a href=/users/3/make-admin>x</a>",
    "<a href=/refund?order=12>x</a>",
    "<a href=/tags/python/delete>x</a>",
    "<a href=/blog/delete-post/12>x</a>",
    "<a href=/topics/5/x>Delete</a>",
    "<a href=/wiki/Main/unsubscribe>x</a>",
    "<a href=/x/7>Delete this invoice</a>",
    # These are pages, but a session cannot risk it.
    "<a href=/docs/15/sql-delete.html>DELETE</a>",
    "<a href=/sql-delete.html>DELETE</a>",
    "<a href=/docs/Web/API/Map/delete>delete()</a>",
    "<a href=/commands/unsubscribe/>UNSUBSCRIBE</a>",
    "<a href=/2031/05/remove-stains-from-oak>Remove stains from oak</a>",
    "<a href=/issues/12>Remove dead code</a>",
    "<a href=/products/stain-remover?variant=4012345678>Stain remover</a>",
    "<a href=/products/toggle-switch/12345>Toggle switch</a>",
    "<a href=/hotels/del-mar/1234>Hotel</a>",
    "<a href=/pages/refund-policy?ref=123>Refund policy</a>",
    "<a href=/?del=2024-01-01&al=2024-02-01>Enero</a>",
]
NEVER = [
    "<a href=/blog/how-to-remove-stains>How to remove stains</a>",
    "<a href=/legal/refund-policy>Refund policy</a>",
    "<a href=/?annonce=123&idannonce=77&annonceur=5>Studio</a>",
    "<a href=/Default.aspx?id=3&mode=default>Home</a>",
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
    if "Show" not in html:
        assert link_acts(next(page.root.iter("a")), url) == (html not in NEVER)
