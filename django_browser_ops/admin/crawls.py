"""The admin pages of crawls."""

from typing import Any

from django.contrib import admin
from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.urls import URLPattern
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _

from django_browser_ops import api
from django_browser_ops.admin import presentation
from django_browser_ops.admin.base import Done, Remedy
from django_browser_ops.admin.explanations import ADVICE, LIMIT_EFFECTS
from django_browser_ops.admin.forms import CrawlForm
from django_browser_ops.admin.jobs import JobAdmin
from django_browser_ops.admin.reasons import why_crawl_waits
from django_browser_ops.admin.starting import Start
from django_browser_ops.api.exports import FORMATS
from django_browser_ops.models import Crawl
from django_browser_ops.models.completeness import is_complete
from django_browser_ops.models.crawl_states import FAILED, FINAL, CrawlState, PageState, Role, Skip

EXAMPLES = 5
LATEST_PAGES = 20
_CHANGES = {"added": _("Added"), "changed": _("Changed"), "removed": _("Removed")}
_CONTENT_TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl; charset=utf-8"}


def _cancel(job: Crawl, *, by: Any) -> Done:
    api.cancel_crawl(job.pk, actor_id=job.actor_id)
    return Done(text="Cancelled.")


class CrawlAdmin(JobAdmin):
    """The list of crawls, the page of each with its downloads, and "Crawl a site"."""

    list_display = ["address", "state_badge", "pages", "actor_id", "took", "created"]
    start = Start(title="Crawl a site", button="Start the crawl", form=CrawlForm, call=api.crawl)
    remedies = (
        Remedy(
            name="cancel",
            label="Cancel",
            permission="django_browser_ops.cancel_crawl",
            applies=Q(state=CrawlState.RUNNING),
            perform=_cancel,
            question="A cancelled crawl keeps the results that it has, and cannot be resumed.",
        ),
    )

    @admin.display(description="state")
    def state_badge(self, job: Any) -> str:
        if job.state == CrawlState.FINISHED and not job.has_every_page:
            label = _("finished at a limit") if job.limits else _("finished, incomplete")
            return presentation.badge("warning", str(label))
        return presentation.badge(job.state)

    @admin.display(description="pages", ordering="page_count")
    def pages(self, job: Crawl) -> str:
        return f"{job.page_count:,}"

    @admin.display(description="duration")
    def took(self, job: Crawl) -> str:
        end = job.finished_at or timezone.now()
        return presentation.duration((end - job.created_at).total_seconds())

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # Django would load every page first. `browserops prune` deletes them in batches.
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Crawl]:
        # A watch's checks are crawls too, and are shown on its page.
        crawls: QuerySet[Crawl] = super().get_queryset(request).filter(watch=None)
        return crawls.annotate(has_every_page=ExpressionWrapper(is_complete(), BooleanField()))

    def get_urls(self) -> list[URLPattern]:
        download = self.route("<object_id>/results.<slug:suffix>", self.download_view, "download")
        return [download, *super().get_urls()]

    def page_context(self, request: HttpRequest, job: Crawl) -> dict[str, Any]:
        counts = job.counts
        done = sum(counts[state] for state in FINAL)
        latest = job.pages.filter(role=Role.PAGE, state__in=FINAL).order_by("-pk")
        return self.job_context(request, job) | {
            "badges": [self.state_badge(job)],
            "refreshes": job.state == CrawlState.RUNNING,
            "why_waiting": why_crawl_waits(job),
            "took": self.took(job),
            "counts": {PageState(state).label: f"{count:,}" for state, count in counts.items()},
            "done": done,
            "total": done + counts["waiting"] + counts["running"],
            "limits": {name: LIMIT_EFFECTS[name] for name in job.limits},
            "changes": _changes(job) if job.since_id else [],
            "failures": _causes(job, FAILED, ADVICE),
            "skips": _causes(job, [PageState.SKIPPED], dict(Skip.choices)),
            "latest": [
                (page, presentation.badge(page.state, page.reason))
                for page in latest.defer("record")[:LATEST_PAGES]
            ],
        }

    def download_view(self, request: HttpRequest, object_id: str, suffix: str) -> HttpResponseBase:
        job = self.viewable(request, object_id)
        if suffix not in FORMATS:
            raise Http404("There is no such format.")
        headers = {
            "Content-Type": _CONTENT_TYPES[suffix],
            "Content-Disposition": content_disposition_header(True, f"crawl-{job.pk}.{suffix}"),
            "X-Content-Type-Options": "nosniff",
        }
        return StreamingHttpResponse(FORMATS[suffix](job), headers=headers)


def _changes(job: Crawl) -> list[dict[str, Any]]:
    return [
        {
            "label": _CHANGES[kind],
            "count": f"{count:,}",
            "examples": pages.defer("record")[:LATEST_PAGES],
            "has_more": count > LATEST_PAGES,
        }
        for kind, pages in job.changed_pages().items()
        if (count := pages.count())
    ]


def _causes(job: Crawl, states: Any, explanations: dict[str, Any]) -> list[dict[str, Any]]:
    pages = job.pages_in(*states).defer("record")
    return [
        {
            "reason": reason,
            "count": f"{count:,}",
            "explanation": explanations.get(reason, ""),
            "examples": pages.filter(reason=reason)[:EXAMPLES],
            "has_more": count > EXAMPLES,
        }
        for reason, count in job.count_reasons(*states).items()
    ]
