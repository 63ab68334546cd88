"""Finding an operation whose result may be used again."""

from contextlib import nullcontext
from datetime import timedelta
from functools import cached_property

from django.db import transaction
from django.utils import timezone

from django_browser_ops.db.transactions import connection, database
from django_browser_ops.errors import NotAuthorized
from django_browser_ops.models.operation import Operation
from django_browser_ops.models.stored_login import StoredLogin
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.context_digest import context_digest
from django_browser_ops.runtime.context_factory import call_factory
from django_browser_ops.values.request import KINDS, Request


class EarlierResults:
    """An actor's results that one of its runs would have read itself.

    The run's context is built once, and only if there is a result to judge.
    """

    def __init__(self, *, actor_id: str, run_id: str) -> None:
        self._actor_id = actor_id
        self._run_id = run_id

    def fresh(self, request: Request, max_age: float | None) -> Operation | None:
        """Return the newest ``ok`` operation for a request, if it is young enough.

        Args:
            request: What is asked for. An action or its preview is never used again.
            max_age: The most seconds since the result was stored. ``None`` and 0 allow none.
        """
        if not max_age or request.kind not in KINDS:
            return None
        young = Operation.objects.filter(
            request_digest=request.digest,
            actor_id=self._actor_id,
            outcome="ok",
            finished_at__gte=timezone.now() - timedelta(seconds=max_age),
            # Pydantic models that differ only in their rules share a digest.
            request_json=request.to_json(),
        )
        if not young.exists() or self._context is None:
            return None
        alike = young.filter(context_digest=context_digest(self._context, request))
        newest = alike.order_by("-finished_at").first()
        return newest if newest and self.includes(newest) else None

    def includes(self, operation: Operation) -> bool:
        """Return whether the run may have an operation's result, whatever its age."""
        request, result, context = operation.request, operation.result, self._context
        if not (result and result.status == "ok" and context):
            return False
        if operation.context_digest != context_digest(context, request):
            return False
        try:
            for url in filter(None, (request.url, result.final_url)):
                context.source_policy.check_page(url)
        except NotAuthorized:
            return False
        if not request.login:
            return True
        # A session that began later is not the one that read the page: that one is gone.
        sessions = StoredLogin.objects.filter(actor_id=self._actor_id, name=request.login)
        return sessions.filter(signed_in_at__lte=operation.finished_at).exists()

    @cached_property
    def _context(self) -> Context | None:
        # A query that fails in the factory must not break the caller's transaction.
        is_nested = connection().in_atomic_block
        try:
            with transaction.atomic(using=database()) if is_nested else nullcontext():
                return call_factory(actor_id=self._actor_id, run_id=self._run_id)
        except Exception:
            return None  # The new operation calls the factory again, and stores its error.
