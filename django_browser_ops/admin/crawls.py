"""The admin pages of crawls."""

from collections.abc import Iterable
from typing import Any

import django
from django.contrib import admin
from django.db.models import (
    BooleanField,
    Exists,
    ExpressionWrapper,
    Func,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
)
from django.http import Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.urls import URLPattern
from django.utils import timezone
from django.utils.http import content_disposition_header, urlencode
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from django_browser_ops import api
from django_browser_ops.admin import presentation
from django_browser_ops.admin.base import Done, Remedy
from django_browser_ops.admin.crawl_causes import examples_of, failures_of, skips_of
from django_browser_ops.admin.crawl_urls import CrawlUrlsAdmin, page_badge
from django_browser_ops.admin.explanations import LIMIT_EFFECTS
from django_browser_ops.admin.forms import CrawlForm
from django_browser_ops.admin.job_deletion import DeletableJobAdmin
from django_browser_ops.admin.reasons import why_crawl_waits
from django_browser_ops.admin.starting import Start
from django_browser_ops.api.exports import FORMATS, url_lines
from django_browser_ops.models import Crawl, CrawlPage, Operation
from django_browser_ops.models.completeness import is_complete
from django_browser_ops.models.crawl_states import FAILED, FINAL, READ, CrawlState, PageState, Role

LATEST_PAGES = 20
_CHANGES = {"added": _("Added"), "changed": _("Changed"), "removed": _("Removed")}
_CONTENT_TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl; charset=utf-8"}


def _cancel(job: Crawl, *, by: Any) -> Done:
    api.cancel_crawl(job.pk, actor_id=job.actor_id)
    return Done(text=gettext("Cancelled."))


class CrawlAdmin(DeletableJobAdmin):
    """The list of crawls, the page of each with its URLs and downloads, and "Crawl a site"."""

    list_display = ["address", "state_badge", "pages", "actor_id", "took", "created"]
    start = Start(
        title=_("Crawl a site"), button=_("Start the crawl"), form=CrawlForm, call=api.crawl
    )
    delete_call = staticmethod(api.delete_crawl)
    deletion_text = _("%(pages)s, with the results that no other crawl uses")
    remedies = (
        Remedy(
            name="cancel",
            label=_("Cancel"),
            permission="django_browser_ops.cancel_crawl",
            applies=Q(state=CrawlState.RUNNING),
            perform=_cancel,
            question=_("A cancelled crawl keeps the results that it has, and cannot be resumed."),
        ),
    )

    @admin.display(description=_("state"))
    def state_badge(self, job: Any) -> str:
        if job.state != CrawlState.FINISHED:
            return presentation.badge(job.state, job.get_state_display())
        if not job.read_count:
            return presentation.badge("error", gettext("failed"))
        if job.failed_count:
            return presentation.badge("warning", gettext("finished with failures"))
        if not job.has_every_page:
            label = _("finished at a limit") if job.limits else _("finished, incomplete")
            return presentation.badge("warning", str(label))
        if job.has_warnings:
            return presentation.badge("warning", gettext("finished with warnings"))
        return presentation.badge(job.state, job.get_state_display())

    @admin.display(description=_("pages read"))
    def pages(self, job: Any) -> str:
        counts = {"read": f"{job.read_count:,}", "failed": f"{job.failed_count:,}"}
        if job.failed_count:
            return gettext("%(read)s (%(failed)s failed)") % counts
        return counts["read"]

    @admin.display(description=_("duration"))
    def took(self, job: Crawl) -> str:
        end = job.finished_at or timezone.now()
        return presentation.duration((end - job.created_at).total_seconds())

    def get_queryset(self, request: HttpRequest) -> QuerySet[Crawl]:
        # A watch's checks are crawls too, and are shown on its page.
        crawls: QuerySet[Crawl] = super().get_queryset(request).filter(watch=None)
        pages = CrawlPage.objects.filter(crawl=OuterRef("pk"))
        read = pages.filter(role=Role.PAGE, state__in=READ)
        return crawls.annotate(
            has_every_page=ExpressionWrapper(is_complete(), BooleanField()),
            has_warnings=Exists(read.filter(operation__has_warnings=True)),
            read_count=_count(read),
            failed_count=_count(pages.filter(state__in=FAILED).exclude(role=Role.ROBOTS)),
        )

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("<object_id>/results.<slug:suffix>", self.download_view, "download"),
            self.route("<object_id>/urls/", self.urls_view, "urls"),
            self.route("<object_id>/urls.csv", self.download_urls_view, "download_urls"),
            *super().get_urls(),
        ]

    def page_context(self, request: HttpRequest, job: Crawl) -> dict[str, Any]:
        counts = job.counts
        done = sum(counts[state] for state in FINAL)
        pages = job.pages.filter(role=Role.PAGE, state__in=FINAL)
        warned = pages.filter(state__in=READ, operation__has_warnings=True).order_by("pk")
        return self.job_context(request, job) | {
            "badges": [self.state_badge(job)],
            "refreshes": job.state == CrawlState.RUNNING,
            "why_waiting": why_crawl_waits(job),
            "took": self.took(job),
            "figures": [_figure(job, state, count) for state, count in counts.items()],
            "done": done,
            "total": done + counts["waiting"] + counts["running"],
            "limits": {name: LIMIT_EFFECTS[name] for name in job.limits},
            "changes": _changes(job) if job.since_id else [],
            "failures": failures_of(job),
            "skips": skips_of(job),
            "warned": examples_of(warned),
            "warned_count": warned.count(),
            "latest": [
                (page, result, page_badge(page, result))
                for page, result in examples_of(pages.order_by("-pk"), LATEST_PAGES)
            ],
        }

    def urls_view(self, request: HttpRequest, object_id: str) -> HttpResponseBase:
        urls = self._urls_of(request, object_id)
        context = urls.limits() | {
            "title": gettext("URLs of the crawl of %(url)s") % {"url": self.address(urls.job)},
            "job": urls.job,
            "crawl_opts": self.opts,
            "breadcrumbs_are_a_list": django.VERSION >= (6, 1),
        }
        return urls.changelist_view(request, context)

    def download_urls_view(self, request: HttpRequest, object_id: str) -> HttpResponseBase:
        urls = self._urls_of(request, object_id)
        return _download(url_lines(urls.selected(request)), f"crawl-{urls.job.pk}-urls", "csv")

    def download_view(self, request: HttpRequest, object_id: str, suffix: str) -> HttpResponseBase:
        job = self.viewable(request, object_id)
        if suffix not in FORMATS:
            raise Http404(gettext("There is no such format."))
        return _download(FORMATS[suffix](job), f"crawl-{job.pk}", suffix)

    def _urls_of(self, request: HttpRequest, object_id: str) -> CrawlUrlsAdmin:
        job, may_view = self.viewable(request, object_id), self.may_view(request, Operation)
        return CrawlUrlsAdmin(job, self.admin_site, may_view_operations=may_view)


def _count(pages: QuerySet[Any]) -> Subquery:
    # Count() would group the rows by their primary key.
    return Subquery(pages.values(count=Func("pk", function="COUNT", output_field=IntegerField())))


def _figure(job: Crawl, state: str, page_count: int) -> dict[str, Any]:
    """Return a state's count, and its query in the list. A sitemap counts only if it failed."""
    is_failure = state in FAILED
    return {
        "label": PageState(state).label,
        "count": f"{job.pages_in(state).count() if is_failure else page_count:,}",
        "query": urlencode({"state": state} | ({} if is_failure else {"role": Role.PAGE})),
    }


def _download(lines: Iterable[str], name: str, suffix: str) -> StreamingHttpResponse:
    headers = {
        "Content-Type": _CONTENT_TYPES[suffix],
        "Content-Disposition": content_disposition_header(True, f"{name}.{suffix}"),
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingHttpResponse(lines, headers=headers)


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
