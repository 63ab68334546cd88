from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, connections, transaction
from django.test.utils import CaptureQueriesContext

from django_browser_ops import cancel, rerun, run
from django_browser_ops.errors import InvalidInput
from django_browser_ops.lifecycle.retention import prune
from django_browser_ops.models import Operation
from django_browser_ops.runner.reaper import reap
from tests.support.operations import ACTOR, REQUEST, reserved

pytestmark = pytest.mark.django_db(transaction=True, databases=["default", "other"])


class Router:
    def db_for_write(self, model, **hints):
        return "other" if model._meta.app_label == "django_browser_ops" else None

    db_for_read = db_for_write


@pytest.fixture(autouse=True)
def routed(settings):
    settings.DATABASE_ROUTERS = [f"{__name__}.Router"]


def test_the_whole_life_of_an_operation_stays_on_its_database(fake):
    with CaptureQueriesContext(connection) as on_default:
        result = run(**REQUEST)
        again = rerun(result.operation_id, actor_id=ACTOR)
        assert cancel(again.pk, actor_id=ACTOR).wait(0).error.code == "CANCELLED"
        reap()
        assert Operation.objects.using("other").count() == 2
        assert prune(timedelta(0)) == 2
    assert result.status == "ok"
    assert len(on_default) == 0


def test_only_a_transaction_on_that_database_is_in_the_way(fake):
    with transaction.atomic():
        assert run(**REQUEST).status == "ok"
    with transaction.atomic(using="other"), pytest.raises(InvalidInput, match="transaction"):
        run(**REQUEST)


def test_dispatch_waits_for_the_commit_on_that_database(queue):
    with transaction.atomic(using="other"):
        reserved()
        assert queue.is_empty()
    assert len(queue) == 1


def test_missing_tables_name_the_database_to_migrate(monkeypatch):
    monkeypatch.setattr(connections["other"].introspection, "table_names", list)
    with pytest.raises(CommandError, match="migrate --database other"):
        call_command("browserops", "reap")
    monkeypatch.undo()  # Before the tables are emptied.
