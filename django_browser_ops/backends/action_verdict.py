"""Judges whether an action took effect, from how its requests ended. It needs no browser.

A backend records one ``Ending`` for each request that the action caused, and calls ``judge``.
A request is the site's ``own`` if it opens a page or goes to the page's site. Trouble with a
request that does the action's ``work`` always counts, wherever it went. Trouble with one whose
purpose is unclear may be a tracker's, so it counts only when the site itself has accepted nothing.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from django_browser_ops.backends.request_purpose import Purpose
from django_browser_ops.errors import SessionUnknown

PAYMENT_REQUIRED = 402
REPEATING_REDIRECTS = (307, 308)
"""The statuses after which a browser sends the same request again, to another URL."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Answered:
    """A request that got a response."""

    status: int
    own: bool
    writes: bool
    """Whether its method may change something, as POST does and GET does not."""
    url: str = ""
    purpose: Purpose = "unclear"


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
    purpose: Purpose = "unclear"


@dataclass(frozen=True, slots=True, kw_only=True)
class Unanswered:
    """A request that was still open when the wait for it ended. The site's own never are."""

    endpoint: str
    connection_lost: bool = False
    """Whether the gate saw a connection close that may have carried it."""
    purpose: Purpose = "unclear"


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
    # A click, a key or a file may send an order to another site. Typing sends at most telemetry.
    may_submit = method in ("click", "press", "upload")
    endings = list(endings)
    accepted = any(map(is_accepted, endings))
    doubt, rejections = "", {}
    for ending in endings:
        if isinstance(ending, Downloaded):
            continue
        own = not isinstance(ending, Unanswered) and ending.own
        is_work = ending.purpose == "work" and (own or may_submit)
        counts = is_work or (not accepted and (own or ending.purpose != "telemetry"))
        match ending:
            case Answered(status=status) if status >= 500:
                if own or counts:
                    doubt = f"The site answered with HTTP status {status}."
            case Answered(status=status) if status >= 400:
                if is_work or (own and counts) or status == PAYMENT_REQUIRED:
                    rejections[ending.url] = status
            # A page renews its token after a 401 or a 403, and sends the same request again.
            case Answered() if ending.url and rejections.get(ending.url) in (401, 403):
                del rejections[ending.url]
            case Failed(own=True, never_left=False):
                doubt = ending.message
            # Trackers are often refused, or cut off by the next page. That proves nothing.
            case Failed() if counts and (
                own or is_work or not (ending.never_left or ending.aborted)
            ):
                doubt = ending.message
            case Unanswered() if counts and (may_submit or ending.connection_lost):
                doubt = f"{ending.endpoint} gave no answer."
    return Verdict(doubt=doubt, rejection=next(reversed(rejections.values()), None))


def is_accepted(ending: Ending) -> bool:
    """Return whether the site took a request that changes something."""
    match ending:
        case Answered(status=status, own=True, writes=True) if ending.purpose != "telemetry":
            return status < 400 and status not in REPEATING_REDIRECTS
        case Downloaded():
            return ending.writes
    return False
