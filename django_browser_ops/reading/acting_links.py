"""Tells the links and GET forms that say they change something from those that lead to a page.

In a session that is signed in, a wrong request can destroy data, so the words are enough. Without
one, less can be lost, and a manual has pages named "DELETE" too, so most words count only beside a
record's id. This is a second line of defence: a link that acts without saying so is not found.
"""

import re
from itertools import pairwise
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from django_browser_ops.reading.action_words import PHRASES, VERBS, WEAK_VERBS, words_of
from django_browser_ops.reading.actions.constraints import is_submit_button
from django_browser_ops.reading.links import web_url
from django_browser_ops.reading.sign_in import is_for_signing_in, labels_of
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

_PHRASE = re.compile(PHRASES)
_VERB = re.compile(f"{VERBS}|{PHRASES}")
_WEAK_VERB = re.compile(WEAK_VERBS)
_WEAK_ORDER = re.compile(rf"(?:{WEAK_VERBS})(?: \w+){{0,2}}")
_ORDER = re.compile(
    rf"(?:(?:do|bulk|admin|ajax|confirm|yes|permanently) )?(?:{VERBS}|{PHRASES})(?: \w+)*"
    rf"|(?:\w+ ){{1,2}}(?:{VERBS})|\w{{1,8}}(?:削除|삭제)|(?:删除|刪除|取消)\w{{1,6}}"
    rf"|(?:{WEAK_VERBS}) (?:now|this|my|all)(?: \w+)?"
)
_OF_THE_VIEW = re.compile(
    r"(?!delete).*\b(?:filt\w+|search|sort\w*|cookies?|menu|navigation|sidebar|theme|view)\b"
)
_USUAL_PAGES = ("archive", "default")
"""These are orders only after a record's id, unlike in /archive/2031 or default.aspx?id=3."""

_ID = re.compile(
    r"(?!\d{4}-\d\d-\d\d$)"
    r"(?:\d+|(?=\D*\d)[\da-f-]{8,}|[a-z]{1,4}[_-]?\d{3,}|(?=\D*\d)[^\W_]{16,})",
    re.I,
)
_MANUAL = re.compile(
    r"docs?|documentation|manuals?|reference|ref|guides?|tutorials?|help|kb|wiki|blog|commands"
    r"|learn|faq|man|tags?|tagged|topics?",
    re.I,
)
_DOCUMENT = re.compile(r"\.(?:html?|md|pdf|txt)$", re.I)
_EXTENSION = re.compile(r"\.[a-z]{2,6}$", re.I)
_NONCE = re.compile(
    r"\b(?:wp|ajax|form|security)?nonce\b|[cx]srf"
    r"|^(?:(?:authenticity|form|request ?verification) ?(?:token|key)|sess ?key|sectok)$"
)
_ROUTE_KEYS = re.compile(
    r"(?:\w+ )?(?:action|act|do|op|cmd|command|task|method|mode|aktion)|route|r|a|controller"
)
_SEARCH_KEYS = {"q", "s", "query", "search", "keyword", "keywords"}
_PAGING_KEYS = {"p", "page", "v", "version", "ver"}

_CONFIRM = re.compile(r"confirm\w*\s*\(", re.I)
_QUESTIONS = ("data-confirm", "data-turbo-confirm", "hx-confirm", "data-hx-confirm")
_METHODS = ("data-method", "data-turbo-method", "data-ajax-method", "up-method")
_HTMX = re.compile(r"(?:data-)?hx-(?:post|put|patch|delete)")


def url_acts(url: str, *, is_signed_in: bool) -> bool:
    """Return whether a URL is worded as an order, or carries a nonce."""
    address = _Address(url)
    if address.has_nonce:
        return True
    return address.may_act() if is_signed_in else address.plainly_acts()


def acting_links(page: Snapshot, *, is_signed_in: bool) -> set[str]:
    """Return the URLs of the links whose text or markup says that they act."""
    acting, sent_otherwise, plain = set(), set(), set()
    for link in page.root.iter("a", "area"):
        if not (url := _target(page, link)):
            continue
        if _has_another_method(link):
            sent_otherwise.add(url)
        elif _asks_first(link) or _label_acts(link, url, is_signed_in=is_signed_in):
            acting.add(url)
        else:
            plain.add(url)
    # "Show" and "Delete" may share a URL, and differ only by their method.
    return acting | (sent_otherwise - plain)


def link_around(page: Snapshot, control: Element) -> tuple[Element, str] | None:
    """Return the link that a click on an element follows, and its URL."""
    links = (each for each in (control, *control.iterancestors("a")) if each.tag in ("a", "area"))
    return next(((link, url) for link in links if (url := _target(page, link))), None)


def link_acts(link: Element, url: str) -> bool:
    """Return whether one link says that it acts, in a session that is signed in."""
    return (
        _has_another_method(link)
        or _asks_first(link)
        or _label_acts(link, url, is_signed_in=True)
        or url_acts(url, is_signed_in=True)
    )


def form_acts(page: Snapshot, form: Element, control: Element) -> bool:
    """Return whether a click on a button, or Enter in a field, sends a GET form that acts."""
    buttons = filter(is_submit_button, (control, *form.iter("button", "input")))
    button = next(buttons, form)
    if (button.get("formmethod") or form.get("method", "")).lower() in ("post", "dialog"):
        return False
    hidden = [each for each in form.iter("input") if each.get("type", "").lower() == "hidden"]
    fields = [(each.get("name", ""), each.get("value", "")) for each in (*hidden, button)]
    fields += [(each.get("name", ""), "") for each in form.iter("input") if tree.is_visible(each)]
    action = web_url(page, form, button.get("formaction") or form.get("action")) or page.url
    url = urlsplit(action)._replace(query=urlencode([each for each in fields if each[0]])).geturl()
    if _asks_first(form) or _asks_first(button) or url_acts(url, is_signed_in=True):
        return True
    label = words_of(button.get("value", "")) if button.tag == "input" else ""
    return button is not form and any(map(_is_an_order, [label, *_words_on(button)]))


class _Address:
    """The parts of a URL that say what it is for."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self._url = url
        self.segments = [unquote(each) for each in parts.path.split("/") if each]
        self.pairs = parse_qsl(parts.query, keep_blank_values=True)
        routes = (value for key, value in self.pairs if _ROUTE_KEYS.fullmatch(words_of(key)))
        self._route = [name for each in routes for name in re.split("[/.:]", each)]
        folders = [(parts.hostname or "").partition(".")[0], *self.segments[:-1]]
        self._is_in_a_manual = any(map(_MANUAL.fullmatch, folders))
        self.is_a_text = self._is_in_a_manual or bool(_DOCUMENT.search(parts.path))

    @property
    def has_id_in_query(self) -> bool:
        return any(_ID.fullmatch(value) for key, value in self.pairs if key not in _PAGING_KEYS)

    @property
    def has_id(self) -> bool:
        return self.has_id_in_query or any(map(_ID.fullmatch, self.segments))

    @property
    def has_nonce(self) -> bool:
        """Whether it has a token against forgery. A search or a sign-in may, and is no action."""
        keys = [key for key, _ in self.pairs]
        found = any(key == "_token" or _NONCE.search(words_of(key)) for key in keys)
        is_a_search = not _SEARCH_KEYS.isdisjoint(map(str.lower, keys))
        return found and not is_a_search and not is_for_signing_in(self._url)

    def may_act(self) -> bool:
        """Return whether any part is worded as an order. A weak verb in the path needs an id."""
        path = [words_of(_EXTENSION.sub("", each)) for each in self.segments]
        route = [words_of(each) for each in self._route]
        keys = [words_of(key) for key, _ in self.pairs]
        if any(map(_is_an_order, (*path, *route, *keys))) or self._has_a_phrase(path):
            return True
        if any(_WEAK_ORDER.fullmatch(each) and each not in _USUAL_PAGES for each in route):
            return True
        return any(
            self._follows_id(place) or (self._precedes_id(place) and words not in _USUAL_PAGES)
            for place, words in enumerate(path)
            if _WEAK_ORDER.fullmatch(words) and not _OF_THE_VIEW.match(words)
        )

    def plainly_acts(self) -> bool:
        """Return whether it is an order that could hardly be the name of a page."""
        names = [_EXTENSION.sub("", each) for each in self.segments]
        if any(map(_names_an_order, self._route)):
            return True
        if self._has_a_phrase([] if self.is_a_text else [words_of(each) for each in names]):
            return True
        if self.has_id_in_query and any(_names_an_order(key) for key, _ in self.pairs):
            return True
        return not self._is_in_a_manual and any(
            self._precedes_id(place)
            # A number before a title, as in /2024/05/remove_stains, is not what it would remove.
            or (self._follows_id(place) and _VERB.fullmatch(words_of(name)))
            for place, name in enumerate(names)
            if _names_an_order(name)
        )

    def _has_a_phrase(self, path: list[str]) -> bool:
        """Return whether a key, a name or two names in a row, as in /cart/add, are a phrase."""
        names = [*path, *map(words_of, self._route)]
        keys = (words_of(key) for key, _ in self.pairs)
        return any(map(_PHRASE.fullmatch, (*keys, *names, *map(" ".join, pairwise(names)))))

    def _follows_id(self, place: int) -> bool:
        return place > 0 and bool(_ID.fullmatch(self.segments[place - 1]))

    def _precedes_id(self, place: int) -> bool:
        after = self.segments[place + 1 :]
        return self.has_id_in_query or (len(after) == 1 and bool(_ID.fullmatch(after[0])))


def _target(page: Snapshot, link: Element) -> str | None:
    return web_url(page, link, link.get("href", "").partition("#")[0])


def _asks_first(element: Element) -> bool:
    scripts = (element.get(name, "") for name in ("onclick", "onsubmit"))
    return any(map(_CONFIRM.search, scripts)) or any(map(element.get, _QUESTIONS))


def _has_another_method(link: Element) -> bool:
    methods = {link.get(name, "").lower() for name in _METHODS}
    is_htmx = any(_HTMX.fullmatch(str(name)) for name in link.attrib)
    return is_htmx or not methods.isdisjoint({"post", "put", "patch", "delete"})


def _words_on(element: Element) -> list[str]:
    return [words_of(label) for label in labels_of(element)]


def _is_an_order(words: str) -> bool:
    return bool(_ORDER.fullmatch(words)) and not _OF_THE_VIEW.match(words)


def _names_an_order(name: str) -> bool:
    """Return whether a name is an order, as ``deleteUser`` is, and no slug, as ``del-mar`` is."""
    words = words_of(name)
    return bool(_VERB.fullmatch(words)) or ("-" not in name and _is_an_order(words))


def _label_acts(link: Element, url: str, *, is_signed_in: bool) -> bool:
    labels = _words_on(link)
    if is_signed_in:
        is_weak = any(map(_WEAK_VERB.fullmatch, labels))
        return any(map(_is_an_order, labels)) or (is_weak and _Address(url).has_id_in_query)
    if not any(map(_VERB.fullmatch, labels)):
        return False
    address = _Address(url)
    return address.has_id_in_query if address.is_a_text else address.has_id
