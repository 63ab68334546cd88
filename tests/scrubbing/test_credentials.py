"""Credentials are scrubbed, and nothing else is."""

import base64
import json
import random
from urllib.parse import quote

import pytest

from django_browser_ops import Secret
from django_browser_ops.backends import FakeBackend, FakePage
from django_browser_ops.models import Artifact
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.scrubbing import scrub
from django_browser_ops.scrubbing.redaction import Redactor
from django_browser_ops.scrubbing.session_tokens import tokens_in

URL = "https://shop.test/"
TOKEN = "k3J9xQ7mPz2LwV8tRb5N"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI3In0.c2lnbmF0dXJl"
SESSION = {"cookies": [{"name": "sessionid", "value": "abcdef123456"}]}


def tokens(name, value, **flags):
    return set(tokens_in({"cookies": [{"name": name, "value": value, **flags}]}))


@pytest.mark.parametrize("is_guarded", [False, True])
@pytest.mark.parametrize(
    "value",
    [
        "blue-teapot-2000",
        "samsung-qe55q80catxxu-tv",
        "https://shop.test/p/blue-teapot?page=2",
        quote("https://shop.test/p/blue-teapot", safe=""),
        "/docs/getting-started/",
        "SKU-2024-0012",
        "B08N5WRWNW",
        "Keizersgracht 123, 1015 CJ Amsterdam",
        "ada@example.com",
        "Nederlands",
        "America/Los_Angeles",
        "2026-12-30T10:00:00Z",
        '{"city": "Amsterdam", "id": "0b9f6c1e-7a52-4c1d-9a0e-3f6d2b8c4e71"}',
    ],
)
def test_a_preference_is_no_token(value, is_guarded):
    assert tokens("choice", value, httpOnly=is_guarded) == set()


@pytest.mark.parametrize(
    "value",
    [
        TOKEN,
        json.dumps({"user": "Ada Lovelace", "t": TOKEN}),
        quote(json.dumps({"user": {"accessToken": TOKEN}})),
        json.dumps({"state": json.dumps({"token": TOKEN})}),
        "base64-" + base64.b64encode(json.dumps({"access_token": TOKEN}).encode()).decode(),
        f"lang=nl&t={TOKEN}",
        f"{URL}back?token={TOKEN}",
        quote(f"s:{TOKEN}.c2lnbmF0dXJl"),
        f"Bearer {TOKEN}",
    ],
)
def test_a_token_is_found_inside_a_value_of_any_name(value):
    assert TOKEN in tokens("x", value)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("current_org", "3f2b8c1e-1111-4222-8333-444455556666"),
        ("is_auth", "authenticated"),
        ("remember_me", "ada@example.com"),
        ("last_session", "intro-to-python"),
        ("ticket", "PROJ-12345"),
        ("last_page", "iPhone15ProMax256GB"),
    ],
)
def test_a_name_makes_no_token_of_what_pages_are_about(name, value):
    assert tokens(name, value) == set()


def test_a_name_hides_no_token():
    token = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"
    for name in ("production", "app_production_user", "_productboard", "last_session"):
        assert token in tokens(name, token)
    assert token in tokens("product_portal", token, httpOnly=True)
    assert token in tokens("u", f"id={token}")


def test_random_values_are_tokens_whatever_their_name():
    chance = random.Random(0)
    for _ in range(300):
        raw = chance.randbytes(24)
        for value in (raw.hex(), *(f(raw).decode() for f in (base64.b64encode, base64.b32encode))):
            assert value in tokens("x", value)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("$1,234.50, 12345, 0.234, AB234", "$1,234.50, 12345, 0.234, AB234"),
        ("$234 or 234 € or USD 234", "$234 or 234 € or USD 234"),
        ("$1,<b>234</b>.50", "$1,234.50"),
        ("1 234 567 pieces", "[redacted] pieces"),
        ("CVV 234.", "CVV [redacted]."),
        ("<p>12</p><p>234</p><p>5</p>", "12 [redacted] 5"),
        ("?a=%20234&b", "?a=%20[redacted]&b"),
    ],
)
def test_a_short_secret_is_never_taken_out_of_another_value(html, text):
    page = scrub(Snapshot.from_html(html, url=URL), Redactor(["234"]))
    assert " ".join(page.text(page.root).split()) == text


@pytest.mark.parametrize("is_in_use", [False, True])
def test_a_short_secret_changes_no_number(browse, use_context, is_in_use):
    backend = FakeBackend({URL: "<p id=price>$1,234.50</p><p id=n>234</p><p id=of>234 of 500</p>"})
    backend.secrets = ["234"] * is_in_use
    use_context(backend=backend, secrets={"code": Secret("234", ["https://other.test"])})

    def number(selector):
        schema = {"type": "object", "properties": {"n": {"type": "number", "x-selector": selector}}}
        return (browse(URL, schema=schema).data or {}).get("n")

    assert number("#price") == 1234.5
    assert number("#n") == (None if is_in_use else 234)
    assert number("#of") != 500


def test_the_tokens_that_an_app_fetches_are_scrubbed_everywhere(browse, use_context):
    kept = {"nextPageToken": "CAoQAA12345", "token_type": "Bearer", "sku": "AB-1234-XL"}
    responses = {
        f"{URL}echo": {"seen": TOKEN},
        f"{URL}oauth": {"access_token": TOKEN, "refreshToken": "refresh-me", "who": JWT, **kept},
        f"{URL}rows?api_key=key-12345678": [],
    }
    html = f"""<meta name=api-token content=meta-12345678><p>Yours is {TOKEN}</p>
        <script>state = {{"id_token": "script-12345678"}}</script>
        <a href="/next?access_token=link-12345678">Next</a>"""
    page = FakePage(html, responses=responses, final_url=f"{URL}#id_token=url-12345678")
    use_context(backend=FakeBackend({URL: page}), storage_state=SESSION)
    result = browse(URL, capture=["html", "responses"])
    stored = json.dumps([result.data, result.final_url])
    for artifact in Artifact.objects.all():
        with artifact.file.open() as file:
            stored += file.read().decode()
    assert [each for each in (TOKEN, JWT, "refresh-me", "-12345678") if each in stored] == []
    assert all(each in stored for each in kept.values())
