"""The interfaces through which the engine stores its progress without importing the models."""

from dataclasses import dataclass
from typing import Protocol

from django_browser_ops.llm.learned.replay import Memory
from django_browser_ops.values.files import CapturedFile
from django_browser_ops.values.result import Result
from django_browser_ops.values.target import Target


class LeaseWriter(Protocol):
    """Where the engine commits its progress: the lease. Each call may raise ``FencedOut``."""

    def session_started(self, *, backend: str, session_id: str) -> None: ...

    def save_artifact(self, file: CapturedFile) -> None: ...

    def store(self, result: Result, *, refused: list[str]) -> None: ...


class ActionLog(Protocol):
    """An action's approval and progress. All but ``confirm`` may raise ``ApprovalRequired``."""

    def approved_targets(self) -> list[Target]: ...

    def record_dispatch(self, step: int) -> None: ...

    def confirm(self, step: int) -> None: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class Records:
    """The stored records of one operation. ``memory`` holds its actor's learned selectors."""

    lease: LeaseWriter
    action_log: ActionLog
    memory: Memory | None = None
