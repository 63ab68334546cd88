"""Running a list of URLs, several at once, so that it can be interrupted and taken up again."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from django.db import connections

from django_browser_ops import jobs
from django_browser_ops.errors import BrowserOpsError, InvalidInput, ProviderError, SessionUnknown
from django_browser_ops.inline import perform_inline
from django_browser_ops.lifecycle.reserve import reserve
from django_browser_ops.management.browsing.inputs import Line
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.request import Request
from django_browser_ops.values.urls import complete_url, parse_url

Record = dict[str, Any]

LOOK_AHEAD = 500
"""How far the work may get ahead of a slow line, which holds up the output."""


class Batch:
    """``template`` is the request for every line, but for its URL."""

    def __init__(self, template: Request, *, actor_id: str, run_id: str, concurrency: int) -> None:
        self.interrupted = False
        self._template = template
        self._actor_id = actor_id
        self._run_id = run_id
        self._concurrency = concurrency

    def interrupt(self) -> None:
        """The first call lets the pages in hand finish, and the second aborts them."""
        if self.interrupted:
            for lease in list(jobs.running):
                lease.switch.trip(SessionUnknown("The run was aborted, so the outcome is unknown."))
        self.interrupted = True

    def records(self, lines: Iterable[Line]) -> Iterator[Record]:
        """One record for each line that was begun, in the list's order."""
        pending: deque[Future[Record | None]] = deque()
        pool = ThreadPoolExecutor(self._concurrency)
        try:
            for line in lines:
                if self.interrupted:
                    break
                pending.append(pool.submit(self._record, line))
                if len(pending) > LOOK_AHEAD and (record := pending.popleft().result()):
                    yield record
            while pending:
                if record := pending.popleft().result():
                    yield record
        finally:
            pool.shutdown(cancel_futures=True)

    def _record(self, line: Line) -> Record | None:
        if self.interrupted:
            return None
        record: Record = {"line": line.number, "url": None}
        try:
            record["url"] = _url_of(line)
            request = replace(self._template, url=record["url"])
            # The key is what makes a second start attach to the first one's operations.
            key = digest_of([self._run_id, request.digest])
            operation = reserve(
                request, actor_id=self._actor_id, run_id=self._run_id, idempotency_key=key
            )
            return record | (operation.result or perform_inline(operation)).to_dict()
        except BrowserOpsError as error:
            return record | _failure(error)
        except TimeoutError as error:
            return record | _failure(ProviderError(str(error), retryable=True))
        finally:
            connections.close_all()


def _url_of(line: Line) -> str:
    if "\ufffd" in line.text:
        raise InvalidInput(f"line {line.number} is not UTF-8 text. Save the list as UTF-8.")
    return parse_url(complete_url(line.text), field=f"line {line.number}").href


def _failure(error: BrowserOpsError) -> Record:
    detail = {"code": error.code, "message": error.message, "retryable": error.retryable}
    return {"status": "error", "operation_id": None, "data": None, "error": detail}
