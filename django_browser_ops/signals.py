from django.dispatch import Signal

operation_finished = Signal()
"""Sent with ``operation`` after its result is committed, at least once."""
