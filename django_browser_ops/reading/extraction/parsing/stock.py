"""Parses whether a product is in stock."""

import re

_OUT = """out ?of ?stock|sold ?out|(?:currently |temporarily )?unavailable
|not (?:available|in stock)|no longer available|discontinued|oos$
|ausverkauft|nicht (?:mehr )?(?:verfügbar|lieferbar|auf lager)
|vergriffen|épuisé|(?:en )?rupture|indisponible|non disponibi?le|agotado|sin stock|no disponible
|esaurito|esgotado|indisponível|uitverkocht|niet (?:op voorraad|leverbaar)|slut i lager|ej i lager
|niedostępny|vyprodáno|není skladem|нет в наличии|немає в наявності|在庫切れ|在庫なし|缺货|품절"""
_IN = """in[ _]?stock|limitedavailability|onlineonly|instoreonly|available(?: now)?$|auf lager
|(?:sofort )?(?:lieferbar|verfügbar)|en stock|disponibi?le$|em e?sto(?:ck|que)|disponível$
|op voorraad|[ip]å? lager|dostępny|w magazynie|sklad[eo]m|(?:есть )?в наличии
|в наявності|在庫あり|有货"""

_LEAD = r"\W{0,3}(?:(?:only )?\d+\+? (?:\w+ )??)?"
_STATES = {
    state: re.compile(f"{_LEAD}(?:{''.join(words.splitlines())})", re.IGNORECASE)
    for state, words in ((False, _OUT), (True, _IN))
}


def is_in_stock(text: str) -> bool | None:
    """Return whether a text starts by saying "in stock" or "sold out", or None if by neither."""
    words = text[:80].replace("_", " ")
    return next((state for state, pattern in _STATES.items() if pattern.match(words)), None)
