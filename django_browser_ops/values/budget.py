"""The limits on one operation, with their defaults and highest values."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django_browser_ops.errors import InvalidInput

_UNSET: Any = object()


class _Range(NamedTuple):
    """A limit's default, and the highest value that it may be given."""

    default: int
    highest: int


LIMITS = {
    "max_seconds": _Range(60, 3_600),
    "max_steps": _Range(12, 1_000),
    "max_bytes": _Range(10_000_000, 50_000_000),
    "max_download_bytes": _Range(50_000_000, 10_000_000_000),
    "max_concurrent": _Range(4, 10_000),
    "max_tokens": _Range(50_000, 10_000_000),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Budget:
    """What one operation may spend. Fields left unset come from the ``BUDGET`` setting.

    Each limit must be above 0. The defaults below apply where the setting gives none.

    Attributes:
        max_seconds: The time from the lease to the result. Waiting for a slot does not count.
            Default 60, at most 3,600.
        max_steps: Opening the page, reading it, each capture and each action count as one each.
            Default 12, at most 1,000.
        max_bytes: The size of the result's data as compact JSON. More is cut, and the status is
            ``truncated``. Default 10,000,000, at most 50,000,000.
        max_download_bytes: The traffic through the gate, in both directions. Default 50,000,000, at
            most 10,000,000,000.
        max_concurrent: The operation starts only while its actor holds fewer slots than this.
            At most 10,000. The default is 4, and applies to browser sessions only.
        max_tokens: The tokens to and from a language model. Default 50,000, at most 10,000,000.
    """

    max_seconds: float = _UNSET
    max_steps: int = _UNSET
    max_bytes: int = _UNSET
    max_download_bytes: int = _UNSET
    max_concurrent: int = _UNSET
    max_tokens: int = _UNSET
    _given: tuple[str, ...] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        given = tuple(name for name in LIMITS if getattr(self, name) is not _UNSET)
        object.__setattr__(self, "_given", given)
        for name, limit in LIMITS.items():
            value = _checked(name, getattr(self, name)) if name in given else limit.default
            object.__setattr__(self, name, value)

    def given(self) -> dict[str, Any]:
        """Return the limits that were passed to the constructor, by name."""
        return {name: getattr(self, name) for name in self._given}

    def filled_from(self, defaults: "Budget") -> "Budget":
        """Return a budget with every field set: this one's where given, else the default's."""
        return Budget(**{name: getattr(defaults, name) for name in LIMITS} | self.given())

    def tightened_by(self, other: "Budget") -> "Budget":
        """Return this budget, lowered to each limit that was given to ``other``."""
        lower = {name: min(value, getattr(self, name)) for name, value in other.given().items()}
        return Budget(**self.given() | lower)


def _checked(name: str, value: object) -> float:
    kinds = (int, float) if name == "max_seconds" else (int,)
    highest = LIMITS[name].highest
    if isinstance(value, bool) or not isinstance(value, kinds) or not 0 < value <= highest:
        noun = "a number" if float in kinds else "a whole number"
        raise InvalidInput(
            f"budget: {name} must be {noun} above 0 and at most {highest:,}, not {value!r:.40}."
        )
    # 30 and 30.0 are the same budget, so they must have the same digest.
    return int(value) if value == int(value) else value
