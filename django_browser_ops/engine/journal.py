"""What the engine needs of the lifecycle, which it may not import."""

from typing import Protocol

from django_browser_ops.values.files import CapturedFile
from django_browser_ops.values.result import Result
from django_browser_ops.values.target import Target


class Journal(Protocol):
    """Where the engine commits its progress. Each call may raise ``FencedOut``."""

    def session_started(self, *, backend: str, session_id: str) -> None: ...

    def keep(self, file: CapturedFile) -> None: ...

    def store(self, result: Result, *, refused: list[str]) -> None: ...


class Permit(Protocol):
    """The approval behind an action. Each call but the last may raise ``ApprovalRequired``."""

    def approved_targets(self) -> list[Target]: ...

    def intend(self, step: int) -> None: ...

    def confirm(self, step: int) -> None: ...
