"""The browser as tools for a model, which chooses a URL but never an identity or a policy."""

from django_browser_ops.agents.tools import BrowserTools

__all__ = ["BrowserTools"]
