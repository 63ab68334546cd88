import contextlib
import json

import pytest
from django.db import transaction

from django_browser_ops import Budget
from django_browser_ops.errors import NotAuthorized
from django_browser_ops.models import Event, Operation
from tests.support.operations import at_once, deliver, history, reserved, stored

TITLE = {"type": "string", "x-selector": "h1"}
SCHEMA = {"type": "object", "properties": {"title": TITLE, "a": TITLE}}


def test_a_key_attaches_to_its_operation(db):
    first = reserved(idempotency_key="k")
    assert reserved(idempotency_key="k") == first
    assert history(first) == [("reserved", 0)]


def test_a_key_gives_the_stored_result_once_there_is_one(db, fake):
    deliver(reserved(idempotency_key="k"))
    assert reserved(idempotency_key="k").result.status == "ok"


def test_without_a_key_each_call_is_an_operation(db):
    assert reserved() != reserved()


def test_each_actor_has_its_own_keys(db):
    assert reserved(idempotency_key="k") != reserved(idempotency_key="k", actor_id="user:2")


@pytest.mark.parametrize(
    "change",
    [
        {"run_id": "run:2"},
        {"url": "https://shop.test/?page=2"},
        {"kind": "extract", "schema": SCHEMA},
        {"budget": Budget(max_seconds=5)},
        {"budget": Budget(max_seconds=60)},
        {"budget": Budget(max_concurrent=1)},
        {"instruction": "buy"},
        {"max_bytes": 5_000},
        {"wait_for": "h1"},
        {"content": "main"},
        {"capture": ["screenshot"]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_key_is_bound_to_its_run_and_request(db, change):
    first = reserved(idempotency_key="k")
    with pytest.raises(NotAuthorized, match="idempotency_key"):
        reserved(idempotency_key="k", **change)
    assert Operation.objects.get() == first


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({}, {"url": "HTTPS://Shop.Test:443"}),
        ({}, {"budget": Budget(), "content": "page", "capture": []}),
        ({"budget": Budget(max_seconds=5)}, {"budget": Budget(max_seconds=5.0)}),
        (
            {"kind": "extract", "schema": SCHEMA},
            {"kind": "extract", "schema": json.loads(json.dumps(SCHEMA, sort_keys=True))},
        ),
    ],
)
def test_another_spelling_is_the_same_request(db, one, other):
    assert reserved(idempotency_key="k", **one) == reserved(idempotency_key="k", **other)


def test_a_key_outlives_a_change_of_the_default_budget(db, configure):
    first = reserved(idempotency_key="k")
    configure(BUDGET={"max_seconds": 5})
    assert reserved(idempotency_key="k") == first


def test_the_stored_request_keeps_its_digest_and_its_order(db):
    operation = stored(reserved(kind="extract", schema=SCHEMA, capture=["pdf"], max_bytes=900))
    assert operation.request.digest == operation.request_digest
    assert list(operation.request.schema["properties"]) == ["title", "a"]


@pytest.mark.parametrize("around", [contextlib.nullcontext, transaction.atomic])
def test_sixteen_simultaneous_enqueues_of_one_key_make_one_row(transactional_db, around):
    def ask(_):
        with around():
            return reserved(idempotency_key="k").pk

    assert set(at_once(16, ask)) == {Operation.objects.get().pk}
    assert Event.objects.count() == 1


@pytest.mark.parametrize("around", [contextlib.nullcontext, transaction.atomic])
def test_sixteen_simultaneous_enqueues_of_sixteen_keys_all_succeed(transactional_db, around):
    def ask(index):
        with around():
            return reserved(idempotency_key=str(index)).pk

    assert len(set(at_once(16, ask))) == Operation.objects.count() == 16


def test_of_two_requests_racing_for_a_key_only_one_is_accepted(transactional_db):
    def ask(index):
        with contextlib.suppress(NotAuthorized):
            return reserved(idempotency_key="k", url=f"https://shop.test/{index % 2}").url

    assert [url for url in at_once(8, ask) if url] == [Operation.objects.get().url] * 4
