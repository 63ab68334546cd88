"""``kind="inspect"``: the page as markdown, with its links, metadata and candidate actions."""

from typing import Any
from urllib.parse import unquote

from django_browser_ops.engine.bounds import fit_inspection
from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.kinds.handler import Findings, ReadingHandler
from django_browser_ops.reading.anchors import (
    fragment_places,
    heading_anchors,
    page_anchors,
    page_places,
)
from django_browser_ops.reading.inspection import inspect_page
from django_browser_ops.reading.noscript_version import noscript_version
from django_browser_ops.reading.snapshot import Element, Snapshot
from django_browser_ops.reading.snapshot.scrubbing import scrub
from django_browser_ops.scrubbing.redaction import REDACTED
from django_browser_ops.values.result_warnings import WarningCode

_NOTHING_LEFT = "What only and without leave of the page is empty or hidden."
_FROM_NOSCRIPT = "The text is from the page's version for visitors without JavaScript."


class Inspect(ReadingHandler):
    """Reads what a person sees on the page."""

    purpose = "reading the page"

    def read(self, session: BudgetedSession) -> Findings:
        operation, request = self.operation, self.operation.request
        snapshot, parts = session.read(), self._readable(session).expanded()
        headings: dict[int, Element] = {}
        fragment = unquote(request.url.partition("#")[2])
        targets = fragment_places(parts, fragment)
        places = targets | page_places(parts)
        page: dict[str, Any] = inspect_page(
            snapshot,
            request.content,
            parts=parts,
            headings=headings,
            places=places,
            with_controls=request.is_check,
        )
        page["actions"] = session.observe()
        is_empty = not (page["markdown"] or page["links"] or page["actions"])
        if is_empty and request.is_narrowed and not request.is_check:  # To a watch it is absent.
            operation.warn(WarningCode.EMPTY_PAGE, _NOTHING_LEFT)
        # Scrubbed before it is cut, or the cut could leave half a secret that no longer matches.
        scrubbed = operation.redactor.data(page)
        data, cut = fit_inspection(scrubbed, operation.budget.max_bytes)
        anchors = {}
        # Anchors go by line, and scrubbing a secret that spans lines moves those after it.
        if scrubbed["markdown"].count("\n") == page["markdown"].count("\n"):
            found = heading_anchors(parts, data.get("markdown", ""), headings)
            found |= page_anchors(data.get("markdown", ""), places)
            if line := next((places[e] for e in targets if places[e] is not None), None):
                found[_next_text(data.get("markdown", ""), line)] = fragment
            anchors = {line: name for line, name in found.items() if not self._holds_secret(name)}
        return Findings(data=data, anchors=anchors, truncated=cut or snapshot.truncated)

    def _readable(self, session: BudgetedSession) -> Snapshot:
        page = session.read_narrowed()
        if self.operation.request.is_narrowed or not (version := noscript_version(page)):
            return page
        self.operation.warn(WarningCode.EMPTY_PAGE, _FROM_NOSCRIPT)
        return scrub(version, self.operation.redactor)

    def _holds_secret(self, anchor: str) -> bool:
        return REDACTED in self.operation.redactor.text(anchor)


def _next_text(markdown: str, line: int) -> int:
    """Return a line's index, or the next one's if it is the blank line before a block."""
    return line + (markdown.split("\n")[line : line + 1] == [""])
