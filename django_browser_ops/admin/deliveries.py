"""The admin pages of deliveries. They never show more of a webhook's URL than its origin."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.apps import apps
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext, gettext_lazy

from django_browser_ops.admin.base import Done, Remedy
from django_browser_ops.admin.large_lists import LargeListAdmin
from django_browser_ops.admin.presentation import ago, badge, pretty, short_url
from django_browser_ops.api.maintenance import send_again
from django_browser_ops.delivery.wording import word
from django_browser_ops.models import Delivery
from django_browser_ops.models.delivery import DeliveryState
from django_browser_ops.values.notify import is_mail

MAX_SHOWN = 20_000


def _send_again(delivery: Delivery, *, by: Any) -> Done:
    send_again(delivery.pk)
    return Done(text=gettext("A worker sends it again now, under the same id."))


def _wrappable(text: str) -> str:
    return format_html('<span class="ops-text">{}</span>', text)


class DeliveryAdmin(LargeListAdmin):
    """The list of deliveries, and the page of each."""

    remedies = (
        Remedy(
            name="resend",
            label=gettext_lazy("Send again"),
            permission="django_browser_ops.resend_delivery",
            applies=Q(),
            perform=_send_again,
        ),
    )
    list_display = ["type", "page", "to", "status", "last_error", "created"]
    list_filter = ["state", "type"]

    @admin.display(description=gettext_lazy("page"))
    def page(self, delivery: Delivery) -> str:
        return _wrappable(short_url(delivery.url))

    @admin.display(description=gettext_lazy("to"))
    def to(self, delivery: Delivery) -> str:
        return _wrappable(delivery.recipient)

    @admin.display(description=gettext_lazy("state"))
    def status(self, delivery: Delivery) -> str:
        if delivery.state == DeliveryState.PENDING and delivery.failures:
            return badge("warning", gettext("retrying"))
        tones = {"pending": "active", "delivered": "ok", "failed": "error"}
        return badge(tones[delivery.state], delivery.get_state_display())

    @admin.display(description=gettext_lazy("last error"))
    def last_error(self, delivery: Delivery) -> str:
        return Truncator(delivery.error).chars(40) or "–"

    @admin.display(description=gettext_lazy("created"), ordering="created_at")
    def created(self, delivery: Delivery) -> str:
        return ago(delivery.created_at)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Delivery]:
        return super().get_queryset(request).defer("payload_json")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        with suppress(ValueError):
            key = UUID(search_term.strip().rpartition(" ")[2])
            return queryset.filter(Q(pk=key) | Q(about_id=key)), False
        return super().get_search_results(request, queryset, search_term)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = {"title": gettext("Deliveries")}
        return super().changelist_view(request, title | (extra_context or {}))

    def page_context(self, request: HttpRequest, delivery: Delivery) -> dict[str, Any]:
        is_pending = delivery.state == DeliveryState.PENDING
        if is_mail(delivery.address):
            content = "\n\n".join(word(delivery))
        else:
            content = pretty(delivery.payload)
        return {
            "title": delivery.get_type_display(),
            "delivery": delivery,
            "about_url": self._about_url(request, delivery),
            "notice": Truncator(content).chars(MAX_SHOWN),
            "badges": [self.status(delivery)],
            "refreshes": is_pending and not delivery.failures,
            "may_change": is_pending,
        }

    def _about_url(self, request: HttpRequest, delivery: Delivery) -> str | None:
        """Return the page of what it is about, if that still exists and the user may open it."""
        model = apps.get_model(self.opts.app_label, delivery.about_model)
        if self.may_view(request, model) and model.objects.filter(pk=delivery.about_id).exists():
            site = self.admin_site.name
            return reverse(delivery.about_view, args=[delivery.about_id], current_app=site)
        return None
