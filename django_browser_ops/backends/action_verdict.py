"""Judges whether an action took effect, from how its requests ended. It needs no browser.

A backend records one ``Ending`` for each request that the action caused, and calls ``judge``.
A request is the site's ``own`` if it opens a page or goes to the page's site. Any other may be a
tracker's, so it counts only when the site itself has accepted nothing.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from django_browser_ops.errors import SessionUnknown

REPEATING_REDIRECTS = (307, 308)
"""The statuses after which a browser sends the same request again, to another URL."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Answered:
    """A request that got a response."""

    status: int
    own: bool
    writes: bool
    """Whether its method may change something, as POST does and GET does not."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Downloaded:
    """A request that the site answered with a file, so that the page stayed as it was."""

    writes: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Failed:
    """A request that ended without a response."""

    message: str
    own: bool
    never_left: bool = False
    """Whether the gate refused it or could not connect, so that no server received it."""
    aborted: bool = False
    """Whether the browser gave it up, as it does when the next page opens."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Unanswered:
    """A request that was still open when the wait for it ended. The site's own never are."""

    endpoint: str
    connection_lost: bool = False
    """Whether the gate saw a connection close that may have carried it."""


Ending = Answered | Downloaded | Failed | Unanswered


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """The outcome of an action. With neither field set, the action is done."""

    doubt: str = ""
    """Why nobody can tell whether the action took effect."""
    rejection: int | None = None
    """The 4xx status with which the site turned the action down."""

    def confirm(self) -> None:
        """Raise ``SessionUnknown`` if the outcome is in doubt."""
        if self.doubt:
            raise SessionUnknown(self.doubt)


def judge(endings: Iterable[Ending], *, method: str) -> Verdict:
    """Return the verdict on an action with this ``Action.method``, given its endings in order."""
    # A click or a key may send an order to another site. Typing sends at most telemetry.
    may_submit = method in ("click", "press")
    accepted, rejection, own_doubt, other_doubt = False, None, "", ""
    for ending in endings:
        match ending:
            case Answered(status=status, own=own) if status >= 500:
                message = f"The site answered with HTTP status {status}."
                own_doubt, other_doubt = (message, other_doubt) if own else (own_doubt, message)
            case Answered(status=status, own=True) if status >= 400:
                rejection = status
            case Failed(own=True, never_left=False):
                own_doubt = ending.message
            # Trackers are often refused, down, or cut off by the next page. That proves nothing.
            case Failed() if ending.own or not (ending.never_left or ending.aborted):
                other_doubt = ending.message
            case Unanswered() if may_submit or ending.connection_lost:
                other_doubt = f"{ending.endpoint} gave no answer."
        accepted |= is_accepted(ending)
    if accepted:
        return Verdict(doubt=own_doubt)
    return Verdict(doubt=own_doubt or other_doubt, rejection=rejection)


def is_accepted(ending: Ending) -> bool:
    """Return whether the site took a request that changes something."""
    match ending:
        case Answered(status=status, own=True, writes=True):
            return status < 400 and status not in REPEATING_REDIRECTS
        case Downloaded():
            return ending.writes
    return False
