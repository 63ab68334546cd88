"""Reading a request's JSON, so that no option is dropped without a word."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any, NoReturn, Self, TypeVar

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.urls import parse_url

T = TypeVar("T")

_KINDS: dict[type, str] = {bool: "true or false", str: "text", list: "a list", dict: "an object"}
_ONLY_LABELS = ("origin", "integration")
_HAS_A_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(/|$))", re.IGNORECASE)


class Options:
    """A JSON object whose members are taken one by one. ``null`` counts as absent.

    Args:
        values: The object.
        path: Where it stands in the body, such as ``"scrapeOptions"``.
    """

    def __init__(self, values: object, path: str = "") -> None:
        if not isinstance(values, dict):
            raise InvalidInput(f"{path or 'The body'} must be a JSON object.")
        self._left = {name: value for name, value in values.items() if value is not None}
        self._path = path

    @classmethod
    def of_body(cls, body: bytes) -> Self:
        try:
            return cls(json.loads(body, parse_float=_finite, parse_constant=_finite))
        except InvalidInput:
            raise
        except (ValueError, RecursionError) as error:
            raise InvalidInput(f"The body is not valid JSON: {error}") from None

    def name(self, name: str) -> str:
        """Return an option's full name, for a message."""
        return f"{self._path}.{name}" if self._path else name

    def raw(self, name: str) -> Any:
        return self._left.pop(name, None)

    def take(self, name: str, kind: type[T], default: T) -> T:
        if not isinstance(value := self._left.pop(name, default), kind):
            raise InvalidInput(f"{self.name(name)} must be {_KINDS[kind]}.")
        return value

    def number(self, name: str, lowest: int, highest: int) -> float | None:
        value: float | None = self.raw(name)
        if value is not None and not (type(value) in (int, float) and lowest <= value <= highest):
            raise InvalidInput(f"{self.name(name)} must be a number from {lowest} to {highest:,}.")
        return value

    def count(self, name: str, lowest: int, highest: int) -> int | None:
        if (value := self.number(name, lowest, highest)) and value % 1:
            raise InvalidInput(f"{self.name(name)} must be a whole number.")
        return None if value is None else int(value)

    def choice(self, name: str, *choices: str) -> str:
        """Take one of some words. The first is the default."""
        if (value := self.take(name, str, choices[0])) not in choices:
            raise InvalidInput(f"{self.name(name)} must be one of {', '.join(choices)}.")
        return value

    def typed_list(self, name: str) -> list[tuple[str, "Options"]]:
        """Take a list of words or of objects with a ``type``, and return each type and its rest."""
        items = [
            Options({"type": each} if isinstance(each, str) else each, self.name(f"{name}[{i}]"))
            for i, each in enumerate(self.take(name, list, []))
        ]
        return [(each.take("type", str, ""), each) for each in items]

    def refuse(self, name: str, reason: str = "") -> NoReturn:
        raise InvalidInput(f"{self.name(name):.200} is not supported here. {reason}".strip())

    def ignore(self, harmless: Mapping[str, tuple[object, ...]]) -> None:
        """Take the options that change no result as long as they have one of these values."""
        for name, values in harmless.items():
            if (value := self.raw(name)) is not None and value not in values:
                self.refuse(name, f"Leave it out, or send {json.dumps(values[0])}.")

    def finish(self) -> None:
        """Refuse any option that has not been taken."""
        if left := [name for name in self._left if name not in _ONLY_LABELS]:
            self.refuse(", ".join(left))


def _finite(text: str) -> float:
    """Return a number. Python would read NaN and Infinity, which no JSON that we send can hold."""
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text:.40} is not a finite number.")
    return number


def page_url(value: object, name: str = "url") -> str:
    """Return a URL in its stored form. As in the protocol, it may lack its scheme."""
    if isinstance(value, str) and (bare := value.strip()) and not _HAS_A_SCHEME.match(bare):
        value = f"https://{bare}"
    return parse_url(value, field=name).href
