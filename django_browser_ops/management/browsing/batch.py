"""Running a list of URLs, several at once, in a way that can be interrupted and resumed."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db import connections

from django_browser_ops.api.inline import abort, perform_inline, wait_inline
from django_browser_ops.api.submission import submit
from django_browser_ops.db.pooling import release_connections
from django_browser_ops.errors import BrowserOpsError, ProviderError
from django_browser_ops.management.browsing.inputs import Line
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.request import Request
from django_browser_ops.values.result import Result

Record = dict[str, Any]

LOOK_AHEAD = 500
"""How far the work may get ahead of a slow line, which holds up the output."""


class Batch:
    """Runs one operation for each line of a list, in a pool of threads.

    Each line's request is ``template`` with that line's URL.
    """

    def __init__(
        self,
        template: Request,
        *,
        actor_id: str,
        run_id: str,
        concurrency: int,
        max_age: float | None,
    ) -> None:
        self._stopping = False
        self._template = template
        self._actor_id = actor_id
        self._run_id = run_id
        self._concurrency = concurrency
        self._max_age = max_age

    def interrupt(self) -> None:
        """Stop once the running operations finish; on a second call, abort them."""
        if self._stopping:
            abort("The run was aborted")
        self._stopping = True

    def records(
        self, lines: Iterable[Line], *, on_finished: Callable[[], None]
    ) -> Generator[Record, None, None]:
        """Yield a record for each line that was finished, in the list's order."""
        pending: deque[Future[Record | None]] = deque()
        release_connections()
        pool = ThreadPoolExecutor(self._concurrency)
        try:
            for line in lines:
                if self._stopping:
                    break
                pending.append(pool.submit(self._work, line, on_finished))
                if len(pending) > LOOK_AHEAD and (record := pending.popleft().result()):
                    yield record
            while pending:
                if record := pending.popleft().result():
                    yield record
        finally:
            self._stopping = True
            pool.shutdown(cancel_futures=True)

    def _work(self, line: Line, on_finished: Callable[[], None]) -> Record | None:
        try:
            if record := None if self._stopping else self._record(line):
                on_finished()
            return record
        finally:
            connections.close_all()

    def _record(self, line: Line) -> Record | None:
        record: Record = {"line": line.number, "url": None}
        try:
            record["url"] = line.url()
            result = self._result(replace(self._template, url=record["url"]))
        except BrowserOpsError as error:
            return record | _failure(error)
        except TimeoutError as error:
            return record | _failure(ProviderError(str(error), retryable=True))
        return record | result.to_dict() if result else None

    def _result(self, request: Request) -> Result | None:
        # The key is what makes a second start attach to the first one's operations.
        key = digest_of([self._run_id, request.digest])
        operation = submit(
            request,
            actor_id=self._actor_id,
            run_id=self._run_id,
            idempotency_key=key,
            max_age=self._max_age,
            inline=True,
        )
        if operation.started_at is None:
            return operation.result or perform_inline(operation)
        # The operation has started already: the URL is repeated in the list, an earlier run was
        # killed, or its result is used again. Ctrl-C need not wait for it.
        return wait_inline(operation, give_up=lambda: self._stopping)


def _failure(error: BrowserOpsError) -> Record:
    """Return a record shaped like a result, for a line that failed without one."""
    return Result.from_error(UUID(int=0), error).to_dict() | {"operation_id": None}
