"""What a release stored opens, whole, after an upgrade. ``record.py`` wrote it, on that release."""

import json
from pathlib import Path

import pytest
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from django_browser_ops import approve, enqueue, propose, reconcile, run
from django_browser_ops.backends import FakeBackend
from django_browser_ops.models import Operation
from tests.compatibility import scenario
from tests.support.proposals import outcomes, performed

APP = "django_browser_ops"
RELEASED = json.loads(Path(__file__).with_name("format_1.json").read_text())


@pytest.fixture(autouse=True)
def upgraded(transactional_db, configure, tmp_path, monkeypatch):
    """Put the release's rows in the release's tables, and migrate."""
    tables = MigrationExecutor(connection).migrate([(APP, "0001_initial")]).apps
    models = {name: tables.get_model(APP, name) for name in RELEASED["rows"]}
    with transaction.atomic(), connection.cursor() as cursor:
        for name, rows in RELEASED["rows"].items():
            models[name].objects.bulk_create(models[name](**row) for row in rows)
        for statement in connection.ops.sequence_reset_sql(no_style(), models.values()):
            cursor.execute(statement)
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    for name, content in RELEASED["files"].items():
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes.fromhex(content))
    monkeypatch.setattr(scenario, "backend", FakeBackend(scenario.backend.pages))
    configure(CONTEXT_FACTORY="tests.compatibility.scenario.context")


def stored(key):
    return Operation.objects.get(idempotency_key=key)


def test_every_result_reads_as_it_did():
    assert len(RELEASED["results"]) == 9
    for operation_id, was in RELEASED["results"].items():
        now = Operation.objects.get(pk=operation_id).result.to_dict()
        assert {name: now[name] for name in was} == was


def test_every_request_keeps_its_digest():
    for operation in Operation.objects.all():
        assert operation.request.digest == operation.request_digest


def test_every_key_attaches_to_its_operation():
    for key in scenario.CALLS:
        assert enqueue(**scenario.arguments(key)) == stored(key)
    assert propose(**scenario.proposal("used")).preview == stored("used")
    assert Operation.objects.count() == len(RELEASED["rows"]["Operation"])


def test_an_artifact_opens():
    with stored("inspected").artifacts.get().file.open() as file:
        assert file.read() == scenario.PICTURE


def test_a_pending_proposal_can_be_approved_and_acts(admin_user):
    result = performed(approve(stored("pending").proposal.pk, by=admin_user))
    assert (result.status, outcomes(result)) == ("ok", ["done", "done"])


def test_learned_selectors_still_spare_the_model():
    assert stored("learned").model_calls == 1
    result = run(**scenario.arguments("learned") | {"idempotency_key": "again"})
    assert (result.data, stored("again").model_calls) == ({"artisan": "Birchson"}, 0)


def test_an_unconfirmed_session_is_reconciled_by_its_stored_backend(monkeypatch, configure):
    configure(CONTEXT_FACTORY=None)
    monkeypatch.setattr(FakeBackend, "reconcile", lambda self, operation: "closed")
    assert stored("abandoned").state == "cleanup_pending"
    assert reconcile(stored("abandoned").pk).state == "closed"


def test_a_queued_job_runs(queue):
    job_id = str(stored("waiting").pk)
    job = {name: bytes.fromhex(value) for name, value in RELEASED["job"].items()}
    queue.connection.hset(f"rq:job:{job_id}", mapping=job)
    queue.push_job_id(job_id)
    assert queue.fetch_job(job_id).perform() == "closed"
    assert stored("waiting").result.data["title"] == "Stool"


def test_the_admin_shows_every_record(admin_client):
    for model in ("Operation", "Approval"):
        for row in RELEASED["rows"][model]:
            page = admin_client.get(f"/admin/{APP}/{model.lower()}/{row['id']}/change/")
            assert page.status_code == 200


def test_a_stored_page_can_be_chunked():
    result = stored("inspected").result
    assert [(chunk.text, chunk.url) for chunk in result.chunks()] == [
        (result.data["markdown"], result.final_url)
    ]
