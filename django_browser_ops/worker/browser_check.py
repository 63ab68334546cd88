"""Telling at a worker's start whether it has a browser, without starting one for nothing."""

import logging
import os

from django_browser_ops.backends.playwright.executable import require_executable
from django_browser_ops.conf import conf
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.transactions import DATABASE_TROUBLE, drop_connection
from django_browser_ops.errors import BrowserOpsError
from django_browser_ops.models import Operation
from django_browser_ops.runner.contexts import default_backend

logger = logging.getLogger(__name__)

SAMPLE = 100
"""How many of the waiting operations are looked at."""


def check_browser() -> None:
    """Warn if there is no browser. Raise if waiting work needs one, and none can be launched."""
    if os.geteuid() == 0:
        logger.warning("As root, Chromium runs without its sandbox. See `browserops doctor`.")
    # With a factory, the host may bring a backend of its own.
    if not conf.context_factory and _is_browser_awaited():
        default_backend().warm(spares=0)
        return
    try:
        require_executable(conf.browser_executable)
    except BrowserOpsError as error:
        logger.warning("Operations that need a browser will fail. %s", error.message)


@borrowed_connections()
def _is_browser_awaited() -> bool:
    waiting = Operation.objects.filter(state="reserved", worker="").order_by()[:SAMPLE]
    try:
        requests = [operation.request for operation in waiting]
    except DATABASE_TROUBLE:  # A worker outlasts an outage, and so must one that replaces it.
        drop_connection()
        return False
    return any(request.render == "browser" or request.need_for_browser for request in requests)
