"""Lists the ways in which an embedded product can be bought."""

from dataclasses import dataclass

from django_browser_ops.reading.embedded.things import Thing, term


@dataclass(frozen=True, slots=True)
class Variant:
    """A product, or one of a group's products, with one of its offers if it has any."""

    product: Thing
    offer: Thing | None

    @property
    def parts(self) -> list[Thing]:
        """The things that describe the variant, the most specific first."""
        return [self.offer, self.product] if self.offer else [self.product]

    def texts(self, *paths: str) -> list[str]:
        return [text for part in self.parts for path in paths for text in part.texts(path)]


def variants_of(thing: Thing) -> list[Variant]:
    """Return a thing's variants: those with a price for everyone first, those sold out last."""
    found = [Variant(thing, offer) for offer in _offers(thing)]
    for product in _things(thing, "hasvariant"):
        found += [Variant(product, offer) for offer in _offers(product)] or [Variant(product, None)]
    return sorted(found, key=_rank)


def is_for_everyone(offer: Thing) -> bool:
    """Return whether an offer or a price is open to customers who are members of nothing."""
    return "validformembertier" not in offer.properties


def _offers(thing: Thing) -> list[Thing]:
    offers = _things(thing, "offers", "offer", "offers.offers", "offerdetails")
    return list(filter(is_for_everyone, offers))


def _things(thing: Thing, *paths: str) -> list[Thing]:
    entries = (entry for path in paths for entry in thing.at(path))
    return list(dict.fromkeys(entry for entry in entries if isinstance(entry, Thing)))


def _rank(variant: Variant) -> tuple[bool, bool]:
    is_priced = variant.offer and variant.offer.properties.keys() & {"price", "pricespecification"}
    is_gone = any(term(one) in ("outofstock", "soldout") for one in variant.texts("availability"))
    return not is_priced, is_gone
