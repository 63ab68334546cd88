"""Puts a login's session into a tab that was prepared without one.

Playwright takes a session only for a new context, and opens an extra page for its local storage.
That nearly doubles the cost of a read.
"""

from django_browser_ops.backends import scripts
from django_browser_ops.backends.playwright.isolated_world import NAME
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.urls import parse_url


def fits_a_spare_tab(operation: LeasedOperation) -> bool:
    """Return whether it has a login's session, with local storage for its first page alone."""
    if not (state := operation.context.storage_state) or not operation.request.login:
        return False
    origins = {each["origin"] for each in state.get("origins", ())}
    return origins <= {parse_url(operation.request.url).origin}


async def restore(tab: Tab, operation: LeasedOperation) -> None:
    state = operation.context.storage_state or {}
    await tab.add_cookies(state.get("cookies", ()))
    for origin in state.get("origins", ()):
        await tab.run_in_first_page(scripts.call("fill_storage", **origin), world=NAME)
