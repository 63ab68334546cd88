import pytest
from django.contrib.admin.models import LogEntry

from django_browser_ops import Action, Login
from django_browser_ops.models import Operation
from tests.admin.pages import document, url

SCHEMA = '{"properties": {"price": {"type": "number"}}}'


def test_a_url_is_enqueued_as_the_operator_and_leads_to_its_page(admin_client, admin_user):
    fields = {"url": " shop.test/a ", "main": "on", "screenshot": "on", "actor_id": "user:7"}
    response = admin_client.post(url("add"), fields)
    operation = Operation.objects.get()
    assert response.url == url("change", operation.pk)
    assert (operation.url, operation.kind) == ("https://shop.test/a", "inspect")
    assert (operation.actor_id, operation.run_id) == (f"admin:{admin_user.pk}", "admin")
    assert (operation.request.content, operation.request.capture) == ("main", ("screenshot",))
    assert LogEntry.objects.get().is_addition()


@pytest.mark.parametrize("main", ["", "on"])
def test_a_schema_makes_it_an_extraction(admin_client, main):
    admin_client.post(url("add"), {"url": "shop.test", "schema": SCHEMA, "main": main})
    assert Operation.objects.get().kind == "extract"


@pytest.mark.parametrize(
    "fields",
    [
        {"url": ""},
        {"url": "javascript:alert(1)"},
        {"url": "ftp://shop.test/"},
        {"only": "p >"},
        {"without": "["},
        {"schema": "{"},
        {"schema": "3"},
        {"schema": "[]"},
        {"schema": '{"type": "nonsense"}'},
        pytest.param({"schema": "[" * 20_000}, id="deep"),
    ],
)
def test_bad_input_is_explained_beside_its_field(admin_client, fields):
    page = document(admin_client.post(url("add"), {"url": "shop.test"} | fields))
    assert page.xpath("//*[@aria-invalid]/@name") == list(fields)
    assert not Operation.objects.exists()


def test_trying_needs_the_permission_to_add(staff):
    viewer = staff("view")
    assert viewer.post(url("add"), {"url": "shop.test"}).status_code == 403
    assert "Try a URL" not in viewer.get(url("changelist")).text
    assert staff("view", "add").post(url("add"), {"url": "shop.test"}).status_code == 302


def test_parts_and_captures_can_be_chosen(admin_client):
    fields = {"only": "main, h1", "without": ".ad", "html": "on", "responses": "on"}
    admin_client.post(url("add"), {"url": "shop.test"} | fields)
    request = Operation.objects.get().request
    assert (request.only, request.without) == (("main, h1",), (".ad",))
    assert request.capture == ("html", "responses")


@pytest.mark.parametrize(("chosen", "render"), [("", "browser"), ("auto", "auto")])
def test_the_operator_chooses_whether_a_browser_is_used(admin_client, chosen, render):
    admin_client.post(url("add"), {"url": "shop.test", "browser": chosen})
    assert Operation.objects.get().request.render == render


def test_without_a_browser_the_default_screenshot_is_not_taken(admin_client):
    admin_client.post(url("add"), {"url": "shop.test", "browser": "never", "screenshot": "on"})
    request = Operation.objects.get().request
    assert (request.render, request.capture) == ("never", ())


@pytest.mark.parametrize(
    "fields", [{"wait_for": "p"}, {"scroll": 2}, {"steps": "click a"}, {"responses": "on"}]
)
def test_what_needs_a_browser_is_explained_beside_its_field(admin_client, fields):
    response = admin_client.post(url("add"), {"url": "shop.test", "browser": "never"} | fields)
    assert document(response).xpath("//*[@aria-invalid]/@name") == list(fields)
    assert "This needs a browser" in response.text


def test_the_logins_of_the_context_are_offered_and_no_other(admin_client, use_context):
    login = Login(url="https://shop.test/", steps=[Action("click", "a")], signed_in="h1")
    use_context(logins={"shop": login})
    page = document(admin_client.post(url("add"), {"url": "shop.test", "login": "other"}))
    assert page.xpath("//select[@name='login'][@aria-invalid]/option/@value") == ["", "shop"]
    admin_client.post(url("add"), {"url": "shop.test", "login": "shop"})
    assert Operation.objects.get().request.login == "shop"


def test_a_form_opens_though_the_context_factory_raises(admin_client, use_context):
    use_context(s3cret=True)
    shown = admin_client.get(url("add")).text
    assert "raised TypeError" in shown
    assert "s3cret" not in shown
