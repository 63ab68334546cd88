"""Turns a page's words into the value that a field's concept calls for."""

import re

from django_browser_ops.reading.extraction.meaning.nesting import qualified
from django_browser_ops.reading.extraction.meaning.vocabulary import concept_of
from django_browser_ops.reading.extraction.parsing.stock import is_in_stock
from django_browser_ops.reading.extraction.source import Field
from django_browser_ops.reading.notation.currencies import currency_in

_SCHEMA_ORG = re.compile(r"^(?:(?:https?:)?(?://)?(?:www\.)?schema\.org/|schema:)", re.IGNORECASE)
_OUT_OF = re.compile(r"(\d(?:[.,]\d+)?) ?(?:/|out of|of|von|sur|de|su|из) ?(?:5|10)\b")
_CODE_LABEL = re.compile(r"^[^\d:]{2,30}: ?(?=\S)")


def interpret(text: str, field: Field) -> str:
    """Return the text to parse for a field, such as "true" for "In stock" or "EUR" for "5 €"."""
    concept = concept_of(qualified(field))
    if concept in ("availability", "condition"):
        text = _SCHEMA_ORG.sub("", text)
    if concept == "availability" and field.shape.type == "boolean":
        return {True: "true", False: "false", None: text}[is_in_stock(text)]
    if concept == "currency":
        return currency_in(text) or text
    if concept == "rating" and field.shape.type != "string" and (stars := _OUT_OF.search(text)):
        return stars[1]
    return _CODE_LABEL.sub("", text) if concept in ("sku", "gtin", "mpn") else text
