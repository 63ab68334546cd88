"""What takes the place of the browser and the workers while a host's test uses ``fake_browser``."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class StandIn:
    """The backend of every operation, and what does the workers' job when a caller waits."""

    backend: Any
    """A ``Backend``. That type belongs to a higher layer."""
    work: Callable[[], object]


# For the whole process, since a live server and a worker have threads of their own.
stand_ins: list[StandIn] = []
"""Those in force, the innermost last. Outside tests there is none."""


def own_pool() -> str:
    """Return the pool of the work that is asked for now. The workers' pool has no name."""
    return "fake_browser" if stand_ins else ""


def let_stand_in_work() -> None:
    if stand_ins:
        stand_ins[-1].work()
