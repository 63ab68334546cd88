"""Features of a line's own words, which are the same wherever the line stands."""

import re

MAX_CHARS = 100  # Only the start of a line is searched.

_VOCABULARY = {
    "account": "subscribe newsletter sign signup login log register inbox email subscription",
    "social": "share facebook twitter linkedin pinterest instagram follow tweet whatsapp youtube",
    "legal": "© copyright reserved privacy cookies cookie terms affiliate commission policy",
    "onward": "related also more next previous recommended popular latest similar recently "
    "trending back skip explore",
    "call": "read view see learn click shop get try start book contact download show watch",
    "credit": "photo image getty credit images source ap reuters advertisement sponsored",
    "byline": "by author posted published updated written min edited",
    "discussion": "reply replies comment comments quote joined posts likes member report said",
    "shop": "cart bag basket shipping delivery stock returns wishlist checkout compare sale",
    "filter": "filter filters sort results showing clear select items products",
    "review": "review reviews stars rating verified helpful",
    "section": "faq faqs frequently description features specifications details overview "
    "conclusion introduction contents",
    "date": "jan feb mar apr jun jul aug sep oct nov dec january february march april june july "
    "august september october november december ago am pm",
    "person": "i my me i'm i've thanks",
    "company": "we our us",
}
NAMES = (*_VOCABULARY, "price", "digits", "capitals", "ending", "sentences", "commas")
# The groups of words that say, in a heading, what its section is.
TOPICS = ("account", "onward", "call", "byline", "discussion", "filter", "review", "section")

_PLACES = {word: n for n, words in enumerate(_VOCABULARY.values()) for word in words.split()}
_KNOWN = frozenset(_PLACES)
_WORD = re.compile(r"[\w']+|©")
_PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?(?:[€£円元₽]|kr|zł|USD|EUR)")
_DIGITS = b"0123456789"
_CAPITALS = bytes(range(ord("A"), ord("Z") + 1))
_ENDINGS = {
    **dict.fromkeys("…", 1),
    **dict.fromkeys(":：", 2),
    **dict.fromkeys("?？", 3),
    **dict.fromkeys('!！"”)', 4),
    **dict.fromkeys(".。", 5),
}


def first_words(line: str) -> list[str]:
    """Return the words at the start of a line, in lower case."""
    return _WORD.findall(line[:MAX_CHARS].lower())


def wording_features(line: str, words: list[str]) -> bytes:
    """Return a byte for each of ``NAMES``, given a line that is not empty and its first words."""
    start = line[:MAX_CHARS]
    found = bytearray(len(_VOCABULARY))
    for word in _KNOWN.intersection(words):
        found[_PLACES[word]] = 1
    raw = start.encode()
    size = len(raw)
    digits = size - len(raw.translate(None, _DIGITS))
    found.extend(
        (
            digits > 0 and _PRICE.search(start) is not None,
            (16 * digits + size - 1) // size,
            16 - 16 * len(raw.translate(None, _CAPITALS)) // size,
            1 if line.endswith("...") else _ENDINGS.get(line[-1], 0),
            (line.count(". ") + line.count("。")).bit_length(),
            line.count(",").bit_length(),
        )
    )
    return bytes(found)
