"""The HTTP API. A site serves it with ``path("", include("django_browser_ops.urls"))``."""

from http import HTTPStatus

from django.urls import include, path, re_path

from django_browser_ops.extras import MissingExtra, needing
from django_browser_ops.http_api.access import View, keyed, refusal


def _mcp_view() -> View:
    """Return the MCP server's view, or one that names the extra that it needs."""
    try:
        with needing("mcp"):
            from django_browser_ops.http_api.mcp import view
    except MissingExtra as error:
        message = error.message
        return keyed(lambda request, actor_id: refusal(HTTPStatus.NOT_IMPLEMENTED, message))
    return view


app_name = "browser_ops"
urlpatterns = [
    path("v2/", include("django_browser_ops.http_api.firecrawl.urls")),
    re_path(r"^mcp/?$", _mcp_view(), name="mcp"),
]
