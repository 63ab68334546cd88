"""Tells a form for signing in that stands in place of a page from one that stands beside it."""

import re
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from django_browser_ops.reading.obstacles.short_page import size_of
from django_browser_ops.reading.sign_in import SIGNS_IN, is_for_signing_in, password_fields
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

MAX_TEXT_BYTES = 1_200
"""The most that a page for signing in says, apart from its menus, links and labels."""
HELP_BYTES = 500
"""The most that it says if only its form shows what it is for."""
FEW_BYTES = 120
"""The most that it says if that form is in a box of its own, as one beside a page would be."""
FEW_LINKS = 12

_WORDED = re.compile(rf"(?<![a-z])(?:{SIGNS_IN})(?![a-z])|welcome back|password.protected", re.I)
_DEMAND = re.compile(
    r"(?:please|must|need to|have to) (?:be )?(?:log|sign)(?:ged|ed)?[ -]?in"
    r"(?! to (?:comment|post|reply|review))"
    r"|(?:log|sign)[ -]?in (?:is )?(?:required|to (?:continue|view|see|access|read))"
    r"|members only|session (?:has )?(?:expired|timed out)|password.protected"
    r"|melden sie sich (?:bitte )?an|veuillez vous (?:connecter|identifier)|inici[ae] sesión para",
    re.I,
)
_OTHER_PURPOSE = re.compile(
    r"sign.?up|regist|create (?:an? |your )?account|new password|subscribe|generate|encrypt", re.I
)
_ACCOUNT_FIELD = re.compile(r"user|login|e-?mail|account|identifier", re.I)
_SESSIONS = re.compile(r"(?:\b(?:sessions?|auth|sso)|j_security_check)/?(?:$|\?)")
_HELP = re.compile(r"password|user ?name|credentials", re.I)
_PRICE = re.compile(r"[$€£¥₹]\s?\d|\d\s?[$€£¥₹]")
_AROUND_TAGS = ("header", "nav", "aside", "footer")
_AROUND_ROLES = ("banner", "navigation", "complementary", "contentinfo")
_AROUND_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|main|left|right|top)[_-]?)?(?:header|sidebar|footer|navbar|nav|menu)(?:\s|$)"
    r"|(?:^|\s)(?:cookie|consent)[_-]?(?:banner|notice|bar|consent)",
    re.I,
)
_NOT_PROSE = ("label", "button", "select")


def is_sign_in_wall(page: Snapshot, *, asked: str) -> bool:
    """Return whether a page asks to sign in, in place of the one at the URL that was asked for."""
    passwords = password_fields(page)
    fields = passwords or _account_fields(page.root)
    is_sent_there = is_for_signing_in(page.url)
    if not (fields or is_sent_there) or _was_asked_for(page, asked):
        return False
    if passwords and is_sent_there:
        return True
    if (content := _content_of(page, fields)) is None:
        return False
    heading = page.title if content.heading is None else page.text(content.heading) or page.title
    is_headed = bool(_WORDED.search(heading))
    if is_sent_there:  # The first of several forms, or a button for each identity provider.
        is_offered = any(_WORDED.match(page.text(each)) for each in content.controls)
        return is_offered or (is_headed and any(each.tag != "a" for each in content.controls))
    if content.asks is None:
        is_bare = content.size <= FEW_BYTES and content.links <= FEW_LINKS
        return (
            is_bare and is_headed and any(_signs_in(page, each) is not False for each in passwords)
        )
    if (signs_in := _signs_in(page, content.asks, heading)) is False:
        return False
    if not passwords:  # The password is asked for on the next page.
        return is_headed and content.size <= HELP_BYTES
    if is_headed or _DEMAND.search(content.text):
        return True
    is_all_there_is = _is_the_subject(content, _form_of(page, content.asks))
    return is_all_there_is and (signs_in or not content.lead)


def _was_asked_for(page: Snapshot, asked: str) -> bool:
    """Return whether the URL is itself one for signing in, and not one to return to afterwards."""
    path, final = urlsplit(asked).path, urlsplit(page.url)
    leads_back = path != final.path and path in dict(parse_qsl(final.query)).values()
    return is_for_signing_in(asked) and not leads_back


@dataclass(slots=True)
class _Content:
    """What a page shows apart from its header, menus, sidebars and footer."""

    text: str = ""
    size: int = 0
    links: int = 0
    headings: dict[str, Element] = field(default_factory=dict)
    controls: list[Element] = field(default_factory=list)
    asks: Element | None = None
    """The first field that asks who the visitor is."""
    lead: str = ""
    """The text before that field's form, without the headings."""
    is_headed_after_field: bool = False

    @property
    def heading(self) -> Element | None:
        """The first heading of the highest rank."""
        return self.headings[min(self.headings)] if self.headings else None


def _content_of(page: Snapshot, fields: list[Element]) -> _Content | None:
    """Return the content, or ``None`` if there is too much of it for a page that signs in."""
    content, pending = _Content(), page.content(page.root)[::-1]
    forms = {form for each in fields for form in each.iterancestors("form")}
    is_leading = True
    while pending and content.size <= MAX_TEXT_BYTES:
        if isinstance(node := pending.pop(), str):
            if words := tree.collapse(node):
                content.text += f" {words}"
                content.size += size_of(words)
                content.lead += f" {words}" * (is_leading and content.asks is None)
        elif node.tag in tree.HEADINGS:
            content.headings.setdefault(node.tag, node)
            content.text += f" {page.text(node)}"
            content.is_headed_after_field |= content.asks is not None and node.tag == "h1"
        elif node.tag == "a":
            content.links += 1
            content.controls += [node] * (" with " in page.text(node))
        elif node.tag in _NOT_PROSE:
            content.controls.append(node)
            if content.asks is None:
                content.asks = next((each for each in node.iter("input") if each in fields), None)
        elif not _is_around(node):
            if content.asks is None and node in fields:
                content.asks = node
            is_leading &= node not in forms
            content.controls += [node] * (node.tag == "input")
            pending += reversed(page.content(node))
    return content if content.size <= MAX_TEXT_BYTES else None


def _is_around(element: Element) -> bool:
    if element.tag in _AROUND_TAGS or tree.role_of(element) in _AROUND_ROLES:
        return True
    names = f"{element.get('id', '')} {element.get('class', '')}"
    return element.tag not in ("body", "main") and bool(_AROUND_NAME.search(names))


def _is_the_subject(content: _Content, form: Element) -> bool:
    """Return whether a page is about its form, and has nothing of its own to show."""
    has_more = content.size > HELP_BYTES or content.links > FEW_LINKS
    if has_more or content.is_headed_after_field or _PRICE.search(content.lead):
        return False
    box, heading = form.getparent(), content.heading
    if box is None or heading is None or box in heading.iterancestors():
        return True
    is_a_motto = content.size <= FEW_BYTES and not any(map(str.isdigit, content.lead))
    return is_a_motto or bool(_HELP.search(content.lead))


def _form_of(page: Snapshot, control: Element) -> Element:
    return next(control.iterancestors("form"), page.root)


def _account_fields(within: Element) -> list[Element]:
    """Return the fields that ask for a user's name or email address."""
    return [
        each
        for each in within.iter("input")
        if each.get("type", "text").lower() in ("text", "email", "tel")
        and any(_ACCOUNT_FIELD.search(each.get(n, "")) for n in ("type", "autocomplete", "name"))
        and tree.is_visible(each)
    ]


def _signs_in(page: Snapshot, control: Element, heading: str = "") -> bool | None:
    """Return whether a field's form is for signing in, or ``None`` if the form does not say."""
    purpose = control.get("autocomplete", "")
    if "current-password" in purpose:
        return True
    form = _form_of(page, control)
    inputs = [each for each in form.iter("input") if tree.is_visible(each)]
    kinds = [each.get("type", "text").lower() for each in inputs]
    buttons = [page.text(each) for each in islice(form.iter("button"), 20)]
    buttons += [each.get("value", "") for each in inputs if each.get("type") == "submit"]
    titles = [page.text(each) for each in islice(form.iter(*tree.HEADINGS), 20)]
    action = form.get("action", "")
    if _WORDED.search(said := " ".join([action, *buttons, *titles])) or _SESSIONS.search(action):
        return True
    if "new-password" in purpose or kinds.count("password") > 1 or _OTHER_PURPOSE.search(said):
        return False
    if sum(kind in ("text", "email", "tel") for kind in kinds) != 1:
        return None if _WORDED.search(page.text(page.root)) else False
    # In any language, a page for signing in tends to be headed by its button's word.
    return True if _account_fields(form) or (heading and heading in buttons) else None
