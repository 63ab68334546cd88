"""What a release stored opens, whole, after an upgrade. ``record.py`` wrote it, on that release."""

import pytest

from django_browser_ops import approve, enqueue, propose, reconcile, run
from django_browser_ops.backends import FakeBackend
from django_browser_ops.errors import ApprovalRequired
from django_browser_ops.models import Operation
from tests.compatibility import scenario
from tests.compatibility.samples import APP, read, stored, upgrade

RELEASED = read("format_1.json")


@pytest.fixture(autouse=True)
def upgraded(transactional_db, configure, tmp_path, monkeypatch):
    upgrade(RELEASED, last_migration="0001_initial")
    for name, content in RELEASED["files"].items():
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes.fromhex(content))
    monkeypatch.setattr(scenario, "backend", FakeBackend(scenario.backend.pages))
    configure(CONTEXT_FACTORY="tests.compatibility.scenario.context")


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


def test_a_pending_proposal_has_expired_and_stays_readable(admin_user):
    approval = stored("pending").proposal
    assert [each.name for each in approval.targets] == ["Note", "Buy"]
    with pytest.raises(ApprovalRequired, match="expired"):
        approve(approval.pk, by=admin_user)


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
