"""The base of the lists that may have a million rows."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from django_browser_ops.admin.base import RecordAdmin
from django_browser_ops.admin.changelist import MAX_SEARCHED, CappedPaginator, search


class LargeListAdmin(RecordAdmin):
    """A record admin that never counts, sorts or searches its whole table."""

    list_per_page = 50
    ordering = ["-created_at"]
    sortable_by = ["created", "proposed"]
    search_fields = ["url"]
    search_help_text = format_lazy(
        _("An id; or, among the newest {count}, a state or part of a URL, actor or run."),
        count=f"{MAX_SEARCHED:,}",
    )
    paginator = CappedPaginator
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        return search(queryset, search_term), False
