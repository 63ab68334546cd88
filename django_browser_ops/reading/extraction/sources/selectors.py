"""The source that follows a schema's ``x-selector`` and ``x-attribute``."""

from collections.abc import Sequence

from django_browser_ops.reading.extraction.shapes import Shape
from django_browser_ops.reading.extraction.source import Field, Reading
from django_browser_ops.reading.snapshot import Element, Snapshot

_URL_ATTRIBUTES = {"href", "src", "action", "formaction", "poster", "cite", "data-href", "data-src"}
# These attributes are true when present, whatever their value.
_FLAGS = {"checked", "disabled", "hidden", "multiple", "open", "readonly", "required", "selected"}

# What other scraping tools call an element's text.
_TEXT_NAMES = {"text", "innerText", "textContent"}


class SelectorSource:
    """The source for fields whose schema says where they are."""

    name = "selector"

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def locate(self, field: Field) -> Sequence[Element] | None:
        if "x-selector" not in field.shape.keywords:
            return None
        visible, hidden = self._matches(field)
        return visible or hidden

    def read(self, field: Field) -> Reading | None:
        if "x-selector" in field.shape.keywords:
            visible, hidden = self._matches(field)
            elements = visible + hidden
        elif field.is_item or "x-attribute" in field.shape.keywords:
            elements = [field.scope]
        else:
            return None
        for element in elements:
            if text := self._text(element, field.shape).strip():
                # HTML fixes how a number input spells its value, in any language.
                is_number = element.tag == "input" and element.get("type") in ("number", "range")
                language = "en" if is_number else None
                quote = self._written_url(element, text)
                return Reading(text=text, element=element, language=language, quote=quote)
        return None

    def has_match(self, field: Field) -> bool:
        """Return whether the page has a value's element and attribute, even if they are empty."""
        keywords, elements = field.shape.keywords, [field.scope]
        if "x-selector" in keywords:
            visible, hidden = self._matches(field)
            elements = visible + hidden
        name = keywords.get("x-attribute", "text")
        return any(
            name in _TEXT_NAMES or name in element.attrib or name.lower() in element.attrib
            for element in elements
        )

    def _written_url(self, element: Element, text: str) -> str | None:
        names = sorted(_URL_ATTRIBUTES.intersection(element.keys()))
        written = (element.get(name, "").strip() for name in names)
        return next((u for u in written if u and self.snapshot.absolute(u, element) == text), None)

    def _matches(self, field: Field) -> tuple[list[Element], list[Element]]:
        within = None if field.scope is self.snapshot.root else field.scope
        visible: list[Element] = []
        hidden: list[Element] = []
        for element in self.snapshot.select(field.shape.keywords["x-selector"], within):
            (visible if self.snapshot.is_visible(element) else hidden).append(element)
        return visible, hidden

    def _text(self, element: Element, shape: Shape) -> str:
        attribute = shape.keywords.get("x-attribute") or _implied_attribute(element, shape)
        if attribute in _TEXT_NAMES and attribute.lower() not in element.attrib:
            attribute = None
        if attribute is None:
            chosen = element.findall(".//option[@selected]") if element.tag == "select" else []
            return ", ".join(self.snapshot.text(one) for one in chosen or [element])
        # HTML's attribute names are lower case, but SVG's are not.
        value: str | None = element.get(attribute, element.get(attribute.lower()))
        if shape.type == "boolean" and attribute.lower() in _FLAGS:
            return "false" if value is None else "true"
        is_url = attribute.lower() in _URL_ATTRIBUTES or shape.is_url
        if value and value.strip() and is_url:
            return self.snapshot.absolute(value, element) or ""
        return value or ""


def _implied_attribute(element: Element, shape: Shape) -> str | None:
    """Return the attribute that holds an element's value, or None if its text does."""
    if element.tag == "meta":
        return "content"
    if element.tag == "input":
        is_switch = element.get("type", "").lower() in ("checkbox", "radio")
        return "checked" if is_switch and shape.type == "boolean" else "value"
    if shape.is_dated and element.get("datetime"):
        return "datetime"
    if shape.is_url:
        return next((name for name in ("href", "src") if element.get(name)), None)
    return None
