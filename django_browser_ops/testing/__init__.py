"""For those who write a backend. It needs pytest, and nothing else in the package imports it."""

from django_browser_ops.runtime.leased_operation import leased_operation
from django_browser_ops.testing.conformance import BackendConformance

__all__ = ["BackendConformance", "leased_operation"]
