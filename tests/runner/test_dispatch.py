import signal

import pytest
from django.db import transaction

from django_browser_ops import cancel
from django_browser_ops.runner.dispatch import dispatch_lost
from tests.support.operations import deliver, message, reserved, stored

pytestmark = pytest.mark.django_db(transaction=True)


def test_the_message_is_four_strings_sent_after_the_commit_with_no_retry(queue):
    with transaction.atomic():
        operation = reserved()
        assert queue.count == 0
    [job] = queue.jobs
    assert job.func_name == "django_browser_ops.jobs.perform"
    assert (list(job.args), job.kwargs) == (list(message(operation).values()), {})
    assert job.retries_left is None


def test_a_rollback_sends_nothing(queue):
    with transaction.atomic():
        reserved()
        transaction.set_rollback(True)
    assert queue.connection.keys() == []


def test_an_actor_has_one_message_and_its_job_sends_the_next(queue, fake):
    first, second, _ = reserved(), reserved(), reserved()
    assert queue.pop_job_id() == str(first.pk)
    assert queue.count == 0
    assert deliver(first) == "closed"
    assert queue.job_ids == [str(second.pk)]


def test_a_message_whose_operation_is_over_still_leads_to_the_actors_next(queue, fake):
    first = reserved()
    cancel(first.pk, actor_id=first.actor_id)
    second = reserved()
    assert (queue.pop_job_id(), queue.count) == (str(first.pk), 0)
    assert deliver(first) == "cancelled"
    assert queue.job_ids == [str(second.pk)]


def test_lost_messages_are_sent_again_once(queue):
    operations = [reserved(actor_id=actor) for actor in "abc"]
    queue.connection.flushall()
    assert [dispatch_lost(), dispatch_lost()] == [3, 0]
    assert queue.job_ids == [str(each.pk) for each in operations]


def test_enqueue_commits_while_redis_is_down(queue, redis_server):
    reserved(actor_id="early")
    redis_server.stop()
    operation = reserved()
    assert stored(operation).state == "reserved"
    assert dispatch_lost() == 0
    redis_server.start()
    assert dispatch_lost() == 2
    assert str(operation.pk) in queue.job_ids


@pytest.mark.slow
def test_a_hanging_redis_is_waited_for_once_and_not_for_each_operation(queue, redis_server, caplog):
    reserved(actor_id="early")
    redis_server.process.send_signal(signal.SIGSTOP)
    try:
        with transaction.atomic():
            operations = [reserved(actor_id=actor) for actor in "abc"]
        assert dispatch_lost() == 0
    finally:
        redis_server.process.send_signal(signal.SIGCONT)
    assert [stored(each).state for each in operations] == ["reserved"] * 3
    assert caplog.text.count("Redis is away") == 1
