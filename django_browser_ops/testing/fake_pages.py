"""``fake_browser``: a host's tests read given pages, with no browser and no network."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from typing import Any
from unittest import TestCase

from django.test.utils import TestContextDecorator

from django_browser_ops.backends import FakeBackend, FakePage, Session
from django_browser_ops.backends.action_verdict import Answered, judge
from django_browser_ops.backends.fake_forms import Navigation
from django_browser_ops.errors import BudgetExhausted, InvalidInput, NavigationFailed
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.runtime.worker_pool import WorkerPool, pools
from django_browser_ops.testing.fake_workers import FakeWorkers
from django_browser_ops.values.action import Action
from django_browser_ops.values.urls import parse_url
from django_browser_ops.values.webhook import Webhook

Pages = Mapping[str, str | FakePage]


class GivenPages(FakeBackend):
    """Serves a mapping as it is at each request. Steps follow links and submit forms.

    Attributes:
        pages: The mapping, which a test may change.
        requested: The URLs that were asked for, in order.
        webhooks: The webhooks that would have been posted, in order.
    """

    pages: Any

    def __init__(self, pages: Pages) -> None:
        super().__init__(web=self._answer)
        self.pages = pages
        self.requested: list[str] = []
        self.webhooks: list[Webhook] = []
        self._by_url()

    def download(
        self, *, session: Session, url: str, max_bytes: int, operation: LeasedOperation
    ) -> tuple[Session, bytes]:
        if url not in self._by_url():  # A site need not have a robots.txt or a sitemap.
            return replace(session, url=url, http_status=404), b""
        return super().download(session=session, url=url, max_bytes=max_bytes, operation=operation)

    def navigate(self, *, session: Session, url: str, operation: LeasedOperation) -> Session:
        session = super().navigate(session=session, url=url, operation=operation)
        if operation.request.defers_waiting or (session.http_status or 0) >= 400:
            return session
        return self.finish_loading(session=session, operation=operation)

    def finish_loading(self, *, session: Session, operation: LeasedOperation) -> Session:
        if selector := operation.request.wait_for:
            page = self._snapshot(session)
            if not any(map(page.is_visible, page.select(selector))):
                message = f"The page that fake_browser has never shows wait_for={selector!r}."
                raise BudgetExhausted(message, retryable=True)
        return session

    def _follow(
        self, session: Session, to: Navigation, action: Action, operation: LeasedOperation
    ) -> Session:
        if to.posted is None:
            session = self._open(session, to.url, None, operation)
        else:
            session = super()._follow(session, to, action, operation)
        answer = Answered(status=session.http_status or 200, own=True, writes=False)
        judge([answer], method=action.method).confirm()
        return session

    def _answer(self, url: str, form: str | None) -> FakePage:
        self.requested.append(url)
        pages = self._by_url()
        if (page := pages.get(url, pages.get(url.partition("#")[0]))) is None:
            nearest = get_close_matches(url, pages, n=1, cutoff=0)
            hint = f" The nearest that it has is {nearest[0]}" if nearest else ""
            raise NavigationFailed(f"fake_browser has no page for {url}.{hint}", retryable=False)
        return FakePage(page) if isinstance(page, str) else page

    def _by_url(self) -> dict[str, str | FakePage]:
        if not isinstance(self.pages, Mapping) or not all(
            isinstance(page, str | FakePage) for page in self.pages.values()
        ):
            raise InvalidInput("fake_browser takes a dict of HTML or FakePage values by URL.")
        field = "each key of fake_browser's dict"
        return {parse_url(url, field=field).href: page for url, page in self.pages.items()}


class fake_browser(TestContextDecorator):  # Named as Django's own are.
    """Has every operation read the given pages, with the real readers and the host's policy.

    Use it as a context manager, or to decorate a test or a ``TestCase`` class. Under it, ``wait``
    does the workers' job, and so do ``perform_waiting`` and ``check_watch``. As a context manager
    it gives the backend, with the ``requested`` URLs, the dispatched ``actions`` and the
    ``webhooks``, none of which is posted.

    Args:
        pages: HTML or a ``FakePage`` for each URL. It may be changed meanwhile. Any other URL is
            ``NAVIGATION_FAILED``.
    """

    def __init__(self, pages: Pages) -> None:
        super().__init__()
        self._pages = pages
        self._entered: list[WorkerPool] = []

    def enable(self) -> GivenPages:
        backend = GivenPages(self._pages)
        self._entered.append(FakeWorkers(backend, backend.webhooks))
        pools.append(self._entered[-1])
        return backend

    def disable(self) -> None:
        pools.remove(self._entered.pop())

    def decorate_class(self, cls: Any) -> Any:
        if issubclass(cls, TestCase):
            return super().decorate_class(cls)
        for name, test in inspect.getmembers(cls, inspect.isfunction):  # A class of pytest's.
            if name.startswith("test"):
                setattr(cls, name, self.decorate_callable(test))
        return cls
