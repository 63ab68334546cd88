"""The admin pages of watches."""

import json
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from django_browser_ops import api
from django_browser_ops.admin import presentation
from django_browser_ops.admin.base import Done, Remedy
from django_browser_ops.admin.explanations import LIMIT_EFFECTS
from django_browser_ops.admin.forms import WatchForm
from django_browser_ops.admin.jobs import JobAdmin
from django_browser_ops.admin.plots import plots_of
from django_browser_ops.admin.reasons import why_watch_waits
from django_browser_ops.admin.starting import Start
from django_browser_ops.models import Change, Watch
from django_browser_ops.models.crawl_states import FAILED, PageState, Role, WatchState

CHANGES_SHOWN = 20
GAPS_SHOWN = 5
LINES_SHOWN = 200
_LINE_KINDS = {"+": "added", "-": "removed", "@": "gap"}


def _cancel(job: Watch, *, by: Any) -> Done:
    api.cancel_watch(job.pk, actor_id=job.actor_id)
    return Done(text="Cancelled.")


class WatchAdmin(JobAdmin):
    """The list of watches, the page of each with its changes, and "Watch a page"."""

    list_display = ["address", "state_badge", "interval", "checked", "actor_id", "created"]
    start = Start(title="Watch a page", button="Start watching", form=WatchForm, call=api.watch)
    remedies = (
        Remedy(
            name="cancel",
            label="Cancel",
            permission="django_browser_ops.cancel_watch",
            applies=Q(state=WatchState.ACTIVE),
            perform=_cancel,
            question="A cancelled watch keeps its changes, and cannot be resumed.",
        ),
    )

    @admin.display(description="state")
    def state_badge(self, job: Watch) -> str:
        if job.state == WatchState.ACTIVE and job.is_failing:
            return presentation.badge("error", "failing")
        return presentation.badge(job.state)

    @admin.display(description="every", ordering="every")
    def interval(self, job: Watch) -> str:
        return presentation.duration(job.every)

    @admin.display(description="last check")
    def checked(self, job: Watch) -> str:
        return presentation.ago(job.checked_at) if job.checked_at else "–"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Watch]:
        return super().get_queryset(request).defer("baseline_json")

    def page_context(self, request: HttpRequest, job: Watch) -> dict[str, Any]:
        changes = job.changes.defer("before_json", "after_json").order_by("-pk")
        check = job.checks.exclude(finished_at=None).order_by("created_at").last()
        value = None if job.is_of_a_site else job.value
        return self.job_context(request, job) | {
            "badges": [self.state_badge(job)],
            "why_waiting": (reason := why_watch_waits(job)),
            "refreshes": job.state == WatchState.ACTIVE
            and bool(reason or job.running_check or not job.checked_at),
            "may_change": job.state == WatchState.ACTIVE,
            "gaps": _gaps(job),
            "interval": self.interval(job),
            "checked": self.checked(job),
            "last_page": check and check.pages.filter(role=Role.PAGE).order_by("pk").first(),
            "value": value if value is None or isinstance(value, str) else _as_text(value, 2),
            "plots": plots_of(job),
            "changes": [_shown(change) for change in changes[:CHANGES_SHOWN]],
            "older_changes": max(changes.count() - CHANGES_SHOWN, 0),
        }


def _gaps(job: Watch) -> list[object]:
    """Return why the last good check of a site did not read every page, if it did not."""
    check = job.last_good_check
    if not job.is_of_a_site or check is None or check.is_complete:
        return []
    gaps = [LIMIT_EFFECTS[name] for name in check.limits]
    unread = check.pages_in(*FAILED, PageState.TRUNCATED).values_list("url", "reason", "state")
    gaps += [f"{reason or state}: {url}" for url, reason, state in unread[:GAPS_SHOWN]]
    if (more := unread.count() - GAPS_SHOWN) > 0:
        gaps.append(_("and %(count)s more") % {"count": f"{more:,}"})
    return gaps


def _shown(change: Change) -> dict[str, Any]:
    shown: dict[str, Any] = {"found": change.created_at, "url": change.url, "kind": change.kind}
    if isinstance(diff := change.diff, str):
        entries = diff.splitlines()[2:]
        shown["lines"] = [(_LINE_KINDS.get(line[:1]), line) for line in entries[:LINES_SHOWN]]
    else:
        entries = diff
        shown["values"] = [
            (each["pointer"], _as_text(each["before"]), _as_text(each["after"]))
            for each in entries[:LINES_SHOWN]
        ]
    return shown | {"unshown": max(len(entries) - LINES_SHOWN, 0)}


def _as_text(value: Any, indent: int | None = None) -> str:
    return "" if value is None else json.dumps(value, indent=indent, ensure_ascii=False)
