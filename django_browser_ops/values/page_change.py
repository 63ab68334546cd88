"""A difference between two crawls."""

from dataclasses import dataclass
from typing import Literal

from django_browser_ops.values.result import Result


@dataclass(frozen=True, slots=True, kw_only=True)
class PageChange:
    """A page that differs from the crawl that ``since`` names.

    Attributes:
        kind: ``"added"``, ``"changed"`` or ``"removed"``.
        url: The URL that was asked for, as in ``Crawl.results_by_url``.
        result: The page's new result, or ``None`` if it was removed.
    """

    kind: Literal["added", "changed", "removed"]
    url: str
    result: Result | None
