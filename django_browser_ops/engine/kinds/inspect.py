"""``kind="inspect"``: the page as markdown, with its links, metadata and candidate actions."""

from typing import Any

from django_browser_ops.engine.bounds import fit_inspection
from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.kinds.handler import Findings, ReadingHandler
from django_browser_ops.reading.inspection import inspect_page


class Inspect(ReadingHandler):
    """Reads what a person sees on the page."""

    def read(self, session: BudgetedSession) -> Findings:
        session.spend_step("reading the page")
        operation = self.operation
        snapshot = session.read()
        data: dict[str, Any] = inspect_page(snapshot, operation.request.content)
        data["actions"] = session.observe()
        # Scrubbed before it is cut, or the cut could leave half a secret that no longer matches.
        data, cut = fit_inspection(operation.redactor.data(data), operation.budget.max_bytes)
        return Findings(data=data, truncated=cut or snapshot.truncated)
