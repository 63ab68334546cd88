"""What a check has found, before it is recorded."""

from dataclasses import dataclass, field
from typing import Any

from django_browser_ops.models import Change


@dataclass(slots=True, kw_only=True)
class Findings:
    """The outcome of a check.

    Attributes:
        changes: Its unsaved changes.
        fields: The new values of the watch's fields.
        failure: Why it failed, for all of its pages or for some, or empty.
        is_good: Whether the watch's value is now what this check read.
        awaits_confirmation: Whether a change is held back until another check agrees.
    """

    changes: list[Change] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    failure: str = ""
    is_good: bool = False
    awaits_confirmation: bool = False
