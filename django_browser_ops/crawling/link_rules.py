"""Which URLs a crawl leaves alone because asking for them could change something."""

from collections.abc import Iterable

from django_browser_ops.crawling import scope
from django_browser_ops.crawling.page_links import as_a_path, with_routes_as_paths
from django_browser_ops.crawling.page_urls import PageUrl, page_urls, without_www
from django_browser_ops.errors import NotAuthorized
from django_browser_ops.models.crawl_states import Skip
from django_browser_ops.reading.acting_links import acting_links, url_acts
from django_browser_ops.reading.sign_in import is_for_signing_in, sign_out_links, signs_out
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.context import Context
from django_browser_ops.values.crawl_plan import CrawlPlan


class LinkRules:
    """The host's word on where a login may be crawled, and then what each link says of itself.

    Args:
        plan: The crawl's plan.
        context: The context of one of its operations.
        login: The name of the crawl's login, if it has one.
    """

    def __init__(self, plan: CrawlPlan, context: Context, login: str | None) -> None:
        self._plan, self._name = plan, login
        self._is_signed_in = bool(login) or context.has_a_session
        self._roams = plan.reads_sitemaps
        known = context.logins.get(login or "")
        self._crawlable = tuple(known.crawlable) if known and self._roams else ()

    def check_plan(self) -> None:
        """Raise if the crawl would follow links with a login, and nobody has said where."""
        if self._name and self._roams and not (self._crawlable or self._plan.include):
            raise NotAuthorized(
                f"A crawl with the login {self._name!r} would follow any link, also one that "
                "deletes or buys. Say where it may go, with crawlable on the Login or include on "
                'the crawl, such as ["/docs/*"]. Next pages and given URLs need neither.'
            )

    def sort(self, urls: Iterable[str], page: Snapshot | None) -> dict[Skip | None, list[str]]:
        """Return a page's links or a sitemap's entries by the reason to skip them, or ``None``."""
        labelled: dict[str, Skip] = {}
        if page is not None:
            page = with_routes_as_paths(page)
            labelled = dict.fromkeys(acting_links(page, is_signed_in=self._is_signed_in), Skip.ACTS)
            if self._is_signed_in:
                labelled |= dict.fromkeys(sign_out_links(page), Skip.SIGNS_OUT)
        by_reason: dict[Skip | None, list[str]] = {}
        for url in urls:
            reason = labelled.get(as_a_path(url)) or self.reason_to_skip(url)
            by_reason.setdefault(reason, []).append(url)
        return by_reason

    def reason_to_skip(self, url: str) -> Skip | None:
        """Return why a URL that the crawl has found may not be asked for."""
        urls = page_urls([url]) if self._crawlable else []
        is_foreign = not all(scope.is_crawlable(each, self._crawlable) for each in urls)
        return self._says_of_itself(url) or (Skip.NOT_CRAWLABLE if is_foreign else None)

    def reason_to_stop(self, url: str, *, asked: str, is_given: bool) -> Skip | None:
        """Return why a page's own request, or a redirect from it, may not be sent.

        Args:
            url: What is about to be asked for.
            asked: The page's URL.
            is_given: Whether the caller gave that URL, and so answers for where it leads.
        """
        if is_given:
            return Skip.SIGNS_OUT if self._is_signed_in and signs_out(as_a_path(url)) else None
        # A session is renewed by way of such URLs, and the globs are for the site's own paths.
        hosts = {without_www(PageUrl.of(each).host) for each in (url, asked)}
        is_detour = is_for_signing_in(url) or len(hosts) > 1
        return self._says_of_itself(url) if is_detour and url != asked else self.reason_to_skip(url)

    def _says_of_itself(self, url: str) -> Skip | None:
        url = as_a_path(url)
        if self._is_signed_in and signs_out(url):
            return Skip.SIGNS_OUT
        return Skip.ACTS if url_acts(url, is_signed_in=self._is_signed_in) else None
