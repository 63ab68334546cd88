"""For those who write a backend. It needs pytest, and nothing else in the package imports it."""

from django_browser_ops.testing.conformance import BackendConformance
from django_browser_ops.testing.operations import leased_operation

__all__ = ["BackendConformance", "leased_operation"]
