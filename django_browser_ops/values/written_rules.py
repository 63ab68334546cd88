"""A watch's interval and conditions as a person writes them: ``2 h 30 min``, ``price below 10``."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.text import check_text

MAX_LENGTH = 2_000

_SECONDS = {
    name: seconds
    for seconds, names in (
        (1, "s sec secs second seconds"),
        (60, "m min mins minute minutes"),
        (3_600, "h hr hrs hour hours"),
        (86_400, "d day days"),
        (604_800, "w week weeks"),
    )
    for name in names.split()
}
_NUMBER = r"\d{1,9}(?:\.\d{1,9})?"
_PART = re.compile(rf"({_NUMBER}) *({'|'.join(_SECONDS)})(?![a-z]) *")
_CONDITION = re.compile(
    r"(?P<name>.*?[^ =:])[ =:]+(?:(?P<trend>falls|rises)|(?P<test>below|above|becomes)[ =:]+(.+))",
    re.IGNORECASE,
)


def parse_interval(text: str) -> float:
    """Return the seconds in an interval such as ``90m`` or ``1 h 30 min``, or in a bare number."""
    interval = text.strip().lower()
    if re.fullmatch(_NUMBER, interval):
        return float(interval)
    if not interval or _PART.sub("", interval):
        raise InvalidInput(f"Write an interval such as 45s, 90m, 12h or 7d, not {text!r:.40}.")
    return sum(float(number) * _SECONDS[unit] for number, unit in _PART.findall(interval))


def written_interval(seconds: float) -> str:
    """Return an interval without rounding it to one unit: 150 minutes are ``2 h 30 min``."""
    parts, rest = [], round(seconds, 3)
    for unit in ("d", "h", "min"):
        count, rest = divmod(rest, _SECONDS[unit])
        if count:
            parts.append(f"{count:.0f} {unit}")
    if rest or not parts:
        parts.append(f"{rest:g} s")
    return " ".join(parts)


def parse_conditions(lines: Iterable[str]) -> dict[str, Any]:
    """Return lines such as ``price falls`` as the argument ``when``. Blank ones are left out."""
    when: dict[str, Any] = {}
    for line in lines:
        if not (text := check_text("when", line, max_length=MAX_LENGTH, allow_blank=True).strip()):
            continue
        if not (found := _CONDITION.fullmatch(text.replace("\t", " "))):
            raise InvalidInput(
                f"{text!r:.80} is no condition. Write a property and then falls, rises, below N, "
                'above N or becomes VALUE, as in "price below 10".'
            )
        name, trend, test, operand = found.groups()
        if name in when:
            raise InvalidInput(f"A property takes one condition, and {name!r:.80} has two.")
        when[name] = trend.lower() if trend else {test.lower(): _parse_operand(operand)}
    return when


def written_conditions(when: Mapping[str, Any]) -> list[str]:
    """Return the lines that ``parse_conditions`` reads as this ``when``."""
    return [f"{name} {_written_condition(condition)}" for name, condition in when.items()]


def _written_condition(condition: str | dict[str, Any]) -> str:
    if isinstance(condition, str):
        return condition
    [(test, operand)] = condition.items()
    return f"{test} {json.dumps(operand, ensure_ascii=False)}"


def _parse_operand(text: str) -> Any:
    """Return what is JSON, such as a number or ``true``, as its value, and the rest as text."""
    with suppress(ValueError, RecursionError):
        return json.loads(text.lower() if text.lower() in ("true", "false", "null") else text)
    return text[1:-1] if re.fullmatch(r"'.*'|“.*”", text) else text
