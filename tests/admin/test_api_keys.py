from django.contrib.admin.models import LogEntry
from django.urls import reverse
from django.utils import timezone

from django_browser_ops import create_api_key
from django_browser_ops.models import ApiKey
from django_browser_ops.models.api_key import digest_of
from tests.admin.pages import document, text


def url(name, *arguments):
    return reverse(f"admin:django_browser_ops_apikey_{name}", args=arguments)


def test_a_key_is_shown_once_and_kept_nowhere(admin_client):
    response = admin_client.post(url("add"), {"actor_id": "service:a", "name": "<b>Indexer"})
    secret = document(response).get_element_by_id("api-key").text
    key = ApiKey.objects.get(digest=digest_of(secret), actor_id="service:a")

    assert "no-store" in response["Cache-Control"]
    pages = [url("changelist"), url("change", key.pk), url("history", key.pk)]
    shown = " ".join(admin_client.get(page).text for page in pages)
    kept = [LogEntry.objects.values().get(), admin_client.cookies, dict(admin_client.session)]
    assert secret not in shown + str(kept)
    assert key.digest not in shown
    assert "&lt;b&gt;Indexer" in shown


def test_the_list_shows_the_last_use(admin_client):
    create_api_key(actor_id="a")
    assert "never" in text(admin_client.get(url("changelist")))

    ApiKey.objects.update(last_used_at=timezone.now())
    assert "never" not in text(admin_client.get(url("changelist")))


def test_making_and_revoking_each_need_their_permission(staff):
    key_id = create_api_key(actor_id="a")[:15]
    viewer, revoker = staff("view", model="apikey"), staff("view", "revoke", model="apikey")

    assert revoker.post(url("add"), {"actor_id": "b"}).status_code == 403
    assert viewer.post(url("revoke", key_id), {"post": "yes"}).status_code == 403
    assert "cannot be undone" in text(revoker.post(url("revoke", key_id)))
    assert ApiKey.objects.get().revoked_at is None

    revoker.post(url("revoke", key_id), {"post": "yes"})
    assert ApiKey.objects.get().revoked_at is not None
    again = {"action": "revoke", "_selected_action": key_id, "post": "yes"}
    assert "revoked already" in text(revoker.post(url("changelist"), again, follow=True))


def test_reloading_the_page_of_a_new_key_makes_no_other(admin_client):
    def filled_in():
        return dict(document(admin_client.get(url("add"))).forms[-1].fields) | {"actor_id": "a"}

    sent = {name: value or "" for name, value in filled_in().items()}
    secret = document(admin_client.post(url("add"), sent)).get_element_by_id("api-key").text
    again = text(admin_client.post(url("add"), sent, follow=True))
    assert "no other was made" in again
    assert secret not in again
    assert ApiKey.objects.count() == 1

    admin_client.post(url("add"), sent | {"token": filled_in()["token"]})
    assert ApiKey.objects.count() == 2
