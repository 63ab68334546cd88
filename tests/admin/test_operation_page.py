import uuid

import pytest

from django_browser_ops import errors
from django_browser_ops.admin import presentation
from django_browser_ops.admin.explanations import ADVICE
from django_browser_ops.backends import FakePage
from django_browser_ops.models import Operation
from tests.admin.pages import act, document, finished, silent, text, unknown, url
from tests.support.documents import PNG
from tests.support.operations import REQUEST, leased, reserved
from tests.support.results import store_dropped

pytestmark = pytest.mark.usefixtures("fake")

MARKUP = '<script>alert(1)</script><img src="//remote.test/x.png">'
ESCAPED = MARKUP.replace("<", "&lt;").replace('"', "&quot;")
HOSTILE = f"""<title>{ESCAPED}</title><meta name="description" content="{ESCAPED}">
<h1>{ESCAPED}</h1><a href="javascript:alert(1)">Go</a><a href="//remote.test/">{ESCAPED}</a>
<p>[Go](javascript:alert(1))</p><img src="//remote.test/y.png" alt="y"><button>{ESCAPED}</button>"""
HEADING = {"type": "object", "properties": {"name": {"type": "string", "x-selector": "h1"}}}


@pytest.fixture
def show(admin_client):
    return lambda operation: admin_client.get(url("change", operation.pk))


@pytest.fixture
def captured(fake):
    fake.pages[REQUEST["url"]] = FakePage("<p>Hi", files={"screenshot": PNG, "pdf": b"%PDF-1"})
    return finished(capture=["screenshot", "pdf"])


def assert_inert(response):
    page = document(response)
    assert not page.xpath("//*[@id='content']//script[contains(., 'alert')]")
    assert all(each.startswith(("/admin/", "/static/", "#", "?")) for each in links(page))


def links(page):
    return [each for each in page.xpath("//@href | //@src") if each not in ("/", "")]


def test_the_request_the_timeline_and_the_text_are_shown(show):
    shown = text(show(finished(idempotency_key="sku-1")))
    for words in (
        "https://shop.test/",
        "sku-1",
        "No browser was used.",
        "active 1 Session started",
    ):
        assert words in shown


def test_only_the_first_links_are_listed(show, fake, monkeypatch):
    monkeypatch.setattr(presentation, "MAX_ROWS", 2)
    fake.pages[REQUEST["url"]] = FakePage("<a href=/a>A</a> <a href=/b>B</a> <a href=/c>C</a>")
    page = document(show(finished()))
    assert page.xpath("//details[summary='Links (3)']//td[1]/text()") == ["A", "B"]


def test_each_value_stands_beside_its_evidence(show, fake):
    fake.pages[REQUEST["url"]] = FakePage("<h1>Kettle</h1>")
    page = document(show(finished(kind="extract", schema=HEADING)))
    (row,) = page.xpath("//tr[td/code='/name']")
    assert row.xpath(".//strong/text() | .//q/text()") == ['"Kettle"', "Kettle"]


def test_what_was_dropped_from_a_models_answer_is_shown_with_its_reason(show):
    operation = finished()
    assert "Dropped" not in text(show(operation))
    store_dropped(operation)
    cells = document(show(operation)).xpath("//tr[td/code='/stock']/td/text()")
    assert cells == ["Its quote does not state it"]


def test_what_the_model_cost_is_shown(show):
    operation = finished()
    assert "tokens" not in text(show(operation))
    Operation.objects.update(model_calls=2, tokens=1_234)
    assert "2 calls, 1,234 tokens" in text(show(operation))


def test_an_error_comes_with_advice_and_the_refused_hosts(show, fake):
    fake.before["navigate"] = errors.NotAuthorized("The policy refuses it.")
    operation = finished()
    Operation.objects.update(refused_hosts=["inner.test:80"])
    shown = text(show(operation))
    for words in ("The policy refuses it.", str(ADVICE["NOT_AUTHORIZED"]), "inner.test:80"):
        assert words in shown


def test_every_error_code_has_advice():
    assert {error.code for error in errors.BrowserOpsError.__subclasses__()} <= ADVICE.keys()


@pytest.mark.parametrize(
    ("make", "why", "refreshes"),
    [
        (reserved, "no worker is alive", True),
        (lambda: [leased() for _ in range(4)] and reserved(), "holds 4 of 4", True),
        (silent, "gone silent", True),
        (unknown, "not confirmed closed", True),
        (finished, "Session closed", False),
    ],
)
def test_the_page_says_why_and_refreshes_while_running(show, make, why, refreshes):
    response = show(make())
    assert why in text(response)
    assert bool(document(response).xpath("//meta[@http-equiv='refresh']")) == refreshes


@pytest.mark.parametrize("arguments", [{}, {"kind": "extract", "schema": HEADING}])
def test_what_came_from_a_page_stays_text(show, fake, arguments):
    fake.pages[REQUEST["url"]] = FakePage(HOSTILE)
    operation = finished(**arguments)
    Operation.objects.update(refused_hosts=[MARKUP])
    response = show(operation)
    assert text(response).count(MARKUP) > 1
    assert_inert(response)


def test_errors_and_names_stay_text_on_every_page(admin_client, show, fake):
    fake.before["navigate"] = errors.NavigationFailed(MARKUP)
    failed, waiting = finished(actor_id=MARKUP, run_id=MARKUP), reserved(actor_id=MARKUP)
    assert f"NAVIGATION_FAILED: {MARKUP}" in text(show(failed))
    assert_inert(show(failed))
    assert_inert(admin_client.get(url("changelist")))
    assert_inert(act(admin_client, "cancel", waiting))


def test_a_picture_is_shown_and_a_pdf_is_only_downloaded(staff, captured):
    client = staff("view")
    picture, pdf = (client.get(url("artifact", captured.pk, k)) for k in ("screenshot", "pdf"))
    assert (picture.getvalue(), picture["Content-Type"]) == (PNG, "image/png")
    assert (pdf.getvalue(), pdf["Content-Security-Policy"]) == (b"%PDF-1", "sandbox")
    assert pdf["Content-Disposition"].startswith("attachment")
    assert "private" in picture["Cache-Control"]


def test_nothing_is_served_to_those_who_may_not_view(client, staff, captured):
    outsider = staff("add", "cancel", "rerun")
    pages = [url("overview"), url("changelist"), url("change", captured.pk)]
    for address in [*pages, url("artifact", captured.pk, "screenshot")]:
        assert outsider.get(address).status_code == 403
        assert client.get(address).url.startswith("/admin/login/")


def test_a_file_that_the_storage_has_lost_is_said_to_be_missing(admin_client, captured):
    file = captured.artifacts.get(kind="screenshot").file
    file.storage.delete(file.name)
    response = admin_client.get(url("artifact", captured.pk, "screenshot"))
    assert response.status_code == 404
    assert "The file is missing" in response.text


def test_what_is_missing_is_not_found(admin_client, captured):
    captured.artifacts.get(kind="pdf").file.delete(save=False)
    missing = [url("artifact", captured.pk, kind) for kind in ("pdf", "image")]
    for address in [*missing, url("change", uuid.uuid4()), url("change", "nonsense")]:
        assert admin_client.get(address).status_code == 404
