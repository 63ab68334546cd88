"""Holds an approved step to what its reviewer saw: its target, its money and its parameters."""

from django_browser_ops.engine.guard.checks import Guard
from django_browser_ops.engine.guard.page import GuardedPage
from django_browser_ops.engine.guard.previewing import preview_targets

__all__ = ["Guard", "GuardedPage", "preview_targets"]
