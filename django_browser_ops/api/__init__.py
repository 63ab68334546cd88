"""The public calls. Programs import them from ``django_browser_ops``."""

from django_browser_ops.api.operations import (
    acancel,
    aenqueue,
    arun,
    cancel,
    enqueue,
    reconcile,
    rerun,
    run,
)
from django_browser_ops.api.proposals import approve, propose, reject, revoke

__all__ = [
    "acancel",
    "aenqueue",
    "approve",
    "arun",
    "cancel",
    "enqueue",
    "propose",
    "reconcile",
    "reject",
    "rerun",
    "revoke",
    "run",
]
