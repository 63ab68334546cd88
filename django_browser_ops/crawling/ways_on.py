"""The ways by which a crawl goes on from a page: links, scripted links and a listing's button."""

from typing import NamedTuple

from django_browser_ops.crawling.page_links import as_a_path, page_links, target_of
from django_browser_ops.reading.acting_links import link_acts
from django_browser_ops.reading.llms_txt import listed_links
from django_browser_ops.reading.next_page import next_button, next_page
from django_browser_ops.reading.next_page.page_urls import Step, place_of, step_between
from django_browser_ops.reading.script_links import has_unreadable_links, script_links
from django_browser_ops.reading.sign_in import labels_of, signs_out
from django_browser_ops.reading.snapshot import Element, Snapshot
from django_browser_ops.values.crawl_plan import CrawlPlan


class WaysOn(NamedTuple):
    """Where a page leads.

    Attributes:
        urls: Its links, or its next page.
        acting: The URLs of those scripted controls that say they change something.
        has_button: Whether it shows further items only after a click.
        has_unreadable_links: Whether it opens pages whose URLs only a script can work out.
    """

    urls: list[str]
    acting: list[str]
    has_button: bool
    has_unreadable_links: bool


def ways_on(page: Snapshot, plan: CrawlPlan, *, is_start: bool) -> WaysOn:
    scripted = script_links(page)
    button = next_button(page, is_a_listing=not plan.follows_links)
    stated = button and (scripted.get(button.element) or target_of(page, button.element))
    if not plan.follows_links:
        onward = next_page(page) or stated
        return WaysOn([onward] if onward else [], [], bool(button and not onward), False)
    urls = dict.fromkeys(page_links(page))
    if is_start and (page.plain_text or "").lstrip().startswith("# "):
        urls |= dict.fromkeys(listed_links(page.plain_text or "", page.url))
    acting = {url: None for each, url in scripted.items() if url not in urls and _acts(each, url)}
    urls |= dict.fromkeys(url for url in scripted.values() if url not in acting)
    has_button = bool(button and not stated and not _has_paging_link(page))
    return WaysOn(list(urls), list(acting), has_button, has_unreadable_links(page))


def _acts(control: Element, url: str) -> bool:
    # The strict rules for a session apply, since a button is more often an order than a link is.
    return link_acts(control, as_a_path(url)) or any(signs_out(f"/{e}") for e in labels_of(control))


def _has_paging_link(page: Snapshot) -> bool:
    """Return whether a link leads on within the same listing, and not to a manual's next part."""
    if (url := next_page(page)) is None:
        return False
    return step_between(place_of(page.url), place_of(url)) in (Step.NEXT, Step.CURSOR)
