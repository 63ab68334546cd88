from django_browser_ops.reading.inspection import inspect_page
from django_browser_ops.reading.snapshot import Snapshot


def inspect(html):
    return inspect_page(Snapshot.from_html(html, url="https://shop.test/"))


def test_links_are_visible_absolute_and_listed_once():
    page = inspect(
        """<base href="/b/"><a href="x"></a><a href="x">X</a><a href="x">Again</a>
        <a href="y" hidden>Y</a><a href="javascript:go()">Go</a><a href="http://[">Bad</a>
        <a href="tel:1"><img alt="Call"></a>"""
    )
    assert page["links"] == [
        {"text": "X", "url": "https://shop.test/b/x"},
        {"text": "Call", "url": "tel:1"},
    ]


def test_metadata_has_only_what_the_page_states():
    page = inspect(
        """<html lang="de"><title> A  shop </title><meta property="og:image" content="/i.png">
        <meta name="Description" content="Tea"><link rel="canonical" href="javascript:go()">
        <meta property="article:published_time" content="2024-05-01">"""
    )
    assert page["title"] == "A shop"
    assert page["metadata"] == {
        "description": "Tea",
        "image": "https://shop.test/i.png",
        "language": "de",
        "date": "2024-05-01",
    }


def test_a_consent_dialog_is_left_out_and_another_dialog_is_not():
    page = inspect(
        """<div role="dialog">Wir nutzen Cookies. <button>Alle akzeptieren</button></div>
        <div role="dialog">Delete it? <button>OK</button></div>"""
    )
    assert page["markdown"] == "Delete it? OK"


def test_plain_text_is_its_own_markdown():
    snapshot = Snapshot.from_text("# <b>\n  *a*\0", url="https://shop.test/")
    assert inspect_page(snapshot)["markdown"] == "# <b>\n  *a*"
