"""The check of each argument of a request. Each returns the value in its stored form."""

import re
from collections.abc import Iterable
from datetime import timedelta

import cssselect

from django_browser_ops.errors import InvalidInput
from django_browser_ops.selectors import check_selector
from django_browser_ops.values.action import MAX_SELECTOR_LENGTH
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.text import check_text

CAPTURES = ("screenshot", "pdf", "image", "html", "responses", "download")
MAX_AGE_DAYS = 3_650
MAX_INSTRUCTION_LENGTH = 10_000
MAX_LOGIN_NAME_LENGTH = 100
MAX_SCROLL = 500
MAX_SELECTORS = 50


def parse_budget(value: object) -> Budget:
    if not isinstance(value, Budget | None):
        raise InvalidInput(f"budget must be a Budget, not {type(value).__name__}.")
    return value or Budget()


def parse_max_bytes(value: int) -> int:
    return Budget(max_bytes=value).max_bytes


def parse_seconds(name: str, value: object, *, lowest: float, highest: float) -> float:
    """Return a number of seconds or a ``timedelta`` as seconds."""
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        raise InvalidInput(f"{name} must be seconds or a timedelta, not {value!r:.40}.")
    if not lowest <= seconds <= highest:
        raise InvalidInput(f"{name} must be from {lowest:,} to {highest:,} seconds, not {seconds}.")
    return float(seconds)


def parse_max_age(value: object, *, name: str = "max_age") -> float | None:
    if value is None:
        return None
    return parse_seconds(name, value, lowest=0, highest=MAX_AGE_DAYS * 86_400)


def one_of(name: str, choices: tuple[str, ...], value: object) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InvalidInput(f"{name} must be one of {', '.join(choices)}; got {value!r:.40}.")
    return str(value)


def parse_instruction(value: object) -> str | None:
    text = check_text("instruction", value, max_length=MAX_INSTRUCTION_LENGTH, allow_blank=True)
    return text.strip() or None


def parse_selector(name: str, value: object) -> str:
    selector = check_text(name, value, max_length=MAX_SELECTOR_LENGTH).strip()
    # What may stand inside `:not(…)` and its kin keeps growing, so the browser judges that part.
    outline, found = selector, 1
    while found:
        outline, found = re.subn(r":[\w-]+\([^()]+\)", ":root", outline)
    try:
        cssselect.parse(outline)
    except cssselect.SelectorError as error:
        raise InvalidInput(f"{name} is not a CSS selector: {error}") from None
    return selector


def parse_selectors(name: str, value: object) -> tuple[str, ...]:
    """Return one selector or several as a sorted tuple, since their order has no meaning."""
    selectors = () if value is None else (value,) if isinstance(value, str) else value
    if not isinstance(selectors, list | tuple | set | frozenset):
        kind = type(value).__name__
        raise InvalidInput(f"{name} must be a CSS selector or a list of them, not {kind}.")
    if len(selectors) > MAX_SELECTORS:
        raise InvalidInput(
            f"{name} has {len(selectors):,} selectors; the limit is {MAX_SELECTORS}."
        )
    return tuple(sorted({check_selector(name, each) for each in selectors}))


def parse_captures(value: object) -> tuple[str, ...]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise InvalidInput('capture must be a list or tuple, such as ["screenshot"].')
    return tuple(sorted({one_of("capture", CAPTURES, each) for each in value}))


def parse_login_name(value: object, *, name: str = "login") -> str:
    return check_text(name, value, max_length=MAX_LOGIN_NAME_LENGTH)


def parse_scroll(value: object) -> int:
    if type(value) is not int or not 0 <= value <= MAX_SCROLL:
        raise InvalidInput(f"scroll must be a number of screens from 0 to {MAX_SCROLL}.")
    return value
