"""The search behind the box on the admin pages of crawls and watches."""

from typing import Any

from django import template
from django.template import RequestContext

from django_browser_ops.errors import BrowserOpsError
from django_browser_ops.models import Crawl, Watch
from django_browser_ops.search.passages import body_of
from django_browser_ops.search.searching import MAX_QUERY_LENGTH, search

PASSAGES_SHOWN = 10

register = template.Library()


@register.simple_tag(takes_context=True)
def search_pages(context: RequestContext, job: Crawl | Watch) -> dict[str, Any]:
    """Return what the box shows for the request's ``q``."""
    query = context.request.GET.get("q", "").strip()
    box: dict[str, Any] = {"query": query, "max_length": MAX_QUERY_LENGTH}
    if not query:
        return box
    try:
        found = search(job, query, PASSAGES_SHOWN)
    except BrowserOpsError as error:
        return box | {"error": error.message}
    passages = [(passage, body_of(passage)) for passage in found.passages]
    return box | {"passages": passages, "awaits_vectors": found.awaits_vectors}
