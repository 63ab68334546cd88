"""Does a worker's job in a test's own thread, and so inside its transaction."""

from datetime import datetime

from django_browser_ops.api.inline_crawls import InlineCrawl
from django_browser_ops.crawling import watching
from django_browser_ops.crawling.visit import visit_of
from django_browser_ops.crawling.wrapping_up import wrap_up_ended
from django_browser_ops.db.clock import database_now
from django_browser_ops.models import Crawl, Watch
from django_browser_ops.models.backlog import next_of, waiting_actors
from django_browser_ops.models.crawl_states import CrawlState, WatchState
from django_browser_ops.runner.attempt import attempt


def perform_waiting() -> None:
    """Perform the operations, crawls and checks that wait, and those that their signals ask for."""
    began = database_now()
    while _perform_operations() or _perform_crawls() or _start_checks(began):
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
    waiting = filter(None, map(next_of, list(waiting_actors())))
    endings = [attempt(*each, visit_of=visit_of) for each in waiting]
    return any(ending != "deferred" for ending in endings)


def _perform_crawls() -> bool:
    for job in (running := list(Crawl.objects.filter(state=CrawlState.RUNNING))):
        InlineCrawl(job).perform()
    return bool(wrap_up_ended() or running)


def _start_checks(due_by: datetime) -> bool:
    for watch_id in (due := watching.due_watches(due_by)):
        watching.start_check(watch_id)
    return bool(due)
