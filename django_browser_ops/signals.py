"""The signals that the app sends.

Each is sent at least once, so make receivers idempotent. Connect them in ``AppConfig.ready()`` or
``models.py``, because any process may be the one that sends. A receiver's exception is logged and
changes no result.

Attributes:
    operation_finished: Sent after a result of any status is committed. The sender is the
        ``Operation`` class, and the argument ``operation`` is the instance.
    approval_requested: Sent when a proposal's preview is ready for a person to review. The sender
        is the ``Approval`` class, and the argument ``approval`` is the instance.
    crawl_finished: Sent when a crawl has finished or was cancelled. The sender is the ``Crawl``
        class, and the argument ``crawl`` is the instance.
    watch_changed: Sent when a watch has found a change that meets its ``when``. The sender is the
        ``Watch`` class, and the arguments are ``watch`` and ``change``.
    watch_failing: Sent when a watch's third check in a row has failed. The sender is the ``Watch``
        class, and the argument ``watch`` is the instance.
"""

import logging
from typing import Any

from django.dispatch import Signal

logger = logging.getLogger(__name__)

operation_finished = Signal()

approval_requested = Signal()

crawl_finished = Signal()

watch_changed = Signal()

watch_failing = Signal()


def send_safely(signal: Signal, sender: type, **arguments: Any) -> None:
    """Send a signal. Django logs a receiver's failure, and goes on to the next."""
    try:
        signal.send_robust(sender, **arguments)
    except AttributeError:
        # Django's own logging raises this for a receiver with no __qualname__, such as a partial.
        logger.exception("A receiver of a signal from %s failed.", sender.__name__)
