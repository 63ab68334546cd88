"""Finding an operation whose result is young enough to be used again."""

from datetime import timedelta

from django.utils import timezone

from django_browser_ops.models.operation import Operation
from django_browser_ops.values.request import KINDS, Request


def fresh_operation(request: Request, *, actor_id: str, max_age: float | None) -> Operation | None:
    """Return the actor's newest ``ok`` operation for a request, if it is young enough.

    Args:
        request: What is asked for. An action or its preview is never used again.
        actor_id: Whose operations count, whatever their run.
        max_age: The most seconds since the result was stored. ``None`` and 0 allow none.
    """
    if not max_age or request.kind not in KINDS:
        return None
    fresh = Operation.objects.filter(
        request_digest=request.digest,
        actor_id=actor_id,
        outcome="ok",
        finished_at__gte=timezone.now() - timedelta(seconds=max_age),
        # Pydantic models that differ only in their rules share a digest.
        request_json=request.to_json(),
    )
    return fresh.order_by("-finished_at").first()
