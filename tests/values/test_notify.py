import pytest

from django_browser_ops import Context
from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.notify import parse_notify


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        (" MAILTO:Owner+shop@Example.COM ", "mailto:Owner+shop@example.com"),
        ("owner@bücher.example", "mailto:owner@xn--bcher-kva.example"),
        ("mailto:owner%2Bshop@example.com", "mailto:owner+shop@example.com"),
        ("HTTPS://Hooks.example/a b?t=1#top", "https://hooks.example/a%20b?t=1"),
    ],
)
def test_an_address_is_stored_in_one_form(given, stored):
    assert parse_notify(given) == parse_notify([given, stored]) == (stored,)


@pytest.mark.parametrize(
    "given",
    [
        "mailto:",
        "mailto:s3cret@example.com,other@example.com",
        "mailto:s3cret@example.com?bcc=other@example.com",
        "mailto:s3cret@example.com%0ABcc:other@example.com",
        "hooks.example/s3cret",
        "ftp://hooks.example/s3cret",
        "https://user:s3cret@hooks.example/",
        [None],
        {"url": "https://hooks.example/s3cret"},
        ["https://hooks.example/s3cret"] * 21,
    ],
)
def test_a_wrong_address_is_refused_without_being_repeated(given):
    with pytest.raises(InvalidInput, match=r"^notify") as refusal:
        parse_notify(given)
    assert "s3cret" not in refusal.value.message


@pytest.mark.parametrize("secret", ["whsec_", "not base64!", b"a2V5"])
def test_a_secret_that_no_receiver_could_use_is_refused(secret):
    with pytest.raises(InvalidInput, match="webhook_secret"):
        Context(actor_id="a", run_id="r", webhook_secret=secret)
