import json

import pytest

from django_browser_ops import Budget
from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.request import Request

PRICE = {"type": "object", "properties": {"price": {"type": "number", "x-selector": ".price"}}}


def request(**arguments):
    return Request.parse(**{"kind": "inspect", "url": "https://example.com/"} | arguments)


@pytest.mark.parametrize(
    ("field", "arguments"),
    [
        ("kind", {"kind": "act"}),
        ("kind", {"kind": None}),
        ("url", {"url": "not a url"}),
        ("budget", {"budget": {"max_seconds": 1}}),
        ("schema", {"kind": "extract"}),
        ("schema", {"schema": PRICE}),
        ("instruction", {"instruction": "x" * 10_001}),
        ("instruction", {"instruction": "a\0b"}),
        ("max_bytes", {"max_bytes": 0}),
        ("wait_for", {"wait_for": "div["}),
        ("wait_for", {"wait_for": " "}),
        ("content", {"content": "article"}),
        ("scroll", {"scroll": True}),
        ("scroll", {"scroll": 501}),
        ("capture", {"capture": "screenshot"}),
        ("capture", {"capture": ["video"]}),
    ],
)
def test_a_bad_argument_is_named(field, arguments):
    with pytest.raises(InvalidInput, match=field):
        request(**arguments)


@pytest.mark.parametrize("selector", ["ul:has(> li.done)", "a:not(.x, .y)", '[lang="en" i]'])
def test_modern_selectors_are_accepted(selector):
    assert request(wait_for=selector).wait_for == selector


def test_everything_that_shapes_the_work_changes_the_digest():
    variants = [
        {},
        {"url": "https://example.com/other"},
        {"budget": Budget(max_seconds=60)},
        {"instruction": "log in"},
        {"kind": "extract", "schema": PRICE},
        {"max_bytes": 1_000},
        {"wait_for": "h1"},
        {"content": "main"},
        {"capture": ["pdf"]},
        {"scroll": 3},
    ]
    assert len({request(**variant).digest for variant in variants}) == len(variants)


def test_spelling_does_not_change_the_digest():
    one = request(url=" HTTPS://Example.com:443\n", budget=Budget(max_seconds=5.0))
    assert one.digest == request(budget=Budget(max_seconds=5)).digest


def test_the_stored_form_and_its_digest_are_fixed():
    assert request().to_dict() == {"kind": "inspect", "url": "https://example.com/", "budget": {}}
    assert request().digest == "2f716913ba2cf618b20ea8c074e5528ade9434231edc516e8cc189c159039498"


def test_a_request_survives_storage():
    before = request(kind="extract", schema=PRICE, budget=Budget(max_steps=3), capture=["pdf"])
    after = Request.from_dict(json.loads(json.dumps(before.to_dict())))
    assert (after, after.digest) == (before, before.digest)


def test_max_bytes_only_tightens():
    assert request(max_bytes=10**6).full_budget(Budget(max_bytes=500)).max_bytes == 500
    assert request(max_bytes=100).full_budget(Budget(max_bytes=500)).max_bytes == 100
