"""Results and figures, shaped for templates. Nothing here marks a page's text as safe."""

import json
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.text import Truncator

from django_browser_ops.chunks import Chunk
from django_browser_ops.errors import Cancelled
from django_browser_ops.models import Operation
from django_browser_ops.schemas.pointers import follow_pointer
from django_browser_ops.values.result import MAX_QUOTE, Result

MAX_ROWS = 500

_TONES = (
    dict.fromkeys(("ok", "approved", "done", "finished"), "good")
    | dict.fromkeys(("truncated", "cleanup_pending", "unknown", "pending", "warning"), "doubtful")
    | dict.fromkeys(("starting", "active", "closing", "running"), "busy")
    | {"error": "bad"}
)


def badge(value: str, label: str = "") -> str:
    tone, words = _TONES.get(value, "plain"), (label or value).replace("_", " ").lower()
    return format_html('<span class="ops-badge ops-{}">{}</span>', tone, words)


def outcome_badge(operation: Operation) -> str:
    """Return a badge with the result's status or error code, or nothing if there is no result."""
    if operation.has_warnings and operation.outcome in ("ok", "truncated"):
        return badge("warning", f"{operation.outcome} with warnings")
    if operation.error_code == Cancelled.code:
        return badge("cancelled")
    label = operation.error_code if operation.outcome == "error" else ""
    return operation.outcome and badge(operation.outcome, label)


def short_url(url: str) -> str:
    return Truncator(url.removeprefix("https://")).chars(70)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    for size, unit, digits in ((86_400, "days", 0), (3_600, "h", 1), (60, "min", 0)):
        if seconds >= 2 * size:
            return f"{round(seconds / size, digits):g} {unit}"
    return f"{seconds:.{1 if seconds < 10 else 0}f} s"


def ago(moment: datetime) -> str:
    seconds = max((timezone.now() - moment).total_seconds(), 0)
    exact = date_format(timezone.localtime(moment) if timezone.is_aware(moment) else moment, "r")
    return format_html('<span title="{}">{} ago</span>', exact, duration(seconds))


def pretty(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def evidence_rows(result: Result) -> list[dict[str, Any]]:
    rows = []
    for pointer, evidence in list(result.evidence.items())[:MAX_ROWS]:
        try:
            value = pretty(follow_pointer(result.data, pointer))
        except LookupError:
            value = ""
        is_cut = len(evidence.get("quote", "")) >= MAX_QUOTE
        rows.append({**evidence, "pointer": pointer, "value": value, "is_cut": is_cut})
    return rows


def chunks(result: Result | None) -> list[Chunk]:
    """Return the chunks of an inspection, or none if it has no markdown."""
    return result.chunks() if result and "markdown" in (result.data or ()) else []
