"""How often to look at the database while waiting."""

import math
import time
from collections.abc import Iterator

from django_browser_ops.errors import InvalidInput

SHORTEST_PAUSE = 0.015
LONGEST_PAUSE = 0.25


def pauses(timeout: float | None = None, *, shortest: float = SHORTEST_PAUSE) -> Iterator[float]:
    """Yield the seconds to sleep before each query of a polling loop, until ``timeout`` passes.

    A pause is a fifteenth of the time waited so far, so polling is quick while an answer is likely
    and cheap once it is not.
    """
    started = time.monotonic()
    limit = math.inf if timeout is None else timeout
    if not isinstance(limit, int | float) or math.isnan(limit):
        raise InvalidInput(f"timeout must be a number of seconds or None, not {timeout!r:.40}.")
    yield 0
    while (waited := time.monotonic() - started) < limit:
        yield min(max(waited / 15, shortest), LONGEST_PAUSE, limit - waited)
