"""What each notice says. Call these in the transaction that causes it."""

import json
from collections.abc import Sequence
from copy import copy
from typing import Any

from django_browser_ops.delivery import events, outbox
from django_browser_ops.errors import InvalidInput
from django_browser_ops.models import Change, Crawl, HttpJob, Operation, Watch
from django_browser_ops.models.delivery import NoticeType
from django_browser_ops.runtime.context_factory import call_factory
from django_browser_ops.values.notify import is_mail
from django_browser_ops.values.result import Result

MAX_PART_BYTES = 262_144
"""A part of a notice that is larger as JSON is left out, since receivers refuse large bodies."""
NO_SECRET = (
    'A webhook must be signed: set BROWSER_OPS["WEBHOOK_SECRET"]. With a CONTEXT_FACTORY that '
    "setting is not read, so give your context a webhook_secret."
)


def check_signable(addresses: Sequence[str], *, actor_id: str, run_id: str) -> None:
    """Raise ``InvalidInput`` if there is a webhook, and the actor's context cannot sign it."""
    if all(map(is_mail, addresses)):
        return
    if not call_factory(actor_id=actor_id, run_id=run_id).webhook_secret:
        raise InvalidInput(f"notify: {NO_SECRET}")


def note_result(operation: Operation, result: Result) -> None:
    """Store the notices of an operation that has ended."""
    if operation.notify:
        summary = {
            "kind": operation.kind,
            "status": result.status,
            "error": (whole := result.to_dict())["error"],
        }
        data = summary | _within_limit(result=whole)
        outbox.add(NoticeType.OPERATION_FINISHED, operation, data)


def note_reuse(wanted: Operation, earlier: Operation) -> None:
    """Store the notices of an unsaved operation that ``max_age`` answers with an earlier one."""
    if wanted.notify and earlier.result:
        as_asked = copy(earlier)
        as_asked.run_id, as_asked.notify = wanted.run_id, wanted.notify
        note_result(as_asked, earlier.result)


def note_crawl(crawl: Crawl) -> None:
    """Store the notices of a crawl that has ended, once its row and its pages are written."""
    if job := HttpJob.objects.filter(pk=crawl.pk).first():
        job.crawl = crawl
        events.note_end(job)
        return
    data = {
        "state": crawl.state,
        "is_complete": crawl.is_complete,
        "counts": crawl.counts,
        "limits": crawl.limits,
    }
    if crawl.since_id:
        data["changes"] = {kind: pages.count() for kind, pages in crawl.changed_pages().items()}
    outbox.add(NoticeType.CRAWL_FINISHED, crawl, data)


def note_change(watch: Watch, change: Change) -> None:
    """Store the notices of a saved change that is to be announced."""
    if watch.notify:
        data = {"change_id": change.pk, "kind": change.kind, "url": change.url or watch.url}
        data |= _within_limit(
            text=change.text, diff=change.diff, before=change.before, after=change.after
        )
        outbox.add(NoticeType.WATCH_CHANGED, watch, data)


def note_failing(watch: Watch) -> None:
    """Store the notices of a watch that has begun to fail."""
    if watch.notify:
        data = {"failures": watch.failures, "failure": watch.failure}
        outbox.add(NoticeType.WATCH_FAILING, watch, data)


def _within_limit(**parts: Any) -> dict[str, Any]:
    """Return the parts, with ``None`` for each that is too large and its name in ``omitted``."""
    omitted = [name for name, part in parts.items() if len(json.dumps(part)) > MAX_PART_BYTES]
    return parts | dict.fromkeys(omitted) | {"omitted": omitted}
