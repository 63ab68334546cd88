"""The interfaces through which the engine stores its progress without importing the models."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol
from uuid import UUID

from django_browser_ops.backends import Session
from django_browser_ops.backends.http.samples import Sampler
from django_browser_ops.engine.turns import TurningRules, Turns
from django_browser_ops.llm.learned.replay import Memory
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.files import CapturedFile
from django_browser_ops.values.result import Result
from django_browser_ops.values.target import Target
from django_browser_ops.values.validators import Validator


class LeaseWriter(Protocol):
    """Where the engine commits its progress: the lease. Each call may raise ``FencedOut``."""

    def session_started(self, *, backend: str, session_id: str) -> None: ...

    def save_artifact(self, file: CapturedFile) -> None: ...

    def store(self, result: Result, *, refused: list[str]) -> None: ...


class ActionLog(Protocol):
    """An action's approval and progress. All but ``confirm`` may raise ``ApprovalRequired``."""

    def approved_targets(self) -> list[Target]: ...

    def approved_files(self) -> dict[str, CapturedFile]: ...

    def record_dispatch(self, step: int) -> None: ...

    def confirm(self, step: int) -> None: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class KeptSession:
    """A login's cookies and local storage, and the sign-in that they come from."""

    state: Mapping[str, Any] = field(repr=False)
    version: UUID
    since: datetime
    was_needless: bool = False
    """Whether the page that led to signing in still lacked the marker afterwards."""


class LoginStore(Protocol):
    """Where the session of an operation's login is kept."""

    def kept(self) -> KeptSession | None: ...

    def begin_sign_in(self, lapsed: KeptSession | None) -> KeptSession | bool:
        """Return a session newer than the lapsed one, or else whether this operation may sign in.

        If it may, it must call one of the next three. A paused login raises ``LoginRequired``.
        """

    def signed_in(self, state: Mapping[str, Any]) -> KeptSession: ...

    def failed(self, message: str) -> None:
        """Pause the login."""

    def gave_up(self) -> None:
        """Let another operation try, since the site was sent nothing."""

    def renew(self, session: KeptSession) -> None:
        """Keep what has changed about a session, unless it has been replaced or forgotten."""


class Visit(Protocol):
    """A crawl's part in one of its operations. It only takes notes, which are stored later."""

    @property
    def sampler(self) -> Sampler:
        """Says whether the page needs a browser, from the crawl's earlier pages."""

    @property
    def max_file_bytes(self) -> int:
        """How much of a robots.txt or a sitemap is read."""

    def check(self, operation: LeasedOperation) -> None:
        """Raise if the operation must not start a session. It is called before the others."""

    def take_turn(self, operation: LeasedOperation) -> None:
        """Return when the request may be sent, or raise if it may not."""

    def survey(self, session: Session, read: Callable[[], Snapshot], data: Any) -> None:
        """Take what the crawl needs from an open page, even if it gave the result no ``data``."""

    def turning_rules(self) -> TurningRules | None:
        """Return how the page is to be turned by its button, if it is."""

    def note_turns(self, turns: Turns) -> None:
        """Take in what came of that. It is called before ``survey``."""

    def note_validators(self, validators: Sequence[Validator]) -> None:
        """Keep what lets a later crawl ask whether the page has changed."""

    def earlier_validators(self) -> list[Validator]:
        """Return those of the page's earlier result, or none if another context read that."""

    def note_unchanged(self) -> None:
        """Take over the earlier result's links, since the site has confirmed its validators."""

    def read_file(self, body: bytes, *, url: str, is_cut: bool) -> dict[str, Any]:
        """Take in a robots.txt or a sitemap, and return the result's data."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Records:
    """The stored records of one operation. ``memory`` holds its actor's learned selectors."""

    lease: LeaseWriter
    action_log: ActionLog
    memory: Memory | None = None
    visit: Visit | None = None
    login: LoginStore | None = None
    outages: tuple[type[Exception], ...] = ()
    """What these raise while their database is down. A new operation could then fare better."""
