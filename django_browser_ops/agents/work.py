"""Submits and performs the work that the tools ask for, within what the host has allowed."""

import contextlib
import time
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from django_browser_ops.agents.callers import current_caller
from django_browser_ops.api import cancel_crawl, crawl, watch
from django_browser_ops.api.submission import submit
from django_browser_ops.conf import conf
from django_browser_ops.db.transactions import short_transaction, write_first
from django_browser_ops.errors import NotAuthorized
from django_browser_ops.models import Approval, Crawl, EarlierResults, Operation, Watch
from django_browser_ops.monitoring import live_workers
from django_browser_ops.search.indexing import complete
from django_browser_ops.search.searching import Findings, search
from django_browser_ops.search.sources import Source
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.request import KINDS, Request
from django_browser_ops.values.text import parse_uuid

PASSAGES_FOUND = 100
"""More than fit in a reply."""

call_id: ContextVar[str | None] = ContextVar("tool_call_id", default=None)


@dataclass(frozen=True, slots=True, kw_only=True)
class Work:
    """One actor's and run's work. ``BrowserTools`` documents each field."""

    owner: dict[str, Any]
    budget: Budget
    use_worker: bool
    max_age: float | None
    logins: Sequence[str]

    def allowed_login(self, name: str | None) -> dict[str, str]:
        """Return the ``login`` argument of a request, if there is one and the host allows it."""
        if name and name not in self.logins:
            raise NotAuthorized(
                f"The host allows these logins: {', '.join(self.logins) or 'none'}."
            )
        return {"login": name} if name else {}

    def limits(self, max_seconds: float | None = None) -> Budget:
        given = self.budget.given()
        if max_seconds is not None:
            given["max_seconds"] = min(max_seconds, self._seconds)
        return Budget(**given)

    def submit(self, request: Request, *arguments: Any) -> Operation:
        """Reserve an operation, unless the tool call with these ``arguments`` has one."""
        key = self._key(arguments)
        # The key covers all that the model chose, and holds even if the host's limits have changed.
        if key and (earlier := Operation.objects.filter(idempotency_key=key, **self.owner).first()):
            return earlier
        return submit(
            request,
            idempotency_key=key,
            max_age=self.max_age,
            inline=not self.use_worker,
            **self.owner,
        )

    def finish(self, operation: Operation) -> Operation:
        if not operation.outcome:
            with contextlib.suppress(TimeoutError):  # The reply says that it is still waiting.
                if not self.use_worker:
                    from django_browser_ops.api.inline import perform_inline  # It loads backends.

                    perform_inline(operation, will_return=True)
                elif caller := current_caller.get():
                    caller.wait_for_operation(operation, 2 * self._seconds)
                else:
                    operation.wait(2 * self._seconds)
            operation.refresh_from_db()
        return operation

    def crawl(self, **arguments: Any) -> Crawl:
        """Start a crawl, and wait for it. A remote caller may get it back while it runs."""
        key = self._key(("crawl", arguments))
        # As in ``submit``, the key holds even if the limits have changed.
        earlier = Crawl.objects.filter(idempotency_key=key, **self.owner).first() if key else None
        job = earlier or crawl(
            idempotency_key=key,
            budget=self.limits(),
            max_age=self.max_age,
            **self.owner,
            **arguments,
        )
        if caller := current_caller.get():
            return caller.follow(job, use_worker=self.use_worker)
        return self._finish_crawl(job)

    def _finish_crawl(self, job: Crawl) -> Crawl:
        """Perform a crawl, and cancel it if it takes longer than two pages may."""
        until = time.monotonic() + 2 * self._seconds
        try:
            if self.use_worker:
                with contextlib.suppress(TimeoutError):
                    job.wait(2 * self._seconds)
            else:
                from django_browser_ops.api.inline_crawls import InlineCrawl  # It loads backends.

                InlineCrawl(job, give_up=lambda: time.monotonic() > until).perform()
        finally:
            job = cancel_crawl(job.pk, actor_id=job.actor_id)
        return job

    def watch(self, *, most: int, notify: Sequence[str], **arguments: Any) -> Watch:
        """Start a watch, unless the actor has ``most`` that are not cancelled."""
        key = self._key(("watch", arguments))
        with short_transaction():
            write_first()
            if key and (earlier := self.watches().filter(idempotency_key=key).first()):
                return earlier
            if self.watches().filter(cancelled_at=None).count() >= most:
                raise NotAuthorized(f"The host allows {most} watches. One must be cancelled first.")
            arguments |= self.owner
            return watch(idempotency_key=key, budget=self.limits(), notify=notify, **arguments)

    def watches(self) -> QuerySet[Watch]:
        """Return the actor's watches, of every run, since a watch outlasts a conversation."""
        return Watch.objects.filter(actor_id=self.owner["actor_id"])

    def search(self, source: Source, query: str) -> Findings:
        """Search once the pages are indexed, or after waiting as long as a page may take."""
        caller = current_caller.get()
        seconds = min(self._seconds, caller.seconds_to_index) if caller else self._seconds
        if not self.use_worker or live_workers():
            complete(source, here=not self.use_worker, timeout=seconds)
        return search(source, query, PASSAGES_FOUND)

    def own_operation(self, operation_id: str) -> Operation:
        own = Operation.objects.filter(actor_id=self.owner["actor_id"], kind__in=KINDS)
        operation = own.filter(pk=parse_uuid("operation_id", operation_id)).first()
        if not operation or not (
            operation.run_id == self.owner["run_id"]
            or (self.max_age and EarlierResults(**self.owner).includes(operation))
        ):
            raise NotAuthorized("This run has no such operation.")
        self.allowed_login(operation.request.login)
        return self.finish(operation)

    def own_crawl(self, crawl_id: str) -> Crawl:
        own = Crawl.objects.filter(pk=parse_uuid("crawl_id", crawl_id), **self.owner)
        if not (job := own.first()) or job.request.kind != "inspect":
            raise NotAuthorized("This run has no such crawl.")
        self.allowed_login(job.request.login)
        caller = current_caller.get()
        return caller.follow(job, use_worker=self.use_worker) if caller else job

    def own_watch(self, watch_id: str) -> Watch:
        if not (job := self.watches().filter(pk=parse_uuid("watch_id", watch_id)).first()):
            raise NotAuthorized("This actor has no such watch.")
        self.allowed_login(job.request.login)
        return job

    def own_approval(self, approval_id: str) -> Approval:
        own = Approval.objects.filter(pk=parse_uuid("approval_id", approval_id), **self.owner)
        if not (approval := own.first()):
            raise NotAuthorized("This run has no such proposal.")
        self.finish(approval.operation or approval.preview)
        return approval

    @property
    def _seconds(self) -> float:
        return self.budget.filled_from(conf.budget).max_seconds

    def _key(self, arguments: tuple[Any, ...]) -> str | None:
        """Return the idempotency key of the current tool call, if it has an id.

        The key covers the arguments too, because some models reuse ids in every turn.
        """
        its_id = call_id.get()
        return its_id and f"tool:{digest_of(ascii([self.owner, its_id, arguments]))}"
