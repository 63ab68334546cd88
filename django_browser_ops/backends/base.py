"""The contract between the engine and a browser."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal
from uuid import UUID

from django_browser_ops.errors import ProviderError
from django_browser_ops.reading.actions.candidates import candidate_actions
from django_browser_ops.reading.extraction import Extraction, extract
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.selectors import BOUNDARY
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.action import Action
from django_browser_ops.values.urls import parse_url

Closure = Literal["closed", "active", "cleanup_pending", "unknown"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Capabilities:
    """What a backend can honestly do. The engine refuses one that does not enforce egress."""

    enforces_egress: bool = False
    observe: bool = True
    extract: bool = True
    act: bool = False
    capture: bool = False
    reconcile: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Session:
    """A browser session. ``id`` is stored, so it must not be a URL or a credential."""

    id: str
    url: str = ""
    http_status: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class UnsettledOperation:
    """An operation whose session nobody has confirmed closed."""

    id: UUID
    session_id: str
    lease_is_over: bool
    """The lease ran out, by the database's clock and with a margin: its switch has gone off."""


class Backend(ABC):
    """Raises only ``BrowserOpsError``, retries nothing effectful, and is shared by threads."""

    capabilities = Capabilities()
    secrets: Collection[str] = ()
    """Literal values to scrub from everything that is stored."""

    @property
    def name(self) -> str:
        """The class's import path, by which any worker can find a backend to reconcile with."""
        return f"{type(self).__module__}.{type(self).__qualname__}"

    @abstractmethod
    def start(self, *, context: Context, operation: LeasedOperation) -> Session:
        """Open a session. ``SessionUnknown`` says one may exist; other errors, that none does."""

    @abstractmethod
    def navigate(self, *, session: Session, url: str, operation: LeasedOperation) -> Session:
        """Open the page, wait until it is ready, and return its final URL and status."""

    @abstractmethod
    def read(self, *, session: Session, operation: LeasedOperation) -> Snapshot:
        """Return the page as it is rendered. It may be asked for more than once."""

    def observe(
        self, *, session: Session, instruction: str | None, operation: LeasedOperation
    ) -> list[dict[str, Any]]:
        if not self.capabilities.observe:
            raise ProviderError(f"{type(self).__name__} cannot observe.")
        return candidate_actions(self.read(session=session, operation=operation), instruction)

    def extract(
        self,
        *,
        session: Session,
        schema: dict[str, Any],
        instruction: str | None,
        operation: LeasedOperation,
    ) -> Extraction:
        if not self.capabilities.extract:
            raise ProviderError(f"{type(self).__name__} cannot extract.")
        snapshot = self.read(session=session, operation=operation)
        context = operation.context
        return extract(snapshot, schema, locale=context.locale, sources=context.sources)

    def capture(self, *, session: Session, kind: str, operation: LeasedOperation) -> bytes | None:
        """A ``"screenshot"``, a ``"pdf"`` or the preview ``"image"``; ``None`` if there is none."""
        raise ProviderError(f"{type(self).__name__} cannot capture.")

    def locate(
        self, *, session: Session, action: Action, to_act: bool, operation: LeasedOperation
    ) -> str:
        """Return the origin of the document that holds the target. ``read`` is fresh after this.

        With ``to_act``, also wait for the target to be usable, or raise ``InvalidInput``.
        """
        return "null" if BOUNDARY in action.selector else parse_url(session.url).origin

    def act(self, *, session: Session, action: Action, operation: LeasedOperation) -> Session:
        """Dispatch the action that was last located, once, and return when it has taken effect."""
        raise ProviderError(f"{type(self).__name__} cannot act.")

    def refused(self, *, session: Session) -> list[str]:
        """The ``host:port`` endpoints that the policy has kept this session from."""
        return []

    @abstractmethod
    def end_session(self, *, session: Session, operation: LeasedOperation) -> bool:
        """Close the session, also after the switch went off. ``True`` only when confirmed."""

    def reconcile(self, *, operation: UnsettledOperation) -> Closure:
        return "unknown"
