"""What an element's tag, role, id and class names say that it is."""

import re
from functools import lru_cache

from django_browser_ops.reading.snapshot.tree import Element

MAX_NAME_CHARS = 300

# Each label has the words that stand for it in names. "<x>" is a tag, and "[x]" a role.
_VOCABULARY = {
    "navigation": "<nav> <search> [navigation] [menu] [menubar] [search]",
    "aside": "<aside> [complementary]",
    "footer": "<footer> [contentinfo]",
    "dialog": "<dialog> [dialog] [alertdialog] modal popup popover drawer cookie cookies "
    "consent gdpr offcanvas flyout",
    "header": "<header> [banner] header masthead topbar announcement",
    "menu": "nav navbar navigation menu menus submenu megamenu dropdown subnav navheader navfooter",
    "sidebar": "sidebar sphinxsidebar rail aside sidenav",
    "bottom": "footer copyright colophon legal disclaimer disclosure",
    "trail": "breadcrumb breadcrumbs crumbs pagination pager paging next prev previous skip",
    "related": "related recommended recommendations recommendation popular trending recirc similar "
    "upsell",
    "more": "recent recently latest more also side secondary banner contact overlay",
    "advert": "ad ads advert advertisement advertising sponsor sponsored promo",
    "signup": "newsletter subscribe subscription signup login register cta optin",
    "share": "share shares sharing social follow print like likes reactions toolbar",
    "byline": "byline author authors bio meta date timestamp time published <time> <address>",
    "tags": "tags tag categories topics badge badges keywords",
    "caption": "<figcaption> caption credit credits",
    "media": "<figure> gallery slideshow image img photo video media player",
    "carousel": "carousel slider slide swiper slick marquee",
    "comment": "comment comments commentlist disqus replies reply respond",
    "review": "review reviews rating ratings testimonial testimonials",
    "filter": "filter filters facet facets sort refinement refinements search",
    "button": "<button> <select> <label> <textarea> [button] [tab] btn button",
    "unseen": "hidden hide sr visually visuallyhidden reader invisible mobile tooltip nocontent",
    "profile": "signature user avatar profile username stats",
    "widget": "widget widgets",
    "form": "<form> <fieldset> form",
    "contents": "toc toctree contents",
    "card": "card cards tile teaser item grid listing results excerpt",
    "product": "product products price",
    "description": "description desc details specs specifications features overview summary intro",
    "questions": "faq faqs accordion question answer answers <details> [tabpanel]",
    "message": "message post thread topic cooked postbody",
    "hero": "hero headline title heading",
    "text": "content body text prose rte richtext rich wysiwyg markdown",
    "story": "article entry story blog",
    "story_body": "articlebody",
    "manual": "doc docs documentation document docblock sect refsect chapter admonition highlight",
    "note": "footnote footnotes endnotes references [doc-endnotes] [doc-footnote] [note]",
    "article": "<article> [article]",
    "main": "<main> [main]",
    "quote": "<blockquote>",
    "table": "<table>",
    "list": "<ul> <ol> <dl>",
    "heading": "<h1> <h2> <h3> <h4> <h5> <h6> <summary> [heading]",
}
NAMES = tuple(_VOCABULARY)
_BITS = {word: 1 << n for n, words in enumerate(_VOCABULARY.values()) for word in words.split()}

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# A class such as "has-sidebar" or "tag-ads" names a state or a topic, not the element's purpose.
_MODIFIER = re.compile(r"(?:^|[-_])(?:has|no|with|without)[-_]|^(?:category|tag|is)-|[:\[]")
# A longer word that starts as one of these does, such as "sharedaddy", has its label.
_STEMS = {
    word[:5]: _BITS[word]
    for word in ("advert", "newsletter", "promo", "recirc", "related", "share")
}
_STORY_BODY = re.compile(
    r"(?:[Aa]rticle|[Ee]ntry|[Pp]ost|[Ss]tory|[Nn]ews|[Bb]log)[-_]*(?:[Bb]ody|[Cc]ontent|[Tt]ext)"
)
_UNNAMED = {"body", "html", "main"}
_IDENTIFIED = {"aside", "div", "form", "ol", "ul"}


def mask(*names: str) -> int:
    """Return the bits that stand for these labels."""
    return sum(1 << NAMES.index(name) for name in names)


NOTE = mask("note")
REGIONS = mask("article", "main")
LANDMARKS = mask("aside", "dialog", "footer", "navigation")
# What belongs to the site and not to the page
SURROUNDINGS = LANDMARKS | mask(
    "advert", "bottom", "comment", "menu", "related", "sidebar", "signup", "trail"
)


def names_of(element: Element, tag: str) -> str:
    """Return the classes and other names that say what an element is for, between spaces."""
    if tag in _UNNAMED:
        return ""
    names = element.get("class", "")
    # The id of a heading or a section is made from its title, which may be about anything.
    if tag in _IDENTIFIED and "sect" not in names and (identifier := element.get("id")):
        names = f"{names} {identifier}"
    if meaning := element.get("itemprop"):
        names = f"{names} {meaning}"
    return (f"{tag} {names}" if "-" in tag else names)[:MAX_NAME_CHARS]


@lru_cache(maxsize=4096)
def labels_of(tag: str, role: str | None, names: str) -> int:
    """Return the bits of the labels of an element with this tag, role and names."""
    found = _BITS.get(f"<{tag}>", 0) | _BITS.get(f"[{role}]", 0)
    for name in names.split():
        found |= _of_name(name)
    # An article's classes tell its topics and its state.
    return found & ~SURROUNDINGS if tag == "article" else found


@lru_cache(maxsize=4096)
def places(bits: int) -> tuple[int, ...]:
    """Return the places in ``NAMES`` of the labels that these bits stand for."""
    return tuple(place for place in range(len(NAMES)) if bits >> place & 1)


@lru_cache(maxsize=8192)
def _of_name(name: str) -> int:
    if _MODIFIER.search(name):
        return 0
    found = _BITS["articlebody"] if _STORY_BODY.search(name) else 0
    for word in map(str.lower, _WORD.findall(name)):
        found |= _BITS.get(word) or _STEMS.get(word[:5], 0)
    return found
