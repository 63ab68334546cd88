import pytest

from django_browser_ops import run
from django_browser_ops.models import Delivery
from django_browser_ops.testing import perform_waiting
from tests.delivery.receivers import MAIL, SECRET, asked, posts

LIST = "/admin/django_browser_ops/delivery/"


@pytest.fixture
def failed(site, loopback, configure):
    configure(WEBHOOK_SECRET=SECRET)
    page = site.serve("/mug", "<h1>Mug</h1><p>&lt;script&gt;alert(1)&lt;/script&gt;</p>")
    asked(page, run, notify=[site.serve("/s3cret-token", status=410), MAIL])
    return Delivery.objects.get(state="failed")


def test_no_page_shows_a_webhooks_token_or_runs_a_pages_text(admin_client, failed):
    urls = [f"{LIST}{each.pk}/change/" for each in Delivery.objects.all()]
    urls += [LIST, f"/admin/django_browser_ops/operation/{failed.about_id}/change/"]
    for url in urls:
        response = admin_client.get(url)
        assert response.status_code == 200
        assert b"s3cret" not in response.content
        assert b"<script>alert" not in response.content
    found = admin_client.get(LIST, {"q": str(failed.about_id)}).content.decode()
    assert "The receiver answered 410." in found
    assert "owner@example.com" in found


def test_it_is_sent_again_under_its_id_by_those_who_may(staff, site, failed):
    url = f"{LIST}{failed.pk}/resend/"
    assert staff("view", model="delivery").post(url).status_code == 403
    site.serve("/s3cret-token", status=200)
    staff("view", "resend", model="delivery").post(url)
    perform_waiting()
    assert [each.headers["webhook-id"] for each in posts(site)] == [str(failed.pk)] * 2
    assert Delivery.objects.get(pk=failed.pk).state == "delivered"
