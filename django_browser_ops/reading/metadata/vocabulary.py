"""The schema.org terms that describe a page, in JSON-LD and microdata alike."""

import re

MAX_AUTHORS = 10

# For each property, the field that it fills, best first.
PROPERTIES = {
    "description": "description",
    "image": "image",
    "thumbnailUrl": "image",
    "publisher": "site_name",
    "author": "author",
    "creator": "author",
    "datePublished": "date",
    "uploadDate": "date",
    "dateCreated": "date",
    "dateModified": "modified",
}

_KINDS = (
    re.compile(r"(?:Article|(?<!Job)Posting|\bReport|\bRecipe|\bProduct|\bProductGroup)\b"),
    re.compile(r"Page\b"),
    re.compile(r"\b(?:VideoObject|Book|Movie|Event|Course|JobPosting|SoftwareApplication)\b"),
)


def subjects(types: list[str]) -> list[int]:
    """Return the places of the items that speak for the page, best first.

    A kind that occurs three times or more is a list of other pages.
    """
    chosen = []
    for kind in _KINDS:
        places = [place for place, names in enumerate(types) if kind.search(names)]
        chosen += places if len(places) < 3 else []
    return chosen


def byline(authors: list[str]) -> str:
    """Name each author once. Some pages give the URL of a profile for a name."""
    return ", ".join(dict.fromkeys(author for author in authors if "://" not in author))
