"""The kinds ``robots`` and ``sitemap``: a file that a crawl fetches to learn about a site."""

from django_browser_ops.backends.redirects import TooManyRedirects
from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.kinds.handler import Findings, Handler
from django_browser_ops.errors import InvalidInput

BUDGET_SHARE = 0.9
"""The part of ``max_download_bytes`` that the file may fill. Headers and TLS take the rest."""


class CrawlFile(Handler):
    """Downloads the start of a file, and hands it to the crawl."""

    def check(self) -> None:
        if self.records.visit is None:
            raise InvalidInput("The crawl that asked for this file has been deleted.")

    def open(self, session: BudgetedSession) -> None:
        assert self.records.visit
        affordable = int(self.operation.budget.max_download_bytes * BUDGET_SHARE)
        self._limit = min(self.records.visit.max_file_bytes, affordable)
        try:
            self._body = session.download(max_bytes=self._limit + 1)
        except TooManyRedirects:
            if self.operation.request.kind != "robots":
                raise
            self._body = b""  # By RFC 9309, the site then has no file.

    def run(self, session: BudgetedSession) -> Findings:
        assert self.records.visit
        is_cut = len(self._body) > self._limit
        body, url = self._body[: self._limit], session.current.url
        data = self.records.visit.read_file(body, url=url, is_cut=is_cut)
        return Findings(data=data, truncated=is_cut)
