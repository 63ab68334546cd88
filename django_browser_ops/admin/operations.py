"""The admin pages for operations."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import URLPattern
from django.utils import timezone
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.text import Truncator, capfirst, format_lazy
from django.utils.translation import gettext_lazy as _

from django_browser_ops import api
from django_browser_ops.admin import charts, presentation
from django_browser_ops.admin.artifacts import serve_artifact
from django_browser_ops.admin.base import IDLE_REFRESH_SECONDS
from django_browser_ops.admin.changelist import (
    MAX_SEARCHED,
    ActorFilter,
    AttentionFilter,
    FinishedFilter,
    KindFilter,
    OutcomeFilter,
)
from django_browser_ops.admin.explanations import advice_on, advised_warnings
from django_browser_ops.admin.forms import TryForm
from django_browser_ops.admin.reasons import why_waiting
from django_browser_ops.admin.remedies import REMEDIES, delete_settled
from django_browser_ops.admin.starting import Start, StartingAdmin
from django_browser_ops.admin.steps import step_rows
from django_browser_ops.models import Approval, Invocation, Operation
from django_browser_ops.models.states import SETTLED
from django_browser_ops.monitoring import ENDINGS, is_stalled, overview


class OperationAdmin(StartingAdmin):
    """The list of operations, the page of each, the overview and _("Try a URL")."""

    remedies = REMEDIES
    start = Start(
        title=_("Try a URL"),
        button=_("Read the page"),
        form=TryForm,
        call=api.enqueue,
        history=_("Tried from the admin."),
    )
    list_display = ["address", "state_badge", "outcome_badge", "actor", "kind", "took", "created"]
    list_filter = [
        ActorFilter,
        AttentionFilter,
        KindFilter,
        "state",
        OutcomeFilter,
        FinishedFilter,
        "created_at",
    ]
    search_help_text = format_lazy(
        _(
            "Its id, or its approval's, crawl's or watch's; or, among the newest {count}, part of "
            "a URL, actor or run, a state, an outcome, an error or an idempotency key."
        ),
        count=f"{MAX_SEARCHED:,}",
    )

    def __init__(self, model: type[Operation], admin_site: admin.AdminSite) -> None:
        super().__init__(model, admin_site)
        # An action of the same name replaces the site's, which the site may have disabled.
        enabled = [name for name, _ in admin_site.actions]
        if self.actions is not None and "delete_selected" in enabled:
            self.actions = [*self.actions, delete_settled]

    @admin.display(description=_("URL"))
    def address(self, operation: Operation) -> str:
        return presentation.short_url(operation.url)

    @admin.display(description=_("state"))
    def state_badge(self, operation: Operation) -> str:
        return presentation.badge(operation.state)

    @admin.display(description=_("outcome"))
    def outcome_badge(self, operation: Operation) -> str:
        return presentation.outcome_badge(operation)

    @admin.display(description=_("actor"))
    def actor(self, operation: Operation) -> str:
        url = f"{self.url_of('changelist')}?{urlencode({'actor_id': operation.actor_id})}"
        return format_html('<a href="{}">{}</a>', url, Truncator(operation.actor_id).chars(40))

    @admin.display(description=_("duration"))
    def took(self, operation: Operation) -> str:
        if operation.started_at and not operation.outcome:
            return presentation.duration((timezone.now() - operation.started_at).total_seconds())
        return presentation.duration(operation.seconds)

    @admin.display(description=_("created"), ordering="created_at")
    def created(self, operation: Operation) -> str:
        return presentation.ago(operation.created_at)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Operation]:
        return super().get_queryset(request).defer("request_json")

    def has_delete_permission(self, request: HttpRequest, obj: Operation | None = None) -> bool:
        is_free = not obj or (obj.state in SETTLED and not obj.crawl_pages.exists())
        return is_free and super().has_delete_permission(request, obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Operation]) -> None:
        queryset.filter(state__in=SETTLED, crawl_pages=None).defer(None).delete()

    def delete_model(self, request: HttpRequest, obj: Operation) -> None:
        self.delete_queryset(request, self.get_queryset(request).filter(pk=obj.pk))

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("overview/", self.overview_view, "overview"),
            self.route("<object_id>/artifacts/<slug:kind>/", self.artifact_view, "artifact"),
            *super().get_urls(),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        context = {"title": _("Operations"), "stalled": is_stalled}
        return super().changelist_view(request, context | (extra_context or {}))

    def page_context(self, request: HttpRequest, operation: Operation) -> dict[str, Any]:
        operation.refresh_from_db(fields=["request_json"])
        result, asked = operation.result, operation.request.to_dict()
        options = {
            name: value
            for name, value in asked.items()
            if value and name not in ("kind", "url", "actions", "steps")
        }
        offered = [remedy.name for remedy in self.offered_remedies(request, operation)]
        badges = dict.fromkeys([self.state_badge(operation), self.outcome_badge(operation)])
        return {
            "title": f"{capfirst(presentation.word_for(operation.kind))} {self.address(operation)}",
            "operation": operation,
            "badges": list(badges),
            "took": self.took(operation),
            "refreshes": operation.state not in SETTLED,
            "why_waiting": why_waiting(operation, offered),
            "options": options and presentation.pretty(options),
            "result": result,
            "advice": advice_on(operation, offers_rerun="rerun" in offered),
            "warnings": advised_warnings(result),
            "evidence": result and presentation.evidence_rows(result),
            "data_json": result
            and operation.kind == "extract"
            and presentation.pretty(result.data),
            "chunks": presentation.chunks(result) if operation.kind == "inspect" else [],
            "max_rows": presentation.MAX_ROWS,
            "reruns": operation.reruns.values_list("pk", flat=True)[:20],
        } | self._action_context(request, operation)

    def _action_context(self, request: HttpRequest, operation: Operation) -> dict[str, Any]:
        if not (actions := operation.request.actions):
            return {"steps": step_rows(operation.request.steps, [], None, operation.request)}
        invoked = Invocation.objects.filter(operation=operation).values_list("approval", flat=True)
        its = Q(preview=operation) | Q(operation=operation) | Q(pk=invoked.first())
        approval = Approval.objects.filter(its).first()
        receipt = operation.result if operation.kind == "act" else None
        return {
            "steps": step_rows(
                actions, approval.targets if approval else [], receipt, operation.request
            ),
            "approval": approval if self.may_view(request, Approval, approval) else None,
        }

    def overview_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        figures = overview()
        context = {
            "title": _("Overview"),
            "overview": figures,
            "oldest_wait": presentation.duration(figures.oldest_wait_seconds),
            "refresh_seconds": IDLE_REFRESH_SECONDS,
            "totals": [
                (name, presentation.word_for(name), sum(h.endings[name] for h in figures.hours))
                for name in ENDINGS
            ],
            "outcome_chart": charts.outcome_chart(figures.hours),
            "duration_chart": charts.duration_chart(figures.hours),
        }
        return self.render(request, "operation/overview", context)

    def artifact_view(self, request: HttpRequest, object_id: str, kind: str) -> HttpResponseBase:
        return serve_artifact(self.viewable(request, object_id), kind, request.GET.get("name", ""))
