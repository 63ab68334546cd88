"""Pages that are read both with and without a browser, to learn whether their like need one."""

import re
from collections import Counter
from typing import Any, Literal, Protocol

import cssselect

from django_browser_ops.errors import ElementNotFound, SchemaMismatch
from django_browser_ops.reading.extraction import extract
from django_browser_ops.reading.inspection import inspect_page
from django_browser_ops.reading.links import all_links
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.narrowing import narrow
from django_browser_ops.runtime.leased_operation import LeasedOperation

Way = Literal["plain", "browser", "both"]

_WORD = re.compile(r"\w+|~~")


class Sampler(Protocol):
    """What a crawl has learned from its samples, for one of its pages."""

    def choose(self, page: Snapshot) -> Way:
        """Return how to read a page whose HTML seems to be enough."""

    def record(self, *, alike: bool) -> None:
        """Take note of how the page compared, after ``choose`` has returned ``"both"``."""


class AlwaysBrowser:
    """Stands in for a sampler where only a file may do without a browser."""

    def choose(self, page: Snapshot) -> Way:
        return "browser"

    def record(self, *, alike: bool) -> None:
        """Do nothing, since no sample is taken."""


def read_alike(plain: Snapshot, drawn: Snapshot, operation: LeasedOperation) -> bool:
    """Return whether the HTML alone gives the answer and the links that the browser gives."""
    if not set(all_links(drawn)) <= set(all_links(plain)):
        return False
    try:
        return bool(_answer(plain, operation) == _answer(drawn, operation))
    except (cssselect.SelectorError, ElementNotFound, SchemaMismatch):
        return False


def _answer(page: Snapshot, operation: LeasedOperation) -> Any:
    request, context = operation.request, operation.context
    parts = page
    if request.is_narrowed:
        parts = narrow(page, only=request.only, without=request.without)
    if request.schema is not None:
        return extract(parts, request.schema, locale=context.locale, sources=context.sources).data
    markdown = inspect_page(page, request.content, parts=parts.expanded())["markdown"]
    # A style sheet changes spacing and order, which loses nothing.
    return Counter(_WORD.findall(markdown))
