"""Fit the data of ``inspect`` into its budget. Links and actions are cut before the text."""

from copy import deepcopy
from typing import Any

import regex

from django_browser_ops.engine.bounds.cutting import (
    BARE_URL,
    clean_end,
    drop_entries,
    drop_items,
    require_fit,
    size_of,
)

_LINK_SYNTAX = regex.compile(r"\\.|!?\[|\]\(|[\]()]|\n\n")


def fit_inspection(data: dict[str, Any], max_bytes: int) -> tuple[dict[str, Any], bool]:
    """Return the data within ``max_bytes``, and whether anything was cut."""
    excess = size_of(data) - max_bytes
    if excess <= 0:
        return data, False
    data = deepcopy(data)
    drop_items([(data[key], 0) for key in ("actions", "links") if data.get(key)], excess)
    # A bloated title or metadata must not crowd out the text, so each first gets a share.
    share = max_bytes // 4
    floors = [("metadata", share), ("title", share), ("markdown", 0), ("metadata", 0), ("title", 0)]
    for key, floor in floors:
        if data.get(key) and (excess := size_of(data) - max_bytes) > 0:
            data[key] = _shrink(data[key], max(floor, size_of(data[key]) - excess))
    # If it still does not fit, whole keys are dropped, the title and the markdown last.
    for key in sorted(data, key=lambda key: key in ("title", "markdown")):
        if size_of(data) > max_bytes:
            del data[key]
    require_fit(data, max_bytes)
    return data, True


def _shrink(value: Any, max_bytes: int) -> Any:
    if isinstance(value, str):
        return _cut_markdown(value, max_bytes)
    drop_entries([(value, key) for key in value], size_of(value) - max_bytes)
    return value


def _cut_markdown(text: str, max_bytes: int) -> str:
    end = clean_end(text, max_bytes)
    return text if end == len(text) else text[: _before_link(text, end)].rstrip()


def _before_link(text: str, end: int) -> int:
    """Move a cut that falls inside a link, an image or a bare URL to just before it."""
    for url in BARE_URL.finditer(text, endpos=end + 1):
        if url.end() > end:
            end = url.start()
    labels: list[int] = []
    start, depth, cut = 0, 0, end
    for token in _LINK_SYNTAX.finditer(text):
        if token.start() >= end and not labels and not depth:
            break
        if token[0] == "\n\n":
            labels, depth = [], 0
        elif depth:
            depth += token[0].endswith("(") and token[0] != "\\("
            depth -= token[0] == ")"
            if not depth and token.end() > end:
                cut = min(cut, start)
        elif token[0] in ("[", "!["):
            labels.append(token.start())
        elif token[0] in ("]", "](") and labels:
            start, depth = labels.pop(), int(token[0] == "](")
    return cut
