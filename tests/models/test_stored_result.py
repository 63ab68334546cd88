"""Results live in a table of their own, and are read as if they were in the operation's row."""

import pickle

from django_browser_ops import run
from django_browser_ops.backends import FakeBackend
from django_browser_ops.models import Operation, StoredResult
from tests.support.operations import REQUEST, deliver, reserved


def test_a_list_of_operations_loads_its_results_at_once(
    transactional_db, fake, django_assert_num_queries
):
    for _ in range(3):
        deliver(reserved())
    reserved()
    operations = Operation.objects.order_by("created_at")
    for rows in (operations.all(), operations.iterator()):
        with django_assert_num_queries(2):
            assert [each.result and each.result.status for each in rows] == [*["ok"] * 3, None]
    with django_assert_num_queries(1):
        assert len(operations.defer("request_json")) == 4


def test_a_loaded_result_needs_no_query_so_async_code_may_read_it(
    transactional_db, fake, django_assert_num_queries
):
    deliver(refreshed := reserved())
    assert refreshed.result is None
    refreshed.refresh_from_db()
    fetched, partial = Operation.objects.get(), Operation.objects.only("outcome").get()
    expected = partial.result
    Operation.objects.all().delete()
    with django_assert_num_queries(0):
        assert refreshed.result == pickle.loads(pickle.dumps(fetched)).result == expected
    assert expected.status == "ok"
    assert not StoredResult.objects.exists()


def test_a_result_is_stored_compressed(transactional_db, use_context):
    html = "".join(f"<p>Größe {number} is in stock.</p>" for number in range(500))
    use_context(backend=FakeBackend({REQUEST["url"]: html}))
    markdown = run(**REQUEST).data["markdown"]
    assert "Größe 499" in markdown
    assert len(StoredResult.objects.get().compressed) < len(markdown) / 2
