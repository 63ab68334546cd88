"""Puts a login's session into a tab that was prepared without one.

Playwright takes a session only for a new context, and opens an extra page for its local storage.
That nearly doubles the cost of a read.
"""

from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.urls import parse_url


def fits_a_spare_tab(operation: LeasedOperation) -> bool:
    """Return whether it has a login's session, with no IndexedDB and no other origin's items."""
    if not (state := operation.context.storage_state) or not operation.request.login:
        return False
    own = parse_url(operation.request.url).origin
    return all(e["origin"] == own and not e.get("indexedDB") for e in state.get("origins", ()))


async def restore(tab: Tab, operation: LeasedOperation) -> None:
    state = operation.context.storage_state or {}
    await tab.add_cookies(state.get("cookies", ()))
    for origin in state.get("origins", ()):
        await tab.fill_storage(origin)
