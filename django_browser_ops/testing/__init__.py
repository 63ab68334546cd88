"""Tools for tests. The rest of the package never imports them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from django_browser_ops.runtime.leased_operation import leased_operation

if TYPE_CHECKING:
    from django_browser_ops.testing.conformance import BackendConformance
    from django_browser_ops.testing.fake_pages import fake_browser
    from django_browser_ops.testing.fake_workers import check_watch, perform_waiting

__all__ = [
    "BackendConformance",
    "check_watch",
    "fake_browser",
    "leased_operation",
    "perform_waiting",
]

# The first needs pytest, and the others Django's models.
_MODULES = {
    "BackendConformance": "conformance",
    "check_watch": "fake_workers",
    "fake_browser": "fake_pages",
    "perform_waiting": "fake_workers",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
