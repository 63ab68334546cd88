"""What a crawl and the engine tell each other about turning a listing's pages."""

from collections.abc import Callable
from dataclasses import dataclass

from django_browser_ops.reading.snapshot import Snapshot


@dataclass(frozen=True, slots=True, kw_only=True)
class TurningRules:
    """What a crawl says about turning one of its pages.

    Attributes:
        max_turns: The most clicks.
        is_a_listing: Whether the caller has said that the page is one.
        wait_for_turn: Waits for the host's turn for a while, and returns whether it has come.
    """

    max_turns: int
    is_a_listing: bool
    wait_for_turn: Callable[[], bool]


@dataclass(slots=True, kw_only=True)
class Turns:
    """What came of turning.

    Attributes:
        page: All that was shown, as one page.
        count: How many clicks showed further items.
        next_url: Where the listing goes on, if it came to a page with a URL of its own.
        is_at_limit: Whether it goes on past ``max_turns``.
        has_stopped: Whether it may go on, for another reason. The operation has a warning of it.
    """

    page: Snapshot
    count: int = 0
    next_url: str | None = None
    is_at_limit: bool = False
    has_stopped: bool = False
