"""Stagehand on a Chromium of the operation's own, behind the gate."""

from django_browser_ops.extras import needing

with needing("stagehand"):
    import stagehand  # noqa: F401
