"""What the admin pages of crawls and of watches have in common."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from django_browser_ops.admin import presentation
from django_browser_ops.admin.starting import StartingAdmin
from django_browser_ops.models import Crawl, Operation, Watch
from django_browser_ops.monitoring import is_stalled


class JobAdmin(StartingAdmin):
    """The base of ``CrawlAdmin`` and ``WatchAdmin``."""

    change_list_template = "admin/django_browser_ops/job_list.html"
    list_filter = ["state", "created_at"]

    @admin.display(description=_("URL"))
    def address(self, job: Crawl | Watch) -> str:
        return presentation.short_url(job.url)

    @admin.display(description=_("created"), ordering="created_at")
    def created(self, job: Crawl | Watch) -> str:
        return presentation.ago(job.created_at)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        context = {
            "title": capfirst(self.opts.verbose_name_plural),
            "start": self.start,
            "stalled": is_stalled,
        }
        return super().changelist_view(request, context | (extra_context or {}))

    def job_context(self, request: HttpRequest, job: Crawl | Watch) -> dict[str, Any]:
        asked = job.plan.to_dict() | job.request.to_dict()
        options = {name: asked[name] for name in asked if name != "url" and asked[name] != []}
        return {
            "title": f"{capfirst(self.opts.verbose_name)} {self.address(job)}",
            "job": job,
            "options": presentation.pretty({k: v for k, v in options.items() if v is not None}),
            "may_view_operations": self.may_view(request, Operation),
        }
