"""Where a page leads: its links, an app's routes, scripted links and a listing's button."""

from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple
from urllib.parse import unquote

from django_browser_ops.crawling.page_urls import route_in
from django_browser_ops.reading.acting_links import link_acts
from django_browser_ops.reading.links import web_url_of_any_length
from django_browser_ops.reading.llms_txt import listed_links
from django_browser_ops.reading.next_page import next_button, next_page
from django_browser_ops.reading.next_page.page_urls import Step, place_of, step_between
from django_browser_ops.reading.script_links import has_unreadable_links, script_links
from django_browser_ops.reading.sign_in import labels_of, signs_out
from django_browser_ops.reading.snapshot import Element, Snapshot
from django_browser_ops.values.crawl_plan import CrawlPlan

_FIRST_ROUTES = ("#/", "#!/")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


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
    urls = dict.fromkeys(_written_links(page))
    if is_start and (page.plain_text or "").lstrip().startswith("# "):
        urls |= dict.fromkeys(listed_links(page.plain_text or "", page.url))
    acting = {url: None for each, url in scripted.items() if url not in urls and _acts(each, url)}
    urls |= dict.fromkeys(url for url in scripted.values() if url not in acting)
    has_button = bool(button and not stated and not _has_paging_link(page))
    return WaysOn(list(urls), list(acting), has_button, has_unreadable_links(page))


def _written_links(page: Snapshot) -> list[str]:
    """Return each web page that a page links to or frames, once. Hidden menus count too."""
    found = (target_of(page, each) for each in page.root.iter("a", "area", "frame"))
    anchors = set(permalinks(page))
    return [url for url in dict.fromkeys(found) if url and url not in anchors]


def target_of(page: Snapshot, link: Element) -> str:
    """Return a link's web address, however long, with its route but no anchor. It may be empty."""
    written = link.get("src" if link.tag == "frame" else "href", "").strip()
    if not (route_in(written) or written in _FIRST_ROUTES):
        written = written.partition("#")[0]
    return web_url_of_any_length(page, link, written) or ""


def as_a_path(url: str) -> str:
    """Return a URL with its route in its path, where the rules for links that act look."""
    address = url.partition("#")[0]
    if not (route := route_in(url)):
        return address
    path, _, query = address.partition("?")
    inner = route.lstrip("#!/").partition("#")[0]
    return f"{path.rstrip('/')}/{inner}" + (query and f"{'&' if '?' in inner else '?'}{query}")


def with_routes_as_paths(page: Snapshot) -> Snapshot:
    """Return a page whose links to routes are written by ``as_a_path``."""
    if not any(route_in(link.get("href", "")) for link in page.root.iter("a", "area")):
        return page
    copy = Snapshot(deepcopy(page.root), url=page.url, title=page.title)
    for link in copy.root.iter("a", "area"):
        if route_in(url := target_of(copy, link)):
            link.set("href", as_a_path(url))
    return copy


def permalinks(page: Snapshot) -> Iterator[str]:
    """Yield the links of headings to themselves that are written ``?id=name``, not ``#name``."""
    for heading in page.root.iter(*_HEADINGS):
        for link in heading.iter("a") if (name := heading.get("id")) else ():
            is_anchor = "anchor" in link.get("class", "").split()
            if is_anchor and unquote(url := target_of(page, link)).endswith(f"?id={name}"):
                yield url


def _acts(control: Element, url: str) -> bool:
    # The strict rules for a session apply, since a button is more often an order than a link is.
    return link_acts(control, as_a_path(url)) or any(signs_out(f"/{e}") for e in labels_of(control))


def _has_paging_link(page: Snapshot) -> bool:
    """Return whether a link leads on within the same listing, and not to a manual's next part."""
    if (url := next_page(page)) is None:
        return False
    return step_between(place_of(page.url), place_of(url)) in (Step.NEXT, Step.CURSOR)
