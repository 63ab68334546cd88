"""Backends open pages for the engine. No other package imports Playwright or Stagehand."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from django_browser_ops.backends.base import (
    Backend,
    Capabilities,
    FetchedPage,
    Session,
    UnsettledOperation,
)
from django_browser_ops.backends.fake import FakeBackend, FakePage
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.files import Download, FetchedResponse

if TYPE_CHECKING:
    from django_browser_ops.backends.http.backend import HttpBackend
    from django_browser_ops.backends.playwright.backend import PlaywrightBackend
    from django_browser_ops.backends.stagehand.backend import StagehandBackend

__all__ = [
    "Backend",
    "Capabilities",
    "Download",
    "FakeBackend",
    "FakePage",
    "FetchedPage",
    "FetchedResponse",
    "HttpBackend",
    "LeasedOperation",
    "PlaywrightBackend",
    "Session",
    "StagehandBackend",
    "UnsettledOperation",
]

# A web process only enqueues, and need not load a browser library.
_LAZY = {
    "HttpBackend": "http.backend",
    "PlaywrightBackend": "playwright.backend",
    "StagehandBackend": "stagehand.backend",
}


def close_browser() -> None:
    """Close this process's browser. If no operation has needed one, Playwright stays unloaded."""
    if f"{__name__}.{_LAZY['PlaywrightBackend']}" in sys.modules:
        __getattr__("PlaywrightBackend")().close()


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
