"""Warnings: why a result may not be what the caller asked for, although it has no error."""

from dataclasses import dataclass
from enum import StrEnum


class WarningCode(StrEnum):
    """The kinds of warning. An ordinary page gets none."""

    EMPTY_PAGE = "EMPTY_PAGE"
    NOT_SETTLED = "NOT_SETTLED"
    RESOURCE_REFUSED = "RESOURCE_REFUSED"
    FIELD_MISSING = "FIELD_MISSING"
    VALUE_MISSING = "VALUE_MISSING"
    DOWNLOAD_DROPPED = "DOWNLOAD_DROPPED"
    FILE_NOT_STORED = "FILE_NOT_STORED"
    CAPTURE_INCOMPLETE = "CAPTURE_INCOMPLETE"
    BOT_CHALLENGE = "BOT_CHALLENGE"
    SITE_COMPLAINED = "SITE_COMPLAINED"
    WRITE_FAILED = "WRITE_FAILED"
    WRITE_BLOCKED = "WRITE_BLOCKED"
    NO_EFFECT = "NO_EFFECT"
    GUESSED = "GUESSED"
    PART_NOT_READ = "PART_NOT_READ"


@dataclass(frozen=True, slots=True, kw_only=True)
class ResultWarning:
    """One reason to doubt a result.

    Attributes:
        code: The kind of warning, such as ``"EMPTY_PAGE"``.
        message: What was noticed, for a person to read. It may quote the page.
    """

    code: str
    message: str
