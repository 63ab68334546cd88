"""Runs browser work from an operation's thread, and turns its failures into typed errors."""

from collections.abc import Coroutine
from typing import Any, TypeVar

from django_browser_ops.backends.playwright.navigation import DocumentServed
from django_browser_ops.errors import BrowserOpsError, ProviderError
from django_browser_ops.runtime import event_loop
from django_browser_ops.runtime.leased_operation import LeasedOperation

T = TypeVar("T")


def call(work: Coroutine[Any, Any, T], operation: LeasedOperation | None = None) -> T:
    """Run ``work`` on the browser's event loop, and return its result."""
    try:
        return event_loop.call(work, operation.switch if operation else None)
    except Exception as error:
        if operation:
            # A shut gate makes the page fail in all sorts of ways. The switch knows the cause.
            operation.switch.check()
        if isinstance(error, BrowserOpsError | DocumentServed):
            raise
        # Playwright's further lines are a log that may repeat what was typed.
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise ProviderError(f"The browser failed: {cause}", retryable=True) from None
