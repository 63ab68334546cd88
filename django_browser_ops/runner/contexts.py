"""Building an operation's context, with the host's ``CONTEXT_FACTORY`` or from the settings."""

import logging
import re
import traceback
from collections.abc import Callable
from functools import cache
from urllib.parse import urlsplit

from django_browser_ops import backends
from django_browser_ops.backends.http.auto import AutoBackend
from django_browser_ops.backends.http.backend import HttpBackend
from django_browser_ops.backends.http.samples import AlwaysBrowser, Sampler
from django_browser_ops.conf import conf
from django_browser_ops.db.shared_threads import in_shared_thread
from django_browser_ops.db.transactions import DATABASE_TROUBLE
from django_browser_ops.errors import BrowserOpsError, ProviderError
from django_browser_ops.lifecycle.transitions import log_fields
from django_browser_ops.models import Operation
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.context_factory import call_factory, factory_name
from django_browser_ops.values.request import Request

logger = logging.getLogger(__name__)

_FILE_NAME = re.compile(
    r"\.(pdf|docx|xlsx?|pptx|od[pst]|txt|md|csv|tsv|json|xml|rss|atom)$", re.IGNORECASE
)
# The host's factory may use the database.
_call_in_shared_thread = in_shared_thread("operations")(call_factory)


@cache
def default_backend() -> "backends.PlaywrightBackend":
    return backends.PlaywrightBackend()


def backend_of(context: Context) -> backends.Backend:
    """Return the host's backend, or else the default one."""
    return context.backend if isinstance(context.backend, backends.Backend) else default_backend()


def backend_for(
    request: Request,
    context: Context,
    browser: Callable[[], backends.Backend],
    sampler: Sampler | None = None,
) -> backends.Backend:
    """Return the backend that serves a request's ``render``. No browser is loaded for a fetch.

    Only a crawl has a ``sampler``. It fetches what is named like a file, even with ``"browser"``,
    and hands the answer to a browser if that is a page after all. ``browser`` returns that one.
    """
    own = context.backend.capabilities if isinstance(context.backend, backends.Backend) else None
    if request.need_for_browser or (own and not own.renders):
        return backend_of(context)
    if request.render == "browser":
        if sampler is None or not _FILE_NAME.search(urlsplit(request.url).path):
            return backend_of(context)
        sampler = AlwaysBrowser()
    if request.render == "never":
        return HttpBackend()
    if own and (not own.show or own.ignored_options(context)):
        return backend_of(context)
    return AutoBackend(browser, sampler)


def build_context(operation: Operation) -> Context:
    """Call the context factory, and check that its context is this actor's and this run's."""
    source = factory_name()
    try:
        call = _call_in_shared_thread if conf.context_factory else call_factory
        context = call(actor_id=operation.actor_id, run_id=operation.run_id)
    except BrowserOpsError:
        raise
    except Exception as error:
        # The message may hold credentials, and without a context they cannot be scrubbed.
        # The exception's type and traceback are safe to log.
        failure = f"{source} raised {type(error).__name__}"
        trace = "".join(traceback.format_tb(error.__traceback__))
        logger.error("%s:\n%s", failure, trace, extra=log_fields(operation))
        message = f"{failure}. The worker's log shows where."
        raise ProviderError(message, retryable=isinstance(error, DATABASE_TROUBLE)) from None
    if not isinstance(context.backend, backends.Backend | None):
        raise ProviderError(f"{source} must give an instance of Backend.")
    return context
