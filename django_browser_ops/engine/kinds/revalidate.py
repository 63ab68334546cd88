"""The kind ``revalidate``: asking a site whether a page has changed since an earlier crawl."""

from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.kinds.handler import Findings, Handler
from django_browser_ops.errors import InvalidInput


class Revalidate(Handler):
    """Sends a conditional request for each response that the page was made from."""

    def check(self) -> None:
        if self.records.visit is None:
            raise InvalidInput("The crawl that asked about this page has been deleted.")

    def open(self, session: BudgetedSession) -> None:
        assert self.records.visit
        session.spend_step("asking whether the page has changed")
        self._is_unchanged = False
        if validators := self.records.visit.earlier_validators():
            session.current, self._is_unchanged = session.backend.revalidate(
                session=session.current, validators=validators, operation=self.operation
            )

    def run(self, session: BudgetedSession) -> Findings:
        assert self.records.visit
        if self._is_unchanged:
            self.records.visit.note_unchanged()
        return Findings(data={"unchanged": self._is_unchanged})
