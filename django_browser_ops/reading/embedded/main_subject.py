"""Chooses which of a page's embedded things the page is about."""

import re

from django_browser_ops.reading.embedded.things import Thing
from django_browser_ops.reading.snapshot import Snapshot

_GOODS = re.compile(
    r"product(?:group|model)?$|individualproduct|vehicle|car$|book$|(?:aggregate)?offer$"
)
_FURNITURE = re.compile(
    r"breadcrumb|website|sitenavigation|wp[a-z]+$|searchaction|listitem|itemlist|imageobject"
    r"|(?:aggregate)?rating|postaladdress|contactpoint|brand|comment|faqpage|question"
)
# These mostly describe who runs the site, or wrap the page's real subject.
_BACKGROUND = re.compile(r".*(?:page|organization|store)$|corporation|person")
# How much of a thing's name must be in the page's title to count as the same.
_SAME_NAME = 0.6


def subjects(things: list[Thing], snapshot: Snapshot, heading: str) -> list[Thing]:
    """Return the main thing, then other descriptions of it and its detached offers or ratings."""
    title = _words(f"{snapshot.title} {heading}")
    inner = [
        entry
        for thing in things
        for name in ("mainentity", "object", "itemoffered")
        for entry in thing.at(name)
        if isinstance(entry, Thing)
    ]
    things = [thing for thing in dict.fromkeys(things + inner) if thing.properties]
    likeness = {thing: _likeness(thing, title, _words(heading)) for thing in things}
    goods = [thing for thing in things if _is(_GOODS, thing)]
    is_crowded = len({_name(thing) for thing in goods} - {""}) > 1
    has_rival = any(likeness[thing] >= _SAME_NAME and _rank(thing) == 2 for thing in things)
    if is_crowded or has_rival:
        # A product that the title does not name is a recommendation, or one of a list.
        others = {thing for thing in goods if _name(thing) and likeness[thing] < _SAME_NAME}
        things = [thing for thing in things if thing not in others]
    candidates = [thing for thing in things if _rank(thing) > 1 or _is_named(thing, heading)]
    if not candidates:
        return [thing for thing in things if not thing.types and _is_single(thing)]
    main = max(candidates, key=lambda thing: (_rank(thing), likeness[thing]))
    names = ("", _name(main))
    others_alike = (thing for thing in things if thing is not main and _name(thing) in names)
    return [main, *(thing for thing in others_alike if _adds_to(main, thing))]


def _rank(thing: Thing) -> int:
    """Return how likely a thing's type is to be a page's subject, from 0 to 3."""
    if _is(_GOODS, thing):
        return 2 if "offer" in thing.types and not _name(thing) else 3
    if not thing.types or _is(_FURNITURE, thing):
        return 0
    return 1 if _is(_BACKGROUND, thing) or "review" in thing.types else 2


def _is_named(thing: Thing, heading: str) -> bool:
    return _rank(thing) == 1 and bool(heading) and _words(_name(thing)) == _words(heading)


def _adds_to(main: Thing, thing: Thing) -> bool:
    if not thing.types:
        return _is_single(thing)
    is_part = bool(thing.types & {"offer", "aggregateoffer", "aggregaterating"})
    is_twin = _rank(thing) == _rank(main) and bool(thing.types & main.types or _rank(main) == 3)
    return is_part or is_twin


def _is_single(thing: Thing) -> bool:
    return all(len(set(thing.texts(name))) <= 1 for name in ("price", "sku"))


def _is(kinds: re.Pattern[str], thing: Thing) -> bool:
    return any(kinds.match(name) for name in thing.types)


def _name(thing: Thing) -> str:
    return next(iter(thing.texts("name") + thing.texts("headline")), "").casefold()


def _likeness(thing: Thing, title: set[str], heading: set[str]) -> float:
    name = _words(_name(thing))
    # The second term breaks the tie between "Lamp" and "Lamp shade" if the title has both words.
    return _share(name, title) + 0.25 * _share(heading, name)


def _share(words: set[str], among: set[str]) -> float:
    return len(words & among) / len(words) if words else 0.0


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text[:500].casefold()))
