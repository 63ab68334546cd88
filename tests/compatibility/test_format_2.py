"""Format 2's crawls, watches, logins and approvals open, whole, after an upgrade."""

import json
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from django_browser_ops import approve, crawl, enqueue, invoke, propose, run, watch
from django_browser_ops.db.transactions import from_now
from django_browser_ops.errors import ApprovalRequired
from django_browser_ops.models import Approval, Crawl, Host, Operation, Watch
from django_browser_ops.testing import check_watch, perform_waiting
from tests.compatibility import scenario_2 as shop
from tests.compatibility.samples import APP, read, stored, upgrade

RELEASED = read("format_2.json")


@pytest.fixture(autouse=True)
def upgraded(transactional_db, configure, settings, monkeypatch):
    upgrade(RELEASED, last_migration="0010_list_indexes")
    settings.SECRET_KEY = shop.SECRET_KEY
    monkeypatch.setattr(shop, "backend", shop.new_backend(shop.PAGES))
    configure(CONTEXT_FACTORY=f"{shop.__name__}.context")


def expired_keys():
    return {each.preview.idempotency_key for each in Approval.objects.all() if each.has_expired()}


def test_every_record_reads_as_it_did_and_every_key_attaches(admin_client):
    for operation in Operation.objects.all():
        assert operation.request.digest == operation.request_digest
        if was := RELEASED["results"].get(str(operation.pk)):
            assert {name: operation.result.to_dict()[name] for name in was} == was

    for call, calls in ((enqueue, shop.CALLS), (crawl, shop.CRAWLS), (watch, shop.WATCHES)):
        for key in calls:
            assert call(**shop.arguments(calls, key)).idempotency_key == key
    for key in shop.PROPOSALS:
        assert propose(**shop.proposal(key)).preview == stored(key)
    assert invoke(stored("standing").proposal.pk, **shop.use("Ada")) == stored("for Ada")

    for name, rows in RELEASED["rows"].items():
        assert apps.get_model(APP, name).objects.count() == len(rows)
    for name in ("Operation", "Approval", "Crawl", "Watch", "StoredLogin"):
        rows = [row for row in RELEASED["rows"][name] if not row.get("watch_id")]  # Not checks.
        pages = ["", *(f"{row['id']}/change/" for row in rows)]
        for page in pages:
            assert admin_client.get(f"/admin/{APP}/{name.lower()}/{page}").status_code == 200

    results = Crawl.objects.get(idempotency_key="default render").results()
    assert [each.status for each in results] == ["ok", "ok", "error"]
    change = Watch.objects.get(idempotency_key="data").changes.get()
    assert change.diff == [{"pointer": "/price", "before": "$20.00", "after": "$18.00"}]


def test_unfinished_work_goes_on_but_no_old_approval_acts(admin_user):
    # The sample's times may lie ahead of this machine's clock.
    Host.objects.all().update(**{f"{n}_until": from_now(-1) for n in ("reserved", "started")})
    Crawl.objects.filter(state="running").update(due_at=from_now(-1))
    assert expired_keys() == {"pending", "approved", "standing", "last use waits"}
    with pytest.raises(ApprovalRequired, match="expired"):
        approve(stored("pending").proposal.pk, by=admin_user)
    with pytest.raises(ApprovalRequired, match="expired"):
        invoke(stored("standing").proposal.pk, **shop.use("Eve"))

    perform_waiting()

    for action in (stored("approved").proposal.operation, stored("for Di")):
        assert action.result.error.code == "APPROVAL_REQUIRED"
    assert stored("waiting").result.data == {"price": "$20.00"}
    job = Crawl.objects.get(idempotency_key="unfinished")
    assert (job.state, len(list(job.results()))) == ("finished", 3)
    check_watch(prices := Watch.objects.get(idempotency_key="data"))
    assert (prices.changes.last().before, prices.value) == (
        {"price": "$18.00"},
        {"price": "$20.00"},
    )
    assert run(**shop.arguments(shop.CALLS, "signed in") | {"idempotency_key": None}).status == "ok"
    assert shop.backend.actions == []  # Nor did anything have to sign in again.
    assert approve(stored("not previewed").proposal.pk, by=admin_user).state == "reserved"


def test_results_migrate_back_and_forth_and_a_current_preview_is_not_expired(monkeypatch):
    Approval.objects.update(expires_at=from_now(3600))
    before = {each.pk: each.result for each in Operation.objects.exclude(idempotency_key="pending")}
    tables = MigrationExecutor(connection).migrate([(APP, "0011_turns_and_late_uses")]).apps
    pending = tables.get_model(APP, "Operation").objects.filter(idempotency_key="pending")
    result = json.loads(pending.get().result_json)
    result["data"]["version"] = 2
    pending.update(result_json=json.dumps(result))
    for name in ("0012_expire_old_approvals", "0015_move_results"):
        monkeypatch.setattr(import_module(f"{APP}.migrations.{name}"), "BATCH", 1)
    call_command("migrate", verbosity=0)
    assert expired_keys() == {"approved", "standing", "last use waits"}
    assert {pk: Operation.objects.get(pk=pk).result for pk in before} == before
