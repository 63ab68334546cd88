"""``/v2/scrape``: one page, read while the client waits, and its screenshot."""

from contextlib import suppress
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.http import HttpResponse

from django_browser_ops.api import cancel, enqueue
from django_browser_ops.conf import conf
from django_browser_ops.delivery.documents import Documents
from django_browser_ops.errors import HttpError
from django_browser_ops.http_api.firecrawl.endpoints import Call, Failed, waits
from django_browser_ops.http_api.firecrawl.options import page_url
from django_browser_ops.http_api.firecrawl.scrape_options import ScrapeOptions
from django_browser_ops.models import Artifact, Operation
from django_browser_ops.values.canonical import digest_of

SECONDS_IN_LINE = 30
"""What a scrape with no ``timeout`` is given beyond the budget's ``max_seconds``."""


def scrape(call: Call) -> dict[str, Any]:
    options = call.options()
    url, wanted = page_url(options.raw("url")), ScrapeOptions.take_from(options)
    options.finish()
    reads, key = wanted.reads(), call.idempotency_key
    keys = [key, key and digest_of([key, "json"])]
    operations: list[Operation] = []
    try:
        for (_, arguments), own_key in zip(reads, keys, strict=False):
            operations.append(enqueue(**call.owner, **arguments, url=url, idempotency_key=own_key))
        _wait_for(operations, wanted.timeout or conf.budget.max_seconds + SECONDS_IN_LINE)
    finally:
        # With a key, the client can ask again for the result. Without one, nobody will read it.
        for operation in operations:
            if not (operation.outcome or key):
                cancel(operation.pk, actor_id=call.actor_id)
    first, *others = (
        _document(call, url, operation, formats)
        for operation, (formats, _) in zip(operations, reads, strict=True)
    )
    for other in others:
        lines = [line for each in (first, other) for line in each.get("warning", "").splitlines()]
        first = other | first | ({"warning": "\n".join(dict.fromkeys(lines))} if lines else {})
    return {"data": first}


def screenshot(call: Call, operation_id: UUID) -> HttpResponse:
    own = Artifact.objects.filter(operation__actor_id=call.actor_id, kind="screenshot")
    if not (artifact := own.filter(operation=operation_id).first()):
        raise Failed(HTTPStatus.NOT_FOUND, "NOT_FOUND", "This key has no such screenshot.")
    try:
        with artifact.file.open() as file:
            image = file.read()  # Under ASGI, Django warns of a FileResponse and reads it whole.
    except FileNotFoundError:
        message = "The file is missing. Do workers and this server share a storage?"
        raise Failed(HTTPStatus.NOT_FOUND, "NOT_FOUND", message) from None
    headers = {"Content-Security-Policy": "sandbox", "X-Content-Type-Options": "nosniff"}
    return HttpResponse(image, content_type=artifact.content_type, headers=headers)


def _wait_for(operations: list[Operation], seconds: float) -> None:
    for span in waits(seconds):
        with suppress(TimeoutError):
            for operation in operations:
                if not operation.outcome:
                    operation.wait(span / len(operations))
            return
    message = f"The page was not read within {seconds:g} s."
    raise Failed(HTTPStatus.REQUEST_TIMEOUT, "SCRAPE_TIMEOUT", message)


def _document(call: Call, url: str, operation: Operation, formats: list[str]) -> dict[str, Any]:
    result = operation.result
    assert result is not None
    # In the protocol, a site's error page is a document, whose metadata holds the status.
    if result.error and result.error.code != HttpError.code:
        raise Failed.of_result(result.error)
    documents = Documents(request=operation.request, formats=formats, api_url=call.api_url)
    return documents.of(url, result)
