"""Tools for testing a backend. They need pytest, and the rest of the package never imports them."""

from django_browser_ops.runtime.leased_operation import leased_operation
from django_browser_ops.testing.conformance import BackendConformance

__all__ = ["BackendConformance", "leased_operation"]
