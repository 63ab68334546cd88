"""What a request must pass before a view sees it: a valid key, its rate, and a body that fits."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from asgiref.sync import iscoroutinefunction, sync_to_async
from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.db import connections, transaction
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.debug import sensitive_variables

from django_browser_ops.conf import conf
from django_browser_ops.http_api import rates
from django_browser_ops.models import ApiKey
from django_browser_ops.models.api_key import digest_of

View = Callable[..., Any]
RequestTest = Callable[[HttpRequest], bool]


def keyed(view: View, *, may_overdraw: RequestTest | None = None) -> View:
    """Decorate a sync or async view, so that it serves only the holders of a key.

    The view gets the key's actor as ``actor_id``. It needs no CSRF token and no signed-in user,
    runs outside the transactions of ``ATOMIC_REQUESTS``, and its answers are never cached.

    Args:
        view: The view.
        may_overdraw: Says whether a request is served even though its key is over its rate.
    """

    def guarded(request: HttpRequest, /, *args: Any, **kwargs: Any) -> Any:
        if isinstance(verdict := _admit(request, may_overdraw), JsonResponse):
            return verdict
        return view(request, *args, **kwargs, actor_id=verdict.actor_id)

    async def aguarded(request: HttpRequest, /, *args: Any, **kwargs: Any) -> Any:
        verdict = await sync_to_async(_admit)(request, may_overdraw)
        if isinstance(verdict, JsonResponse):
            return verdict
        return await view(request, *args, **kwargs, actor_id=verdict.actor_id)

    # The site's cache middleware would otherwise give one actor's answer to anybody.
    outer: Any = csrf_exempt(
        never_cache(wraps(view)(aguarded if iscoroutinefunction(view) else guarded))
    )
    # As login_not_required does, whose module cannot be imported without django.contrib.auth.
    outer.login_required = False
    for alias in connections:
        outer = transaction.non_atomic_requests(alias)(outer)
    return outer  # type: ignore[no-any-return]


def refusal(status: int, message: str, *, headers: dict[str, str] | None = None) -> JsonResponse:
    """Return the answer to a request that is not served."""
    return JsonResponse({"success": False, "error": message}, status=status, headers=headers)


@sensitive_variables()
def _admit(request: HttpRequest, may_overdraw: RequestTest | None) -> ApiKey | JsonResponse:
    """Return the request's key, or the answer that refuses the request."""
    scheme, _, token = request.headers.get("Authorization", "").strip().partition(" ")
    if scheme.lower() != "bearer" or not token:
        return _unauthorized("Send an API key in the header 'Authorization: Bearer <key>'.")
    key = ApiKey.objects.filter(digest=digest_of(token.strip())).first()
    if key is None:
        return _unauthorized("This API key is not known here.")
    if key.revoked_at:
        return _unauthorized("This API key was revoked.")
    if not (rates.admit(key) or (may_overdraw and may_overdraw(request) and rates.overdraw(key))):
        seconds = rates.seconds_to_wait(key)
        return refusal(
            HTTPStatus.TOO_MANY_REQUESTS,
            f"This API key is over its limit of {conf.api_requests_per_minute:,} requests a "
            f"minute. Try again in {seconds} s.",
            headers={"Retry-After": str(seconds)},
        )
    if not _body_fits(request, limit := _body_limit()):
        return refusal(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f"The request's body is over the limit of {limit:,} bytes.",
        )
    return key


def _unauthorized(message: str) -> JsonResponse:
    return refusal(HTTPStatus.UNAUTHORIZED, message, headers={"WWW-Authenticate": "Bearer"})


def _body_limit() -> int:
    own = conf.api_max_body_bytes
    return min(own, settings.DATA_UPLOAD_MAX_MEMORY_SIZE or own)


def _body_fits(request: HttpRequest, limit: int) -> bool:
    """Return whether the body is within the limit. One that is declared too long is not read."""
    declared = request.headers.get("Content-Length", "")
    if declared.isdecimal() and int(declared) > limit:
        return False
    try:
        return len(request.body) <= limit
    except RequestDataTooBig:
        return False
