from typing import Generic, TypeVar

from django_browser_ops.backends.base import (
    Backend,
    Capabilities,
    Closure,
    Session,
    UnsettledOperation,
)
from django_browser_ops.backends.playwright.session import OpenSession
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.action import Action

S = TypeVar("S", bound=OpenSession)


class GatedBackend(Backend, Generic[S]):
    """A backend whose sessions are tabs behind gates. A subclass starts and ends them."""

    capabilities = Capabilities(enforces_egress=True, act=True, capture=True, reconcile=True)

    def __init__(self) -> None:
        self._sessions: dict[str, S] = {}

    def navigate(self, *, session: Session, url: str, operation: LeasedOperation) -> Session:
        return self._sessions[session.id].navigate(session, url)

    def read(self, *, session: Session, operation: LeasedOperation) -> Snapshot:
        return self._sessions[session.id].read()

    def capture(self, *, session: Session, kind: str, operation: LeasedOperation) -> bytes | None:
        return self._sessions[session.id].capture(kind)

    def locate(
        self, *, session: Session, action: Action, to_act: bool, operation: LeasedOperation
    ) -> str:
        return self._sessions[session.id].locate(action, to_act=to_act)

    def act(self, *, session: Session, action: Action, operation: LeasedOperation) -> Session:
        return self._sessions[session.id].act(session, action)

    def refused(self, *, session: Session) -> list[str]:
        return self._sessions[session.id].tab.gate.refused

    def reconcile(self, *, operation: UnsettledOperation) -> Closure:
        # The gate is the session's only way out, and it never outlives the lease. So this holds
        # even when the worker's machine is gone.
        return "closed" if operation.lease_is_over else "unknown"
