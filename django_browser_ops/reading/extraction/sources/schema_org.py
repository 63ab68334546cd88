"""Maps a field to the schema.org properties that may hold its value."""

import re
from collections.abc import Iterable, Iterator

from django_browser_ops.reading.embedded.offers import is_for_everyone
from django_browser_ops.reading.embedded.things import Thing, Value, term
from django_browser_ops.reading.extraction.meaning.vocabulary import (
    SAME_THING,
    concept_of,
    label_score,
    words_of,
)
from django_browser_ops.reading.extraction.source import Field

_PATHS = {
    "price": "price lowprice",
    "currency": "pricecurrency currency pricespecification.pricecurrency basesalary.currency",
    "sku": "sku productid",
    "gtin": "gtin gtin13 gtin12 gtin14 gtin8 ean isbn",
    "name": "headline name title",
    "brand": "brand manufacturer",
    "description": "description abstract",
    "image": "image thumbnailurl",
    "url": "url contenturl",
    "condition": "itemcondition",
    "rating": "aggregaterating.ratingvalue reviewrating.ratingvalue ratingvalue",
    "review_count": "aggregaterating.reviewcount aggregaterating.ratingcount ratingcount",
    "author": "author creator",
    "date": "datepublished dateposted startdate uploaddate datecreated",
    "modified": "datemodified",
    "category": "category articlesection recipecategory genre",
    "tags": "keywords",
    "location": "location joblocation",
    "address": "address location.address",
    "city": "addresslocality address.addresslocality location.address.addresslocality",
    "postal_code": "postalcode address.postalcode",
    "country": "addresscountry address.addresscountry",
    "phone": "telephone",
    "company": "hiringorganization worksfor",
    "salary": "basesalary.value",
    "language": "inlanguage",
}
# Paths by field name, for the names that have no concept in the vocabulary.
_ALIASES = {
    "ingredients": "recipeingredient",
    "instructions": "recipeinstructions step",
    "steps": "recipeinstructions step",
    "servings": "recipeyield",
    "yield": "recipeyield",
    "cuisine": "recipecuisine",
    "calories": "nutrition.calories",
    "variants": "hasvariant",
    "street": "streetaddress address.streetaddress",
    "pages": "numberofpages",
    "text": "reviewbody articlebody",
    "body": "reviewbody articlebody text",
    "content": "reviewbody articlebody text",
    "comment": "reviewbody",
}
_FORMER_PRICES = {"listprice", "strikethroughprice", "msrp", "srp"}


def entries_of(thing: Thing, field: Field) -> Iterator[Thing | Value]:
    """Yield the entries of the first property that has what a field asks for."""
    name, concept = "".join(words_of(field.name)), concept_of(field)
    paths = [name] if concept != "old_price" else []
    if field.shape.type == "array":
        paths.append(name.removesuffix("s"))
    if concept and (field.shape.type != "array" or concept != "review_count"):
        paths += _PATHS.get(concept, concept.replace("_", "")).split()
    for path in [*paths, *_ALIASES.get(name, "").split()]:
        # A template that has no price to print often prints a zero.
        found = [entry for entry in thing.at(path) if concept != "price" or not _is_zero(entry)]
        if found and not (concept == "review_count" and _lists_reviews(found[0], field)):
            return iter(_without_sections(found))
    if concept in ("price", "old_price"):
        return _specified_prices(thing, former=concept == "old_price")
    return _additional(thing, field)


def _lists_reviews(entry: Thing | Value, field: Field) -> bool:
    """Return whether the entry is a review itself, where the field wants a count of reviews."""
    return isinstance(entry, Thing) and field.shape.type != "array"


def value_of(entries: Iterable[Thing | Value], field: Field) -> Value | None:
    """Return the first plain value. Of a thing, return its name, its amount or its URL."""
    is_link = concept_of(field) in ("image", "url")
    names = ("url", "contenturl") if is_link else ("value", "text", "name", "streetaddress")
    for entry in entries:
        inner = [entry] if isinstance(entry, Value) else [e for n in names for e in entry.at(n)]
        if value := next((one for one in inner if isinstance(one, Value)), None):
            return value
    return None


def _without_sections(entries: list[Thing | Value]) -> Iterator[Thing | Value]:
    """Yield the entries, replacing each HowToSection with the instructions in it."""
    for entry in entries:
        if isinstance(entry, Thing) and "howtosection" in entry.types:
            yield from entry.at("itemlistelement")
        else:
            yield entry


def _is_zero(entry: Thing | Value) -> bool:
    return isinstance(entry, Value) and not re.search(r"[^\D0]", entry.text)


def _specified_prices(thing: Thing, *, former: bool) -> Iterator[Thing | Value]:
    for part in thing.at("pricespecification"):
        if isinstance(part, Thing) and _is_for_goods(part) and is_for_everyone(part):
            is_former = not _FORMER_PRICES.isdisjoint(map(term, part.texts("pricetype")))
            if is_former == former:
                yield from (price for price in part.at("price") if not _is_zero(price))


def _is_for_goods(specification: Thing) -> bool:
    """Return whether a price is that of the goods, and not of delivery or of one instalment."""
    is_instalment = "installment" in map(term, specification.texts("pricecomponenttype"))
    return not is_instalment and "deliverychargespecification" not in specification.types


def _additional(thing: Thing, field: Field) -> Iterator[Thing | Value]:
    for part in thing.at("additionalproperty"):
        labels = part.texts("name") if isinstance(part, Thing) else []
        if isinstance(part, Thing) and labels and label_score(field, labels[0]) >= SAME_THING:
            yield from part.at("value")
