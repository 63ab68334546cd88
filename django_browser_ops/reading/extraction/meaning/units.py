"""Fields whose name ends in a unit, such as ``weight_kg``."""

import re
from dataclasses import replace

from django_browser_ops.reading.extraction.meaning.vocabulary import words_of
from django_browser_ops.reading.extraction.source import Field

_UNITS = re.compile(r"[mk]?g|lbs?|oz|[mck]?m|ft|inch(?:es)?|m?l|[kmgt]b|k?wh?|v|mah|[kmg]?hz")


def without_unit(field: Field) -> tuple[Field, re.Pattern[str]] | None:
    """Return the field without the unit in its name, and a pattern for values in that unit."""
    words = words_of(field.name)
    if len(words) < 2 or not _UNITS.fullmatch(words[-1]):
        return None
    in_unit = re.compile(rf"\D*\d[\d.,' ]*{words[-1]}(?![\w/])", re.IGNORECASE)
    return replace(field, name=" ".join(words[:-1])), in_unit
