"""Reading a list of URLs as crawls, in a way that can be interrupted and resumed.

Each crawl gets the next lines for which the run has no result. A line's result is always that of
its own request. So a line that a crawl took for another's page, because only its fragment differs
or another line redirects to it, is left for the next crawl.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any
from uuid import UUID

from django.db import connections
from django.db.models import Q

from django_browser_ops.api.crawls import cancel_crawl
from django_browser_ops.api.inline import abort
from django_browser_ops.api.inline_crawls import InlineCrawl, start_or_resume
from django_browser_ops.db.pooling import release_connections
from django_browser_ops.errors import BrowserOpsError, Cancelled, NavigationFailed
from django_browser_ops.management.browsing.flags import Flags
from django_browser_ops.management.browsing.inputs import Line
from django_browser_ops.management.console import MAX_CONCURRENCY
from django_browser_ops.models import Crawl, Operation
from django_browser_ops.models.crawl_states import CrawlState, PageState
from django_browser_ops.values.crawl_plan import CrawlPlan
from django_browser_ops.values.request import Request
from django_browser_ops.values.result import Result

Record = dict[str, Any]

LOOK_AHEAD = 500
"""The most lines of one crawl, and so how far the work gets ahead of a slow line."""
POLL_SECONDS = 0.1
_PLAN: dict[str, Any] = {"robots": False, "delay": 0, "retries": 0}
# A crawl cancels the operations that it postpones or has not started. Those visited nothing.
_IS_FINAL = (
    ~Q(error_code=Cancelled.code)
    | Q(cancel_requested=True, started_at__isnull=False)
    | Q(crawl_pages__state=PageState.ERROR)
)


class _Entry:
    """A line, its request's digest, and its result or error once that is known."""

    def __init__(self, line: Line, template: Request) -> None:
        self.number = line.number
        self.url = self.digest = ""
        self.ending: Result | BrowserOpsError | None = None
        try:
            self.url = line.url()
            self.digest = replace(template, url=self.url).digest
        except BrowserOpsError as error:
            self.ending = error

    def record(self) -> Record:
        record: Record = {"line": self.number, "url": self.url or None}
        if isinstance(self.ending, Result):
            return record | self.ending.to_dict()
        assert self.ending
        failure = Result.from_error(UUID(int=0), self.ending)
        return record | failure.to_dict() | {"operation_id": None}


class ListReader:
    """Reads each line of a list as the flags say."""

    def __init__(self, flags: Flags) -> None:
        self._flags = flags
        # The threads enforce --concurrency. In the budget it would be part of each request, and a
        # run could not be resumed with another value.
        self._arguments = flags.page_arguments(max_concurrent=MAX_CONCURRENCY)
        self._template = Request.parse(url="https://each-line.invalid/", **self._arguments)
        self._window: deque[_Entry] = deque()
        self._stopping = False

    def interrupt(self) -> None:
        """Stop once the running operations finish; on a second call, abort them."""
        if self._stopping:
            abort("The run was aborted")
        self._stopping = True

    def records(
        self, lines: Iterable[Line], *, on_progress: Callable[[int], None]
    ) -> Generator[Record, None, None]:
        """Yield a record for each line that was finished, in the list's order.

        ``on_progress`` is told how many lines are finished, with those that wait for earlier ones.
        """
        window, yielded = self._window, 0
        entries = (_Entry(line, self._template) for line in lines)
        while not self._stopping:
            window.extend(islice(entries, LOOK_AHEAD - len(window)))
            if not window:
                return
            with closing(self._read_window()) as looks:
                for _ in looks:
                    on_progress(yielded + len(window) - len(self._unread()))
                    while window and window[0].ending:
                        yielded += 1
                        yield window.popleft().record()
        yield from (entry.record() for entry in window if entry.ending)

    def _read_window(self) -> Generator[None, None, None]:
        """Crawl the lines that have no result, and yield whenever some may have got one."""
        self._collect()
        yield
        if self._stopping or not (unread := self._unread()):
            return
        urls = list(dict.fromkeys(entry.url for entry in unread))
        joined = self._crawl_under_way(urls)
        job = joined or self._start(urls)
        yield from self._perform(job)
        if self._stopping:
            return
        if job.state == CrawlState.CANCELLED:
            raise Cancelled("The list's crawl was cancelled. The same --run goes on.")
        if not (joined or any(entry.ending for entry in unread)):  # Another would do no better.
            for entry in unread:
                entry.ending = NavigationFailed("The URL cannot be asked for.", retryable=False)

    def _crawl_under_way(self, urls: list[str]) -> Crawl | None:
        """Return the crawl of a killed or a parallel command that is to read any of these URLs."""
        running = Crawl.objects.filter(
            actor_id=self._flags.actor, run_id=self._flags.run, state=CrawlState.RUNNING, watch=None
        )
        for job in running:
            if (
                replace(job.plan, max_age=None) == CrawlPlan(**_PLAN)
                and replace(job.request, url=self._template.url).digest == self._template.digest
                and job.pages_in(PageState.WAITING, PageState.RUNNING).filter(url__in=urls).exists()
            ):
                return job
        return None

    def _start(self, urls: list[str]) -> Crawl:
        flags = self._flags
        own = {"actor_id": flags.actor, "run_id": flags.run, "urls": urls, "max_age": flags.max_age}
        return start_or_resume(own | _PLAN | self._arguments, by_run=True)[0]

    def _perform(self, job: Crawl) -> Iterator[None]:
        def perform() -> None:
            try:
                crawl = InlineCrawl(job, give_up=lambda: self._stopping)
                crawl.perform(concurrency=self._flags.concurrency)
                if job.state == CrawlState.RUNNING:  # Or workers would read the rest.
                    cancel_crawl(job.pk, actor_id=job.actor_id)
            finally:
                connections.close_all()

        with ThreadPoolExecutor(1) as pool:
            work, is_done = pool.submit(perform), False
            try:
                while not is_done:
                    release_connections()
                    is_done = bool(wait([work], POLL_SECONDS).done)
                    self._collect()
                    yield
            except BaseException:
                self._stopping = True
                raise
            work.result()

    def _collect(self) -> None:
        """Give each line the result that the run has for it: its own, or one within max_age."""
        unread, run_id = self._unread(), self._flags.run
        finished = Operation.objects.filter(
            _IS_FINAL,
            Q(run_id=run_id) | Q(crawl_pages__crawl__run_id=run_id),
            request_digest__in={entry.digest for entry in unread},
            actor_id=self._flags.actor,
        ).exclude(outcome="")
        results = {each.request_digest: each.result for each in finished.order_by("finished_at")}
        for entry in unread:
            entry.ending = results.get(entry.digest)

    def _unread(self) -> list[_Entry]:
        return [entry for entry in self._window if entry.ending is None]
