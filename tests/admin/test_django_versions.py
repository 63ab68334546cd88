"""The app's pages fit the admin of whichever Django is installed, and a strict policy."""

import pytest

from tests.admin.pages import document, finished, url


@pytest.fixture(params=["overview", "add", "change"])
def page(request, admin_client, fake):
    operation = finished()
    arguments = [operation.pk] if request.param == "change" else []
    return document(admin_client.get(url(request.param, *arguments)))


def test_breadcrumbs_have_the_markup_that_djangos_own_have(page, admin_client):
    [ours] = page.find_class("breadcrumbs")
    [djangos] = document(admin_client.get(url("changelist"))).find_class("breadcrumbs")

    assert (ours.tag, ours[0].tag) == (djangos.tag, djangos[0].tag)


def test_nothing_inline_breaks_under_a_content_security_policy(page):
    inline = "//style | //@style | //script[not(@src)] | //@*[starts-with(name(), 'on')]"

    assert page.xpath(inline) == []
