"""Answers what a schema asks of a list and of its items."""

from functools import lru_cache

from django_browser_ops.reading.extraction.meaning.vocabulary import (
    MAX_LABEL,
    SAME_THING,
    concept_of,
    label_score,
    words_of,
)
from django_browser_ops.reading.extraction.shapes import Shape, first_shape
from django_browser_ops.reading.extraction.source import Field

_ANONYMOUS = {"", "item", "row", "data", "entry", "list", "record", "value", "result"}
_URL_WORDS = {"url", "link", "href", "website", "homepage"}
_PROSE_WORDS = {"text", "body", "content", "quote", "comment", "review", "message", "bio", "answer"}
_IMAGE_WORDS = {"image", "img", "photo", "picture", "thumbnail", "logo", "avatar", "cover"}


def is_plain(shape: Shape) -> bool:
    """Return whether a shape has neither ``x-selector`` nor ``x-attribute``."""
    return "x-selector" not in shape.keywords and "x-attribute" not in shape.keywords


def item_of(field: Field) -> Shape | None:
    """Return the shape of the items, if the field is an array with no selectors."""
    if field.shape.type != "array" or not is_plain(field.shape):
        return None
    item = first_shape(field.shape.item(0))
    return item if item and is_plain(item) else None


def fields_of(shape: Shape, parent: Field) -> list[Field]:
    """Return an object's strings, numbers and booleans that have no selector."""
    shapes = {name: first_shape(options) for name, options in shape.properties.items()}
    return [
        Field(name=name, shape=one, scope=parent.scope)
        for name, one in shapes.items()
        if one and one.type not in ("object", "array") and is_plain(one)
    ]


def is_named_by(field: Field, text: str) -> bool:
    """Return whether a heading or a class names a list, as "Customer reviews" names ``reviews``."""
    own = set(stems(field.name)) - _ANONYMOUS
    if not own or len(text) > MAX_LABEL:
        return False
    # "products" has the concept "name", which would make any "title" its synonym.
    is_synonym = concept_of(field) != "name" and label_score(field, text) >= SAME_THING
    return is_synonym or own <= set(stems(text))


def url_kind(field: Field) -> str | None:
    """Return "image" or "url" if the field holds a URL, and None if it holds text."""
    if field.shape.type != "string":
        return None
    if (concept := concept_of(field)) in ("image", "url"):
        return concept
    return _url_kind_of_name(field.name, is_url=field.shape.is_url)


@lru_cache(maxsize=1024)
def _url_kind_of_name(name: str, *, is_url: bool) -> str | None:
    words = stems(name)
    is_url = is_url or bool(_URL_WORDS & {*words[-1:]})
    if _IMAGE_WORDS & set(words if is_url else words[-1:]):
        return "image"
    return "url" if is_url else None


def owner_of(field: Field) -> Field | None:
    """Return the field that a URL belongs to, such as ``author`` for ``author_url``.

    The item's own URL has no owner.
    """
    if concept_of(field) in ("image", "url"):
        return None
    general = _URL_WORDS | _IMAGE_WORDS | {"detail", "page", "src"}
    words = [word for word in stems(field.name) if word not in general]
    owner = Field(name=" ".join(words), shape=Shape("string", {}), scope=field.scope)
    return owner if words else None


def is_prose(field: Field) -> bool:
    concept = concept_of(field)
    is_named_so = concept is None and bool(_PROSE_WORDS & {*stems(field.name)[-1:]})
    return field.shape.type == "string" and (concept == "description" or is_named_so)


def stems(text: str) -> list[str]:
    """Split a name into words, each in a form that its plural shares."""
    return [
        word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
        for word in words_of(text)
    ]
