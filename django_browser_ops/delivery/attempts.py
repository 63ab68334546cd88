"""One attempt at a delivery, in a thread of its own."""

import logging
import math
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from django.db import connections

from django_browser_ops.db.shared_threads import in_shared_thread
from django_browser_ops.db.transactions import connection
from django_browser_ops.delivery import mail, webhooks
from django_browser_ops.delivery.outbox import Failure, has_news
from django_browser_ops.errors import BrowserOpsError, NotAuthorized
from django_browser_ops.models import Delivery
from django_browser_ops.runtime.context_factory import call_factory
from django_browser_ops.runtime.worker_pool import own_pool
from django_browser_ops.values.notify import is_mail

logger = logging.getLogger(__name__)

LONGEST_SECONDS = 120
"""When an attempt is given up, since by default Django waits for a mail server for ever."""

# The host's factory may use the database.
_call_factory = in_shared_thread("operations")(call_factory)


class Attempt:
    """The sending of a claimed delivery.

    Attributes:
        delivery: What it sends.
        outcome: Gives the failure, or ``None`` once the notice is delivered.
    """

    def __init__(self, delivery: Delivery) -> None:
        self.delivery = delivery
        self.outcome: Future[Failure | None] = Future()
        self._deadline = math.inf

    def start(self) -> None:
        """Start it, unless that is done. A worker's exit may have cut an earlier call short."""
        if self._deadline == math.inf:
            try:
                self._start()
            except Exception as error:
                self.outcome.set_result(self._failure_of(error))
            self._deadline = time.monotonic() + LONGEST_SECONDS

    @property
    def is_over(self) -> bool:
        return self.outcome.done() or time.monotonic() >= self._deadline

    @property
    def failure(self) -> Failure | None:
        """Why it failed, once it is over."""
        if self.outcome.done():
            return self.outcome.result()
        return Failure(f"The mail backend had not returned after {LONGEST_SECONDS} s.")

    def _start(self) -> None:
        delivery = self.delivery
        if is_mail(delivery.address):
            self._run(partial(mail.send, delivery))
            return
        context = _call_factory(actor_id=delivery.actor_id, run_id=delivery.run_id)
        if own_pool().holds_back(webhook := webhooks.signed(delivery, context)):
            self.outcome.set_result(None)
        else:
            self._run(partial(webhooks.post, webhook, context))

    def _run(self, send: Callable[[], Failure | None]) -> None:
        def in_own_thread() -> None:
            self._finish(send)
            connections.close_all()  # The host's mail backend may have opened one.
            has_news.set()

        if connection().in_atomic_block:  # A mail backend must see a test case's transaction.
            self._finish(send)
        else:
            threading.Thread(target=in_own_thread, name="delivery", daemon=True).start()

    def _finish(self, send: Callable[[], Failure | None]) -> None:
        try:
            self.outcome.set_result(send())
        except Exception as error:
            self.outcome.set_result(self._failure_of(error))

    def _failure_of(self, error: Exception) -> Failure:
        if isinstance(error, BrowserOpsError):
            return Failure(error.message, is_final=isinstance(error, NotAuthorized))
        # The message may hold the URL or a credential. The type and the traceback do not.
        name, trace = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
        logger.error("Delivery %s raised %s:\n%s", self.delivery.pk, name, trace)
        return Failure(f"Sending raised {name}. The worker's log shows where.")
