"""The signals that the app sends.

Each is sent at least once, so make receivers idempotent. Connect them in ``AppConfig.ready()`` or
``models.py``, because any process may be the one that sends. A receiver's exception is logged and
changes no result.

Attributes:
    operation_finished: Sent after a result of any status is committed. The sender is the
        ``Operation`` class, and the argument ``operation`` is the instance.
    approval_requested: Sent when a proposal's preview is ready for a person to review. The sender
        is the ``Approval`` class, and the argument ``approval`` is the instance.
"""

from django.dispatch import Signal

operation_finished = Signal()

approval_requested = Signal()
