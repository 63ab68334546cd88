"""A notice in words, for a person to read."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from django.utils.text import Truncator

from django_browser_ops.models import Delivery
from django_browser_ops.models.delivery import NoticeType

_MARKED = re.compile(r"\[-(.{0,200}?)-\]|\{\+(.{0,200}?)\+\}")
_OPENINGS = {
    "added": "A page that you watch has appeared.",
    "changed": "A page that you watch has changed.",
    "removed": "A page that you watch has gone.",
}
_TOO_LARGE = "It is too large for a notice. The admin shows it."


class Wording(NamedTuple):
    """What a notice says. Only ``subject`` and ``detail`` may quote a page."""

    subject: str
    opening: str
    detail: str


def word(delivery: Delivery) -> Wording:
    page = Truncator(delivery.url.partition("://")[2].removesuffix("/")).chars(60)
    return _BY_TYPE[delivery.type](delivery.payload["data"], page)


def _operation_finished(data: dict[str, Any], page: str) -> Wording:
    if error := data["error"]:
        opening = f"The operation ended with {error['code']}."
        return Wording(f"Not read: {page}", opening, error["message"])
    opening = "The page was read." if data["status"] == "ok" else "The page was read in part."
    if (result := data["result"]) is None:
        return Wording(f"Read: {page}", opening, _TOO_LARGE)
    warnings = [f"Warning: {each['message']}" for each in result["warnings"]]
    read = result["data"].get("markdown", "") if data["kind"] == "inspect" else result["data"]
    text = read if isinstance(read, str) else json.dumps(read, indent=2, ensure_ascii=False)
    return Wording(f"Read: {page}", opening, "\n\n".join([*warnings, text]))


def _crawl_finished(data: dict[str, Any], page: str) -> Wording:
    lines = [f"Pages: {_tally(data['counts'])}"]
    if "changes" in data:
        lines.append(f"Changes: {_tally(data['changes'])}")
    if data["limits"]:
        lines.append(f"Limits reached: {', '.join(data['limits'])}")
    opening = "The crawl read every page." if data["is_complete"] else "Not every page was read."
    return Wording(f"Crawl {data['state']}: {page}", opening, "\n".join(lines))


def _watch_changed(data: dict[str, Any], page: str) -> Wording:
    subject, text = f"{data['kind'].capitalize()}: {page}", data["text"]
    if text and data["kind"] == "changed" and isinstance(data["diff"], list):
        first, *others = text.splitlines()
        gist = _MARKED.sub(r"\1\2", first) + (" and more" if others else "")
        subject = f"{gist} ({page})"
    opening = f"{_OPENINGS[data['kind']]} Words are marked as [-removed-] or {{+added+}}."
    return Wording(subject, opening, _TOO_LARGE if text is None else text)


def _watch_failing(data: dict[str, Any], page: str) -> Wording:
    opening = f"A watch's last {data['failures']} checks have failed, so it may miss a change."
    return Wording(f"Watch failing: {page}", opening, data["failure"])


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "none"


_BY_TYPE: dict[str, Callable[[dict[str, Any], str], Wording]] = {
    NoticeType.OPERATION_FINISHED: _operation_finished,
    NoticeType.CRAWL_FINISHED: _crawl_finished,
    NoticeType.WATCH_CHANGED: _watch_changed,
    NoticeType.WATCH_FAILING: _watch_failing,
}
