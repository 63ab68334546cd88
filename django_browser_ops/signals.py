from django.dispatch import Signal

operation_finished = Signal()
"""Sent with ``operation`` after its result is committed, at least once."""

approval_requested = Signal()
"""Sent with ``approval`` when its preview is ready for a person, at least once."""
