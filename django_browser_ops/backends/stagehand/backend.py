"""The backend that observes, extracts and acts through Stagehand."""

import asyncio
from typing import Any
from uuid import uuid4

from django_browser_ops.backends.base import Capabilities, Session
from django_browser_ops.backends.playwright.calls import call
from django_browser_ops.backends.playwright.tab_backend import TabBackend
from django_browser_ops.backends.stagehand.extracting import extract_by_callback, extract_grounded
from django_browser_ops.backends.stagehand.model import Callback
from django_browser_ops.backends.stagehand.session import StagehandSession
from django_browser_ops.errors import InvalidInput, UnsupportedSecurityCapability
from django_browser_ops.reading.extraction import Extraction
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.event_loop import spawn
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.action import Action


class StagehandBackend(TabBackend[StagehandSession]):
    """Runs Stagehand on a full Chromium that is launched for each operation, behind its gate.

    Args:
        model: An async callback in the SDK's form, which answers Stagehand's questions. Without
            one, ``Context.model`` is asked. Either needs ``Context.consent``.
        executable: The path or command of a full Chromium. By default one is looked for.
        hosted: Whether the browser is a provider's. Such a browser has no gate, so the engine
            refuses every operation with ``UNSUPPORTED_SECURITY_CAPABILITY``.
    """

    def __init__(
        self, *, model: Callback | None = None, executable: str | None = None, hosted: bool = False
    ) -> None:
        super().__init__()
        if model is not None and not callable(model):
            raise InvalidInput(
                "StagehandBackend: model must be an async callback. "
                "Give a model or its name as Context.model."
            )
        self._callback = model
        self._executable = executable
        if hosted:
            # A hosted browser's traffic does not pass through our gate.
            self.capabilities = Capabilities(enforces_egress=False, observe=False, extract=False)

    def start(self, *, context: Context, operation: LeasedOperation) -> Session:
        if not self.capabilities.enforces_egress:
            raise UnsupportedSecurityCapability("A hosted browser cannot be held to the policy.")
        session = Session(id=uuid4().hex)
        try:
            call(self._open(session, operation), operation)
        except BaseException:
            # The browser may have become ready just as the wait for it ended.
            self.end_session(session=session, operation=operation)
            raise
        return session

    def observe(
        self, *, session: Session, instruction: str | None, operation: LeasedOperation
    ) -> list[dict[str, Any]]:
        opened = self._sessions[session.id]
        if instruction and opened.can_ask:
            return opened.observe(instruction)
        return super().observe(session=session, instruction=instruction, operation=operation)

    def extract(
        self,
        *,
        session: Session,
        schema: dict[str, Any],
        instruction: str | None,
        operation: LeasedOperation,
    ) -> Extraction:
        opened = self._sessions[session.id]
        # The engine asks Context.model itself, so asking it here too would pay for it twice.
        if opened.can_ask and operation.context.model is None:
            return extract_grounded(opened, operation, schema)
        return super().extract(
            session=session, schema=schema, instruction=instruction, operation=operation
        )

    def extract_parts(
        self,
        *,
        session: Session,
        parts: Snapshot,
        schema: dict[str, Any],
        operation: LeasedOperation,
    ) -> Extraction:
        context = operation.context
        if self._callback and context.consent and context.model is None:
            return extract_by_callback(self._callback, parts, operation, schema)
        return super().extract_parts(
            session=session, parts=parts, schema=schema, operation=operation
        )

    def locate(
        self, *, session: Session, action: Action, to_act: bool, operation: LeasedOperation
    ) -> str:
        if to_act:
            # Attach now, while a failure to attach still means that nothing was dispatched.
            self._sessions[session.id].attach()
        return super().locate(session=session, action=action, to_act=to_act, operation=operation)

    def end_session(self, *, session: Session, operation: LeasedOperation) -> bool:
        async def end() -> bool:
            if (opened := self._sessions.get(session.id)) and not await opened.end():
                return False
            self._sessions.pop(session.id, None)
            return True

        return call(end())

    async def _open(self, session: Session, operation: LeasedOperation) -> None:
        opening = spawn(
            StagehandSession.open(operation, executable=self._executable, callback=self._callback)
        )
        try:
            # Shielded, because a cancelled launch can leave a browser that nothing will close.
            self._sessions[session.id] = await asyncio.shield(opening)
        except asyncio.CancelledError:
            spawn(_discard(opening))
            raise


async def _discard(opening: asyncio.Task[StagehandSession]) -> None:
    await (await opening).end()
