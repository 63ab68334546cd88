"""Ask for a page, and fill its card when the operation has finished."""

from typing import Any

from django.db import transaction
from django_browser_ops import enqueue
from django_browser_ops.models import Operation

from previews.models import Preview

ACTOR = "previews"


@transaction.atomic
def request_preview(url: str, *, site_port: int) -> Preview:
    preview = Preview.objects.create(url=url, site_port=site_port)
    enqueue(actor_id=ACTOR, run_id=str(preview.pk), kind="inspect", url=url, capture=["image"])
    return preview


def fill_preview(*, operation: Operation, **kwargs: Any) -> None:
    """The signal comes at least once, so this must be safe to repeat."""
    if operation.actor_id != ACTOR or (result := operation.result) is None:
        return
    preview = Preview.objects.filter(pk=operation.run_id)
    if error := result.error:
        refused = error.code == "NOT_AUTHORIZED"
        status = Preview.Status.REFUSED if refused else Preview.Status.FAILED
        preview.update(status=status, error=error.message)
        return
    page: Any = result.data
    preview.update(
        status=Preview.Status.READY,
        title=page["title"],
        description=page["metadata"].get("description", ""),
        site_name=page["metadata"].get("site_name", ""),
        image=operation.artifacts.filter(kind="image").first(),
        error="",
    )
