"""The links by which a page leads to other pages, the routes of an app among them."""

from collections.abc import Iterator
from copy import deepcopy
from urllib.parse import unquote

from django_browser_ops.crawling.page_urls import route_in
from django_browser_ops.reading.snapshot import Element, Snapshot
from django_browser_ops.scrubbing.redaction import as_valid_url

_FIRST_ROUTES = ("#/", "#!/")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def page_links(page: Snapshot) -> list[str]:
    """Return each web page that a page links to or frames, once. Hidden menus count too."""
    found = (target_of(page, each) for each in page.root.iter("a", "area", "frame"))
    anchors = set(permalinks(page))
    return [url for url in dict.fromkeys(found) if url and url not in anchors]


def target_of(page: Snapshot, link: Element) -> str:
    """Return a link's web address, however long, with its route but no anchor. It may be empty."""
    written = link.get("src" if link.tag == "frame" else "href", "").strip()
    if not (route_in(written) or written in _FIRST_ROUTES):
        written = written.partition("#")[0]
    url = written and page.absolute(as_valid_url(written), link)
    return url if url and url.startswith(("http://", "https://")) else ""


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
