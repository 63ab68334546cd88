"""``crawl`` and ``watch`` check their arguments, and are safe to repeat."""

from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from django.db import transaction

from django_browser_ops import acrawl, awatch, cancel_watch, crawl, watch
from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.models import Crawl, Operation, Watch

pytestmark = pytest.mark.django_db(transaction=True)

CALL = {"actor_id": "user:1", "run_id": "run:1", "url": "https://shop.test/"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"url": None}, "either url or urls"),
        ({"urls": ["https://shop.test/"]}, "either url or urls"),
        ({"url": None, "urls": "https://shop.test/"}, "urls must be a list"),
        ({"url": None, "urls": []}, "urls must hold"),
        ({"url": None, "urls": ["https://shop.test/", "ftp://x"]}, r"urls\[1\]"),
        ({"follow": "all"}, "follow"),
        ({"max_pages": 0}, "max_pages"),
        ({"max_pages": None}, "max_pages"),
        ({"max_depth": -1}, "max_depth"),
        ({"include": "docs"}, 'must start with "/"'),
        ({"robots": "no"}, "robots"),
        ({"delay": float("nan")}, "delay"),
        ({"retries": 99}, "retries"),
        ({"kind": "act"}, "kind"),
        ({"actor_id": ""}, "actor_id"),
    ],
)
def test_a_wrong_argument_of_crawl_is_named(arguments, cause):
    with pytest.raises(InvalidInput, match=cause):
        crawl(**CALL | arguments)
    assert not Crawl.objects.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "every"),
        ({"every": 0}, "every"),
        ({"every": "1h"}, "every"),
        ({"every": 60, "key": "sku"}, "needs a schema"),
        ({"every": 60, "max_age": 5}, "max_age"),
    ],
)
def test_a_wrong_argument_of_watch_is_named(arguments, cause):
    with pytest.raises(InvalidInput, match=cause):
        watch(**CALL | arguments)


@pytest.mark.parametrize(("call", "own"), [(crawl, {}), (watch, {"every": timedelta(hours=1)})])
def test_a_key_gives_the_same_job_only_for_the_same_request(call, own):
    arguments = CALL | own | {"idempotency_key": "k"}
    assert call(**arguments) == call(**arguments) != call(**arguments | {"actor_id": "user:2"})
    for difference in ({"run_id": "other"}, {"content": "main"}, {"max_pages": 5}):
        with pytest.raises(NotAuthorized, match="idempotency_key"):
            call(**arguments | difference)


def test_a_key_from_when_auto_was_the_default_attaches_only_to_the_same_call():
    arguments = CALL | {"idempotency_key": "k"}
    assert crawl(**arguments, render="auto") == crawl(**arguments)
    with pytest.raises(NotAuthorized, match="idempotency_key"):
        crawl(**arguments, render="browser")


def test_the_defaults():
    site, listed = crawl(**CALL), crawl(**CALL | {"url": None, "urls": [CALL["url"]]})
    watched = watch(**CALL, every=60)
    assert [job.plan.follow for job in (site, listed, watched)] == ["site", None, None]
    assert [job.request.render for job in (site, watched)] == ["browser", "browser"]


def test_nothing_starts_before_the_commit():
    with transaction.atomic():
        crawl(**CALL)
        assert not Operation.objects.exists()
    assert Operation.objects.get().kind == "robots"


def test_the_async_twins():
    assert async_to_sync(acrawl)(**CALL) == Crawl.objects.get()
    assert async_to_sync(awatch)(**CALL, every=60) == Watch.objects.get()


def test_the_key_of_a_cancelled_watch_is_refused(db):
    arguments = {"actor_id": "a", "run_id": "r", "url": "https://a.test/", "every": 60}
    cancel_watch(watch(**arguments, idempotency_key="k").pk, actor_id="a")
    with pytest.raises(InvalidInput, match="was cancelled"):
        watch(**arguments, idempotency_key="k")
