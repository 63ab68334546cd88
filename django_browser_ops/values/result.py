"""The result of an operation."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, Literal, Protocol, Self, TypeVar
from uuid import UUID

from django_browser_ops.chunks import Chunk, chunks_of
from django_browser_ops.errors import BrowserOpsError, InvalidInput, SessionUnknown
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.result_warnings import ResultWarning
from django_browser_ops.values.text import storable

Status = Literal["ok", "truncated", "error", "unknown"]

MAX_QUOTE = 200
"""The characters of a page that the evidence for one value keeps."""
MAX_MESSAGE_LENGTH = 2_000


class _PydanticModel(Protocol):
    """What ``Result.parse`` needs of a model, so that Pydantic need not be installed."""

    @classmethod
    def model_validate_json(cls, json_data: str, /) -> Self: ...


Model = TypeVar("Model", bound=_PydanticModel)


@dataclass(frozen=True, slots=True, kw_only=True)
class ErrorDetail:
    """Why an operation failed.

    Attributes:
        code: The ``code`` of a class in ``django_browser_ops.errors``, such as ``"HTTP_ERROR"``.
        message: What went wrong, for a person to read. It may quote the page.
        retryable: Whether a new operation, as from ``rerun``, could fare better.
    """

    code: str
    message: str
    retryable: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """How an operation ended. It is stored once and never changes.

    Attributes:
        status: ``"ok"``; ``"truncated"`` if the data was cut or part of the page left unread;
            ``"error"``; or ``"unknown"`` if the outcome could not be confirmed.
        operation_id: The operation's UUID.
        final_url: The page's URL after redirects, or ``None`` if it was not reached.
        http_status: The page's HTTP status, or ``None`` if it was not reached.
        rendered: Whether a browser drew the page.
        captured_at: When the work on the page ended, in UTC, or ``None`` without a session.
        data: What was read, or ``None`` after a failure. An action lists its steps even then.
        evidence: For ``extract``, each value's ``source``, ``selector`` and ``quote``, by JSON
            Pointer.
        dropped: The ``pointer`` and ``reason`` of values that a language model gave and the page
            did not support.
        warnings: Reasons to doubt the result, each with a ``code`` and a ``message``. A status of
            ``"ok"`` without warnings means that the caller got what they asked for.
        error: What went wrong, or ``None``.
        anchors: For ``inspect``, the URL fragments of the markdown's headings, by the index of each
            one's line. ``chunks`` cites them.
    """

    status: Status
    operation_id: UUID
    final_url: str | None = None
    http_status: int | None = None
    captured_at: datetime | None = None
    data: Any = None
    evidence: dict[str, dict[str, str]] = field(default_factory=dict)
    dropped: list[dict[str, str]] = field(default_factory=list)
    warnings: list[ResultWarning] = field(default_factory=list)
    error: ErrorDetail | None = None
    anchors: dict[int, str] = field(default_factory=dict, repr=False)
    rendered: bool = False

    @classmethod
    def from_error(cls, operation_id: UUID, error: BrowserOpsError, **known: Any) -> Self:
        """Return the result of a failed operation, with any other fields that are ``known``."""
        message = storable(error.message or type(error).__name__)[:MAX_MESSAGE_LENGTH]
        return cls(
            status="unknown" if isinstance(error, SessionUnknown) else "error",
            operation_id=operation_id,
            error=ErrorDetail(code=error.code, message=message, retryable=error.retryable),
            **known,
        )

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Return the result that ``to_dict`` gave these values for."""
        captured_at, error = stored["captured_at"], stored["error"]
        return cls(
            status=stored["status"],
            operation_id=UUID(stored["operation_id"]),
            final_url=stored["final_url"],
            http_status=stored["http_status"],
            # Before the field existed, a browser drew every page that was reached.
            rendered=stored.get("rendered", stored["final_url"] is not None),
            captured_at=captured_at and datetime.fromisoformat(captured_at),
            data=stored["data"],
            evidence=stored["evidence"],
            dropped=stored.get("dropped", []),
            warnings=[ResultWarning(**each) for each in stored.get("warnings", ())],
            error=error and ErrorDetail(**error),
            anchors={int(line): name for line, name in stored.get("anchors", {}).items()},
        )

    @property
    def truncated(self) -> bool:
        """Whether the status is ``"truncated"``."""
        return self.status == "truncated"

    @property
    def digest(self) -> str | None:
        """SHA-256 of the data's canonical JSON, or ``None`` without data."""
        return None if self.data is None else digest_of(self.data)

    def chunks(self, max_characters: int = 2000) -> list[Chunk]:
        """Return the markdown in order, split at headings and then between blocks.

        A code block or a table is split only if it alone is too long. Each piece then has the
        fence or the header row.

        Args:
            max_characters: The most characters that a chunk's ``text`` may have.

        Raises:
            InvalidInput: The result has no markdown, or ``max_characters`` is not above 0.
        """
        if type(max_characters) is not int or max_characters < 1:
            raise InvalidInput(
                f"max_characters must be a whole number above 0, not {max_characters!r:.40}."
            )
        markdown = self.data.get("markdown") if isinstance(self.data, dict) else None
        if not isinstance(markdown, str):
            raise self._lacks("markdown", 'Only kind="inspect" gives it, if max_bytes leaves room.')
        url, title = self.final_url or "", self.data.get("title", "")
        return chunks_of(markdown, url=url, title=title, anchors=self.anchors, limit=max_characters)

    def parse(self, model: type[Model]) -> Model:
        """Return the data as an instance of a Pydantic model.

        Args:
            model: The model's class, usually the one that was passed as ``schema``.

        Raises:
            InvalidInput: The result has no data, or ``model`` is not a Pydantic model class.
            pydantic.ValidationError: The data does not fit the model.
        """
        if not isinstance(model, type) or not hasattr(model, "model_validate_json"):
            raise InvalidInput(f"model must be a Pydantic model class, not {model!r:.60}.")
        if self.data is None:
            raise self._lacks("data", "The page had none of the schema's fields.")
        # From JSON, because a strict model takes a date or a decimal as a string only there.
        return model.model_validate_json(json.dumps(self.data))

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, ``truncated`` and ``digest`` as plain JSON values."""
        return {
            "status": self.status,
            "operation_id": str(self.operation_id),
            "final_url": self.final_url,
            "http_status": self.http_status,
            "rendered": self.rendered,
            "captured_at": self.captured_at and self.captured_at.isoformat(),
            "data": self.data,
            "evidence": self.evidence,
            "dropped": self.dropped,
            "warnings": [asdict(warning) for warning in self.warnings],
            "truncated": self.truncated,
            "digest": self.digest,
            "error": self.error and asdict(self.error),
            "anchors": {str(line): name for line, name in self.anchors.items()},
        }

    def _lacks(self, what: str, cause: str) -> InvalidInput:
        if self.error:
            cause = f"The operation ended with {self.error.code}: {self.error.message}"
        return InvalidInput(f"The result has no {what}. {cause}")
