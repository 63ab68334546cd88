"""CSS selectors that reach into frames and shadow roots: their checks, and their XPath."""

from django_browser_ops.selectors.translation import (
    BOUNDARY,
    PLACE_OF_TYPE,
    check_selector,
    to_xpaths,
)

__all__ = ["BOUNDARY", "PLACE_OF_TYPE", "check_selector", "to_xpaths"]
