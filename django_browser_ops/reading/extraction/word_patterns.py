"""Builds patterns from lists of words in many languages."""

import re


def any_word(words: str, *, whole: bool = False) -> str:
    """Return a pattern for one of these words, from its start. An underscore stands for a space."""
    choices = "|".join(word.replace("_", " ") for word in words.split())
    return rf"(?<![a-zà-ɏа-я])(?:{choices})" + (r"(?![a-zà-ɏа-я])" if whole else "")


def one_of(*patterns: str) -> re.Pattern[str]:
    """Compile patterns into one that matches any of them, in any case."""
    return re.compile("|".join(patterns), re.IGNORECASE)
