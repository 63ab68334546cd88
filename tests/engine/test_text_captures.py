"""``capture=["html"]`` and ``["responses"]`` are scrubbed, bounded and never served as a page."""

import gzip
import json

import pytest

from django_browser_ops import Budget, Secret
from django_browser_ops.backends import Capabilities, FakeBackend, FakePage, StagehandBackend
from django_browser_ops.models import Operation
from django_browser_ops.values.files import MAX_FILE_BYTES, MAX_RESPONSES
from tests.admin.pages import url as admin_url
from tests.support.site import Reply

URL = "https://example.com/"
SECRET, CARD = "Tea&Scönes/42", "4111111111111111"


def content(kind):
    with Operation.objects.get().artifacts.get(kind=kind).file.open() as file:
        return file.read().decode()


@pytest.fixture
def capture(browse, use_context):
    def capture(kind, html="<p>Tea</p>", responses=(), **arguments):
        secrets = {"word": Secret(SECRET, [URL]), "card": Secret(CARD, [URL])}
        page = FakePage(html, responses=dict(responses))
        use_context(backend=FakeBackend({URL: page}), secrets=secrets)
        return browse(URL, capture=[kind], **arguments)

    return capture


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("<p>Tea&amp;Scönes/42 &amp; more</p>", "<p>[redacted] &amp; more</p>"),
        ("<p>&#84;ea&#x26;Sc&ouml;nes&sol;42.</p>", "<p>[redacted].</p>"),
        ("<p>A <b>Tea&amp;</b><!-- -->Scönes/<i>42</i>.", "<p>A <b>[redacted]</b><!-- --><i></i>."),
        ('<a href="?k=%54ea%26Sc%C3%B6nes%2F42&x">', '<a href="?k=[redacted]&x">'),
        (r'<script>k="Tea\u0026Sc\xf6nes\/42"</script>', '<script>k="[redacted]"</script>'),
        (
            r'<script>k="\"Tea\\u0026Scönes\\\/42\""</script>',
            r'<script>k="\"[redacted]\""</script>',
        ),
        ('<input value="a>b" TYPE=password name=p>', "<input TYPE=password name=p>"),
        ('<input title="type=password" value=a>', '<input title="type=password" value=a>'),
    ],
)
def test_html_loses_its_secrets_and_nothing_else(capture, written, kept):
    assert capture("html", f"<h1>Tea</h1>{written}").status == "ok"
    assert content("html") == f"<h1>Tea</h1>{kept}"


def test_html_is_stored_and_served_as_plain_text(capture, admin_client):
    result = capture("html")
    assert Operation.objects.get().artifacts.get().file.name.endswith("/html.txt")
    response = admin_client.get(admin_url("artifact", result.operation_id, "html"))
    assert response.getvalue() == b"<p>Tea</p>"
    assert response["Content-Type"] == "text/plain; charset=utf-8"
    assert response["Content-Disposition"] == 'attachment; filename="html.txt"'
    assert response["X-Content-Type-Options"] == "nosniff"


def test_html_past_the_limit_is_an_error(capture, monkeypatch):
    monkeypatch.setattr(FakeBackend, "capture_html", lambda *_, **__: "a" * (MAX_FILE_BYTES + 1))
    assert capture("html").error.message == "The html is larger than 20,000,000 bytes."


def test_responses_lose_secrets_in_urls_keys_numbers_and_nested_text(capture):
    body = {SECRET: [int(CARD), 7, True], "inner": r'"Tea\u0026Scönes/42"'}
    assert capture("responses", responses={f"{URL}?card={CARD}": body}).status == "ok"
    scrubbed = {"[redacted]": ["[redacted]", 7, True], "inner": '"[redacted]"'}
    assert json.loads(content("responses")) == [
        {"url": f"{URL}?card=[redacted]", "status": 200, "method": "GET", "body": scrubbed}
    ]


def test_responses_past_the_limit_are_left_out_and_the_result_says_so(capture):
    result = capture("responses", responses={f"{URL}{n}": n for n in range(MAX_RESPONSES + 1)})
    (warning,) = result.warnings
    assert (result.status, warning.code) == ("truncated", "CAPTURE_INCOMPLETE")
    assert warning.message.endswith(f"{URL}{MAX_RESPONSES}")
    assert len(json.loads(content("responses"))) == MAX_RESPONSES


@pytest.mark.parametrize("kind", ["html", "responses"])
def test_each_takes_a_step(capture, kind):
    assert capture(kind, budget=Budget(max_steps=2)).error.code == "BUDGET_EXHAUSTED"


def test_both_are_kept_when_the_read_fails(browse, use_context):
    use_context(backend=FakeBackend({URL: "<p>Tea</p>"}))
    assert browse(URL, only="h1", capture=["html", "responses"]).error.code == "ELEMENT_NOT_FOUND"
    assert (content("html"), content("responses")) == ("<p>Tea</p>", "[]")


def test_a_backend_that_knows_only_pictures_is_not_asked(browse, fake):
    fake.capabilities = Capabilities(enforces_egress=True, capture=True)
    assert browse(URL, capture=["html"]).error.message == "FakeBackend cannot capture html."
    assert fake.calls == []


APP = """<!DOCTYPE html><html lang=en><h1>Shop</h1><div></div><input type=password><script>
const get = (path, options) => fetch(path, options).then((response) => response.text());
(async () => {
  for (const path of ["/moved", "/text", "/mislabelled", "/empty", "/huge"]) await get(path);
  await get("/search", { method: "POST", body: "q" });
  document.querySelector("input").setAttribute("value", "ty" + "ped");
  document.querySelector("div").attachShadow({ mode: "open" }).innerHTML = "<p>" + "Drawn";
  document.body.id = "done";
})();
</script>"""


@pytest.mark.browser
@pytest.mark.parametrize("backend", [None, StagehandBackend])
def test_a_browser_gives_what_it_drew_and_fetched(browse, site, use_context, backend):
    cookie, as_json = "s3ss10nT0ken9", {"content_type": "application/json"}
    use_context(secrets={"word": Secret(SECRET, [site.url()])}, backend=backend and backend())
    site.serve("/moved", status=302, headers={"Location": "/me"})
    headers = {"Set-Cookie": f"id={cookie}; HttpOnly", "Cache-Control": "no-store"}
    site.serve("/me", json.dumps({"id": cookie}), headers=headers, **as_json)
    site.serve("/text", "<p>No JSON</p>")
    site.serve("/mislabelled", '["thé €あ"]', content_type="text/plain")
    site.serve("/empty", status=204, **as_json)
    site.serve("/huge", lambda _: Reply(json.dumps("a" * MAX_FILE_BYTES), **as_json))
    site.serve("/search", '{"error": "café"}', status=422, **as_json)

    result = browse(
        site.serve("/", APP),
        capture=["html", "responses"],
        wait_for="#done",
        budget=Budget(max_seconds=150),
    )

    assert json.loads(content("responses")) == [
        {"url": site.url("/me"), "status": 200, "method": "GET", "body": {"id": "[redacted]"}},
        {"url": site.url("/mislabelled"), "status": 200, "method": "GET", "body": ["thé €あ"]},
        {"url": site.url("/search"), "status": 422, "method": "POST", "body": {"error": "café"}},
    ]
    assert result.warnings[-1].message.endswith("/huge")
    assert {site.hits(path) for path in site.routes} == {1}
    assert content("html").startswith(
        '<!DOCTYPE html><html lang="en"><head></head><body id="done"><h1>Shop</h1>'
        '<div><template shadowrootmode="open"><p>Drawn</p></template></div><input type="password">'
    )


READERS = """<h1>Shop</h1><script>(async () => {
  await fetch("/unread");
  await fetch("/blob", { method: "HEAD" });
  await (await fetch("/blob")).blob();
  const reader = (await fetch("/stream")).body.getReader();
  while (!(await reader.read()).done);
  const request = new XMLHttpRequest();
  request.open("GET", "/xhr");
  request.onload = () => (document.body.id = "done");
  request.send();
})()</script>"""


@pytest.mark.browser
def test_a_response_is_kept_however_the_page_reads_it(browse, site):
    names = ["before", "blob", "stream", "unread", "xhr"]
    headers = {"Cache-Control": "no-store", "Content-Encoding": "gzip"}
    for name in names:
        body = gzip.compress(json.dumps(name).encode())
        site.serve(f"/{name}", body, content_type="application/json", headers=headers)
    site.serve("/next", READERS)
    leaving = "<script>fetch('/before').then(r => r.json()).then(() => location = '/next')</script>"

    result = browse(site.serve("/", leaving), capture=["responses"], wait_for="#done")

    assert (result.status, result.warnings) == ("ok", [])
    assert sorted(each["body"] for each in json.loads(content("responses"))) == names
