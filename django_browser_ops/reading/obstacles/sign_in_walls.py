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
FEW_BYTES = 120
"""The most that it says if neither its heading nor a sentence asks to sign in."""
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
_SIGNS_UP = re.compile(r"sign.?up|regist|create (?:an? |your )?account|new password", re.I)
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
    fields = password_fields(page)
    is_sent_there = is_for_signing_in(page.url)
    if not (fields or is_sent_there) or _was_asked_for(page, asked):
        return False
    if fields and is_sent_there:
        return True
    if (content := _content_of(page, fields)) is None:
        return False
    is_headed = bool(_WORDED.search(content.heading or page.title))
    if is_sent_there:  # The first of several forms, or a button for each identity provider.
        is_offered = any(_WORDED.match(page.text(each)) for each in content.controls)
        return is_offered or (is_headed and any(each.tag != "a" for each in content.controls))
    if not any(_signs_in(page, each) for each in fields):
        return False
    is_bare = content.size <= FEW_BYTES and content.links <= FEW_LINKS
    if not content.has_field:
        return is_bare and is_headed
    if is_headed or _DEMAND.search(content.text):
        return True
    return is_bare and not content.is_headed_after_field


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
    headings: dict[str, str] = field(default_factory=dict)
    controls: list[Element] = field(default_factory=list)
    has_field: bool = False
    is_headed_after_field: bool = False

    @property
    def heading(self) -> str:
        """The first heading of the highest rank."""
        return self.headings[min(self.headings)] if self.headings else ""


def _content_of(page: Snapshot, fields: list[Element]) -> _Content | None:
    """Return the content, or ``None`` if there is too much of it for a page that signs in."""
    content, pending = _Content(), page.content(page.root)[::-1]
    while pending and content.size <= MAX_TEXT_BYTES:
        if isinstance(node := pending.pop(), str):
            if words := tree.collapse(node):
                content.text += f" {words}"
                content.size += size_of(words)
        elif node.tag in tree.HEADINGS:
            content.headings.setdefault(node.tag, text := page.text(node))
            content.text += f" {text}"
            content.is_headed_after_field |= content.has_field and node.tag == "h1"
        elif node.tag == "a":
            content.links += 1
            content.controls += [node] * (" with " in page.text(node))
        elif node.tag in _NOT_PROSE:
            content.controls.append(node)
            content.has_field |= any(each in fields for each in node.iter("input"))
        elif not _is_around(node):
            content.has_field |= node in fields
            content.controls += [node] * (node.tag == "input")
            pending += reversed(page.content(node))
    return content if content.size <= MAX_TEXT_BYTES else None


def _is_around(element: Element) -> bool:
    if element.tag in _AROUND_TAGS or tree.role_of(element) in _AROUND_ROLES:
        return True
    names = f"{element.get('id', '')} {element.get('class', '')}"
    return element.tag not in ("body", "main") and bool(_AROUND_NAME.search(names))


def _signs_in(page: Snapshot, password: Element) -> bool:
    """Return whether a password is asked for to sign in, and not to register or to rate it."""
    purpose = password.get("autocomplete", "")
    if "current-password" in purpose:
        return True
    form = next(password.iterancestors("form"), page.root)
    inputs = [each for each in form.iter("input") if tree.is_visible(each)]
    kinds = [each.get("type", "text").lower() for each in inputs]
    labels = [page.text(each) for each in islice(form.iter("button", *tree.HEADINGS), 20)]
    labels += [each.get("value", "") for each in inputs if each.get("type") == "submit"]
    if _WORDED.search(said := " ".join([form.get("action", ""), *labels])):
        return True
    if "new-password" in purpose or kinds.count("password") > 1 or _SIGNS_UP.search(said):
        return False
    has_a_name = sum(kind in ("text", "email", "tel") for kind in kinds) == 1
    return has_a_name or bool(_WORDED.search(page.text(page.root)))
