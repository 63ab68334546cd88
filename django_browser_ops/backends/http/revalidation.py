"""Asking a site whether the responses that a page was made from still hold."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from uuid import UUID

from django_browser_ops.backends.http.client import ACCEPT_PAGE, Client, Response
from django_browser_ops.values.validators import Validator

MAX_ANSWERS = 5_000

_lock = threading.Lock()
_answers: OrderedDict[tuple[UUID | None, Validator], bool] = OrderedDict()
"""Whether each held, by crawl. Most scripts are shared, and are asked about once in a process."""


def revalidate(
    client: Client, validators: Sequence[Validator], crawl_id: UUID | None
) -> tuple[Response | None, bool]:
    """Return the answer about the page's document, if it was asked for, and whether all hold."""
    with _lock:
        known = {each: _answers.get((crawl_id, each)) for each in validators}
    if False in known.values():
        return None, False
    document = None
    for each in validators:
        if known[each] is None:
            accept = ACCEPT_PAGE if each.is_page else "*/*"
            # A body is never read: leaving the block closes a connection that has one.
            with client.get(each.url, accept=accept, is_page=each.is_page, unless=each) as response:
                known[each] = each.is_confirmed_by(response.url, response.status)
            document = response if each.is_page else document
        _remember(crawl_id, each, holds=bool(known[each]))
        if not known[each]:
            return document, False
    return document, True


def _remember(crawl_id: UUID | None, validator: Validator, *, holds: bool) -> None:
    with _lock:
        _answers[crawl_id, validator] = holds
        _answers.move_to_end((crawl_id, validator))
        if len(_answers) > MAX_ANSWERS:
            _answers.popitem(last=False)
