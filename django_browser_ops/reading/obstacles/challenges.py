"""Recognises a bot challenge: a page with a challenge's wording or widget, and little else."""

import re

from django_browser_ops.reading.obstacles.challenge_wording import demands, has_hint
from django_browser_ops.reading.obstacles.short_page import ShortPage, names_of, size_of
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

MAX_BYTES = 2_000
"""The most text that a challenge has, with its explanation and its small print."""
TERSE_BYTES = 400
"""Up to this much text, one demand is enough. A longer page needs a second sign."""
BARE_BYTES = 40
"""Up to this much text, a widget needs no words."""

# Only the interstitials of these services have this markup. Their scripts are on every page.
_INTERSTITIAL = re.compile(
    r"\b(cf-browser-verification|challenge-(running|stage|error-text)|cf-challenge-running"
    r"|px-captcha|sec-(if-)?cpt-(if|container)|anubis_challenge|amzn-captcha-verify-button)\b"
    r"|^iframe .*(captcha-delivery\.com|_Incapsula_Resource)|^form .*/errors/validateCaptcha"
)
# These run on ordinary pages too, so they count only where nothing else is shown.
_CHALLENGE_SCRIPT = re.compile(r"awswaf\.com/.*(challenge|captcha)\.js|captcha-delivery\.com|/chl_")
_WIDGET = re.compile(r"captcha|turnstile|challenges\.cloudflare|arkoselabs|geetest|altcha", re.I)
_PASSIVE_WIDGET = re.compile(r"grecaptcha-badge|size=invisible")
_INCIDENT = re.compile(r"\b(ray|incident|reference) id\b|\breference #\d+\.[\da-f]+\.", re.I)
_ANSWER_FIELD = re.compile(r"captcha|answer|challenge|human|robot|verif", re.I)
_PERSONAL_FIELD = re.compile(r"mail|user|login|phone|(?<![a-z])name", re.I)
_SURROUNDINGS = ("nav", "footer", "aside", "navigation", "contentinfo", "search")
_NOT_TYPED_IN = ("submit", "button", "image", "reset", "checkbox", "radio", "range", "search")


def is_bot_challenge(snapshot: Snapshot) -> bool:
    """Return whether a page asks the visitor to prove being human, in place of its content."""
    if snapshot.is_file:
        return False
    page = ShortPage.of(snapshot, max_bytes=MAX_BYTES, is_mute=_says_nothing_of_the_page)
    if page is None:
        return False
    has_widget = any(map(_is_widget, page.elements))
    if _has_form_of_its_own(page, has_widget=has_widget):
        return False
    if _has_interstitial_markup(snapshot, page):
        return True
    size = size_of(page.text)
    has_second_sign = has_widget or bool(_INCIDENT.search(page.text))
    if _is_post(page) and size > TERSE_BYTES / 3 and not has_second_sign:
        return False
    is_titled = bool(demands([snapshot.title])) or has_hint(snapshot.title)
    if size > TERSE_BYTES and not (has_second_sign or is_titled):
        return False
    if said := demands(page.lines):
        return size <= TERSE_BYTES or has_second_sign or len(said) > 1
    is_hinted = is_titled or has_hint(f"{snapshot.title} {page.text}")
    if has_widget:
        return size <= (TERSE_BYTES if is_hinted else BARE_BYTES)
    return is_hinted and has_second_sign


def _says_nothing_of_the_page(element: Element) -> bool:
    """Return whether an element is the site's menu, or a widget with its own stock words."""
    if element.tag in tree.FRAMES:
        return bool(_WIDGET.search(names_of(element)))
    return element.tag in _SURROUNDINGS or tree.role_of(element) in _SURROUNDINGS


def _is_widget(element: Element) -> bool:
    # A picture or a heading may be named for the page's subject.
    if element.tag not in ("div", "input", *tree.FRAMES) and "-" not in element.tag:
        return False
    if not (_WIDGET.search(names := names_of(element)) or element.get("data-sitekey")):
        return False
    is_passive = _PASSIVE_WIDGET.search(f"{names} {element.get('src', '')}") or any(
        "grecaptcha-badge" in each.get("class", "") for each in element.iterancestors()
    )
    is_prose = element.tag == "div" and element.find(".//p") is not None
    return not (is_passive or is_prose)


def _has_form_of_its_own(page: ShortPage, *, has_widget: bool) -> bool:
    """Return whether the page asks for more than a challenge's answer, as a login does."""
    fields = [
        element
        for element in page.elements
        if element.tag in ("input", "textarea")
        and element.get("type", "").lower() not in _NOT_TYPED_IN
        and element.get("name") != "q"
        and not _ANSWER_FIELD.search(names_of(element))
    ]
    if len(fields) != 1 or has_widget:
        return bool(fields)
    # A lone field may take the answer to a home-made question.
    (field,) = fields
    is_plain = field.tag == "input" and field.get("type", "text").lower() in ("text", "number")
    return not is_plain or bool(_PERSONAL_FIELD.search(names_of(field)))


def _has_interstitial_markup(snapshot: Snapshot, page: ShortPage) -> bool:
    scripts = [names_of(script) for script in snapshot.root.iter("script")]
    if any(map(_INTERSTITIAL.search, [*map(names_of, page.elements), *scripts])):
        return True
    is_bare = not page.lines and not any(each.tag in ("img", "canvas") for each in page.elements)
    return is_bare and any(map(_CHALLENGE_SCRIPT.search, scripts))


def _is_post(page: ShortPage) -> bool:
    """Return whether the page is marked up as a post, whose title may be any words."""
    return any(element.tag in ("article", "time", "blockquote") for element in page.elements)
