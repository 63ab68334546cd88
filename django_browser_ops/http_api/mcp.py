"""``/mcp``: the agent tools over MCP's streamable HTTP.

Each request gets a server of its own, so any web process can answer it. Workers do the work.
"""

import asyncio
from http import HTTPStatus
from typing import Any
from uuid import uuid4

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.module_loading import import_string
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic_core import from_json

from django_browser_ops.agents import BrowserTools
from django_browser_ops.agents.mcp import build_server
from django_browser_ops.conf import conf
from django_browser_ops.db.pooling import release_connections
from django_browser_ops.errors import InvalidInput
from django_browser_ops.http_api import mcp_cancelling
from django_browser_ops.http_api.access import keyed
from django_browser_ops.http_api.mcp_exchange import Exchange

SESSION_HEADER = "Mcp-Session-Id"
STREAM_AFTER_SECONDS = 3
"""A slower tool call is answered as a stream, so that its client can be seen to hang up."""


@keyed
async def view(request: HttpRequest, *, actor_id: str) -> HttpResponseBase:
    """Answer one MCP message."""
    message = _message_of(request)
    method, params = message.get("method"), message.get("params")
    is_call = method == "tools/call" and "id" in message
    exchange = await sync_to_async(_begin)(request, actor_id, message["id"] if is_call else None)
    try:
        status, headers = await exchange.head(STREAM_AFTER_SECONDS if is_call else None)
    except asyncio.CancelledError:
        exchange.hang_up()
        raise
    if method == "initialize" and status == HTTPStatus.OK:
        headers[SESSION_HEADER] = uuid4().hex  # It only tells one client's calls from another's.
    is_cancellation = method == "notifications/cancelled" and status == HTTPStatus.ACCEPTED
    if is_cancellation and isinstance(params, dict):
        name = _name_of(request, actor_id, params.get("requestId"))
        await sync_to_async(mcp_cancelling.cancel)(name)
    if headers.get("content-type", "").startswith("text/event-stream"):
        events = exchange.astream() if isinstance(request, ASGIRequest) else exchange.stream()
        headers["content-encoding"] = "identity"  # GZipMiddleware would hold events back.
        return StreamingHttpResponse(events, status=status, headers=headers)
    body = await sync_to_async(lambda: b"".join(exchange.body()), thread_sensitive=False)()
    return HttpResponse(body, status=status, headers=headers)


def tools_of(actor_id: str) -> BrowserTools:
    """Return the tools that ``MCP_TOOLS`` gives an actor."""
    setting = conf.mcp_tools
    options = import_string(setting)(actor_id) if isinstance(setting, str) else setting
    try:
        return BrowserTools(actor_id=actor_id, use_worker=True, **{"run_id": "mcp", **options})
    except (InvalidInput, TypeError) as error:
        raise ImproperlyConfigured(f'BROWSER_OPS["MCP_TOOLS"] is wrong: {error}') from error


def _begin(request: HttpRequest, actor_id: str, id_of_call: object) -> Exchange:
    server = build_server(tools_of(actor_id))
    # get_host() checks the host against ALLOWED_HOSTS.
    origins = [f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS]
    server.streamable_http_app(
        stateless_http=True,
        max_request_body_size=conf.api_max_body_bytes,
        transport_security=TransportSecuritySettings(validate_host=False, allowed_origins=origins),
    )
    # Until 2026 a client cancels by a notification, and a closed connection must not count as one.
    version = request.headers.get("MCP-Protocol-Version")
    call_id = None
    if id_of_call is not None and version in (None, *HANDSHAKE_PROTOCOL_VERSIONS):
        call_id = mcp_cancelling.begin(_name_of(request, actor_id, id_of_call))
    release_connections()
    return Exchange(server.session_manager, request, call_id)


def _name_of(request: HttpRequest, actor_id: str, request_id: object) -> str:
    session_id = request.headers.get(SESSION_HEADER, "")
    return mcp_cancelling.name_of(actor_id=actor_id, session_id=session_id, request_id=request_id)


def _message_of(request: HttpRequest) -> dict[str, Any]:
    """Return the request's JSON object. Any other body is left for the library to refuse."""
    try:
        message = from_json(request.body)
    except ValueError:
        return {}
    return message if isinstance(message, dict) else {}
