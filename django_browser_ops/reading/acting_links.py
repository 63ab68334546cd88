"""Tells the links and GET forms that say they change something from those that lead to a page.

A manual has pages named "DELETE" too. So words count only beside a record's id, or in a session
that is signed in, where more can be lost. This is a second line of defence: a link that acts
without saying so is not found.
"""

import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from django_browser_ops.reading.action_words import PHRASES, VERBS, WEAK_VERBS, words_of
from django_browser_ops.reading.actions.constraints import is_submit_button
from django_browser_ops.reading.links import web_url
from django_browser_ops.reading.sign_in import is_for_signing_in, labels_of
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

_ANY = f"{VERBS}|{WEAK_VERBS}"
_PHRASE = re.compile(PHRASES)
_VERB = re.compile(f"{VERBS}|{PHRASES}")
_ANY_VERB = re.compile(f"{_ANY}|{PHRASES}")
_VERB_AND_NOUN = re.compile(rf"(?:{VERBS}|{PHRASES})(?: \w+)?(?: \d+)?|\w+ (?:{VERBS})")
_ORDER = re.compile(
    rf"(?:{VERBS}|{PHRASES})(?: \w+){{0,3}}|(?:\w+ ){{1,2}}(?:{VERBS})|\w{{1,8}}(?:削除|삭제)"
    rf"|(?:删除|刪除|取消)\w{{1,6}}|(?:{WEAK_VERBS}) (?:now|this|my|all)(?: \w+)?"
)
_OF_THE_VIEW = re.compile(r"\b(?:filt\w+|search|sort\w*|cookies?|menu|sidebar|theme|view)\b")

_ID = re.compile(r"\d+|(?=\D*\d)[\da-f-]{8,}|[a-z]{1,4}[_-]?\d{3,}|(?=\D*\d)[^\W_]{16,}", re.I)
_MANUAL = re.compile(
    r"docs?|documentation|manuals?|reference|ref|guides?|tutorials?|help|kb|wiki|blog|commands"
    r"|learn|faq|man|tags?|tagged|topics?",
    re.I,
)
_DOCUMENT = re.compile(r"\.(?:html?|md|pdf|txt)$", re.I)
_EXTENSION = re.compile(r"\.[a-z]{2,6}$", re.I)
_NONCE = re.compile(
    r"\w*(?:nonce|csrf|xsrf)\w*|(?:authenticity|form|requestverification)(?:token|key)|sesskey|sectok"
)
_ACTION_KEYS = re.compile(r"(?:\w+ )?(?:action|act|do|op|cmd|command|task|method|mode|aktion)")
_SEARCH_KEYS = {"q", "s", "query", "search", "keyword", "keywords"}
_PAGING_KEYS = {"p", "page", "v", "version", "ver"}

_CONFIRM = re.compile(r"confirm\w*\s*\(", re.I)
_QUESTIONS = ("data-confirm", "data-turbo-confirm", "hx-confirm", "data-hx-confirm")
_METHODS = ("data-method", "data-turbo-method", "data-ajax-method", "up-method")
_HTMX = re.compile(r"(?:data-)?hx-(?:post|put|patch|delete)")


def url_acts(url: str, *, is_signed_in: bool) -> bool:
    """Return whether a URL is worded as an order, or carries a nonce."""
    address = _Address(url)
    if address.has_nonce or address.query_acts(_ANY_VERB if is_signed_in else _VERB):
        return True
    return any(
        address.segment_acts(place, is_signed_in=is_signed_in)
        for place in range(len(address.segments))
    )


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
        folders = [(parts.hostname or "").partition(".")[0], *self.segments[:-1]]
        self.is_in_a_manual = any(map(_MANUAL.fullmatch, folders))
        self.is_a_document = bool(_DOCUMENT.search(parts.path))

    @property
    def has_id_in_query(self) -> bool:
        return any(_ID.fullmatch(value) for key, value in self.pairs if key not in _PAGING_KEYS)

    @property
    def has_id(self) -> bool:
        return self.has_id_in_query or any(map(_ID.fullmatch, self.segments))

    @property
    def has_nonce(self) -> bool:
        """Whether it has a token against forgery. A search or a sign-in may, and is no action."""
        keys = {key.lower() for key, _ in self.pairs}
        found = any(key == "_token" or _NONCE.fullmatch(re.sub(r"[\W_]", "", key)) for key in keys)
        return found and not keys & _SEARCH_KEYS and not is_for_signing_in(self._url)

    def query_acts(self, verbs: re.Pattern[str]) -> bool:
        for key, value in self.pairs:
            name, order = words_of(key), words_of(value)
            if _ACTION_KEYS.fullmatch(name):
                is_an_order = verbs.fullmatch(order) or _is_verb_and_noun(order)
                if is_an_order and order != "archive":
                    return True
            elif _PHRASE.fullmatch(name) or _VERB.fullmatch(name.removesuffix(" id")):
                return True
        return False

    def segment_acts(self, place: int, *, is_signed_in: bool) -> bool:
        words = words_of(_EXTENSION.sub("", self.segments[place]))
        is_verb = bool(_VERB.fullmatch(words))
        is_worded = is_verb or (not self.is_a_document and _is_verb_and_noun(words))
        if not (is_worded or _ANY_VERB.fullmatch(words) or words == "add"):
            return False
        before, after = self.segments[place - 1] if place else "", self.segments[place + 1 :]
        follows_id = bool(_ID.fullmatch(before))
        if not (is_worded or _PHRASE.fullmatch(f"{words_of(before)} {words}")):
            return is_signed_in and follows_id and words != "add" and not self.is_in_a_manual
        has_id = self.has_id_in_query or (len(after) == 1 and bool(_ID.fullmatch(after[0])))
        # A number before a title, as in /2024/05/remove-stains, is not what it would remove.
        has_id |= follows_id and (is_verb or is_signed_in)
        if self.is_in_a_manual:  # There, a number may be a version.
            return is_signed_in and is_verb and has_id and not self.is_a_document
        if has_id or self.is_a_document:
            return has_id
        return is_signed_in or not is_worded or bool(_PHRASE.fullmatch(words))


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


def _is_verb_and_noun(words: str) -> bool:
    return bool(_VERB_AND_NOUN.fullmatch(words)) and not _OF_THE_VIEW.search(words)


def _is_an_order(words: str) -> bool:
    return bool(_ORDER.fullmatch(words)) and not _OF_THE_VIEW.search(words)


def _label_acts(link: Element, url: str, *, is_signed_in: bool) -> bool:
    labels = _words_on(link)
    orders = [each for each in labels if _is_an_order(each) or _ANY_VERB.fullmatch(each)]
    if not orders:
        return False
    address = _Address(url)
    if (address.is_in_a_manual or address.is_a_document) and not address.has_id_in_query:
        return False
    if any(map(_VERB.fullmatch, orders)):
        return is_signed_in or address.has_id
    if not is_signed_in:
        return False
    if address.has_id_in_query:
        return True
    # Anything longer may be the title of a record, or of the page that is named after it.
    last = address.segments[-1] if address.segments else ""
    is_a_title = _ID.fullmatch(last) or words_of(last) in orders
    return not is_a_title and any(map(_is_an_order, orders))
