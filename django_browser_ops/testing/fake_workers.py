"""Does a worker's job in a test's own thread, and so inside its transaction."""

from uuid import UUID

from django_browser_ops.api.inline_crawls import InlineCrawl
from django_browser_ops.crawling import watching
from django_browser_ops.crawling.visit import visit_of
from django_browser_ops.crawling.wrapping_up import wrap_up_ended
from django_browser_ops.db.clock import database_now
from django_browser_ops.models import Crawl, Watch
from django_browser_ops.models.backlog import Waiting, next_of, waiting_actors
from django_browser_ops.models.crawl_states import CrawlState, WatchState
from django_browser_ops.runner.attempt import attempt


def perform_waiting() -> None:
    """Perform the operations, crawls and checks that wait, and those that their signals ask for."""
    checked: set[UUID] = set()
    while _perform_operations() or _perform_crawls() or _start_checks(checked):
        pass


def check_watch(watch: Watch) -> None:
    """Perform a watch's next check now, whenever it is due, and refresh the watch.

    Args:
        watch: An active watch.
    """
    row = Watch.objects.filter(pk=watch.pk, state=WatchState.ACTIVE, running_check=None)
    row.update(due_at=database_now())
    perform_waiting()
    watch.refresh_from_db()


def _perform_operations() -> bool:
    waiting = _next_operations()
    endings = [attempt(*each, visit_of=visit_of) for each in waiting]
    # An action that was deferred until its turn makes way for its actor's next operation.
    return any(ending != "deferred" for ending in endings) or _next_operations() != waiting


def _next_operations() -> list[Waiting]:
    return list(filter(None, map(next_of, list(waiting_actors()))))


def _perform_crawls() -> bool:
    for job in (running := list(Crawl.objects.filter(state=CrawlState.RUNNING))):
        InlineCrawl(job).perform()
    return bool(wrap_up_ended() or running)


def _start_checks(checked: set[UUID]) -> bool:
    """Start each watch at most once, since a short interval or a mocked clock keeps it due."""
    due = Watch.objects.filter(due_at__lte=database_now()).values_list("pk", flat=True)
    fresh = [pk for pk in due.order_by("due_at") if pk not in checked][: watching.CHECKS_AT_ONCE]
    for watch_id in fresh:
        watching.start_check(watch_id)
    checked.update(fresh)
    return bool(fresh)
