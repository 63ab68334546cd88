"""Holding back a change that the next check may take back."""

from dataclasses import dataclass
from typing import Any

MAX_FLIPS = 3
CHECKS_PER_FLIP = 3
CALM_AFTER = 24
"""After this many checks that agree, a page no longer counts as one that flips."""


@dataclass(slots=True, kw_only=True)
class PageMemory:
    """What a watch knows of a page beside its value. It is stored in ``Watch.memory``.

    Attributes:
        absence: Why its value is absent, or empty.
        was_direct: Whether it was ever read at its own URL.
        sightings: How many checks in a row have read its value.
        former: The fingerprint of the value before the last change, if that was announced.
        flips: How often it has shown that value, and then its present one again.
        held: What identifies the change that is held back, or empty.
        held_for: How many checks in a row have found that change.
        held_values: For a site's page, the values before and after it. ``None`` is absent.
        title: The title or name that it last had at its own URL.
        last_seen: Its data with what has gone from it filled in, if ``when`` may need that.
    """

    absence: str = ""
    was_direct: bool = False
    sightings: int = 0
    former: str = ""
    flips: int = 0
    held: str = ""
    held_for: int = 0
    held_values: list[Any] | None = None
    title: str = ""
    last_seen: Any = None

    @property
    def is_needed(self) -> bool:
        """Whether it could hold back a change, or make one meet ``when``."""
        is_recent = bool(self.former) and self.sightings == 1
        return is_recent or bool(self.held or self.flips or self.last_seen)

    def note_same(self) -> None:
        """Note a check that found no change."""
        if self.held and self.held == self.former:
            self.flips, self.sightings = min(self.flips + 1, MAX_FLIPS), 0
        self.held, self.held_for = "", 0
        self.sightings = min(self.sightings + 1, CALM_AFTER)
        if self.sightings == CALM_AFTER:
            self.flips = 0

    def confirms(self, fingerprint: str, *, has_lost: bool, is_doubtful: bool) -> bool:
        """Note a check that found a change, and return whether enough checks agree on it.

        Args:
            fingerprint: That of the new value.
            has_lost: Whether the page or a field has gone. The rest may differ at the next check.
            is_doubtful: Whether the page may not have loaded whole.
        """
        is_flip = fingerprint == self.former and bool(self.flips or self.sightings == 1)
        change = "lost" if has_lost and not (is_flip or is_doubtful) else fingerprint
        self.held, self.held_for = change, self.held_for + 1 if change == self.held else 1
        if is_flip:
            return self.held_for >= 2 + CHECKS_PER_FLIP * self.flips
        return self.held_for >= (2 if has_lost or is_doubtful else 1)

    def note_change(self, *, former: str) -> None:
        """Note that the change which was confirmed is recorded."""
        if self.held != self.former:
            self.flips = 0
        self.former, self.sightings = former, self.held_for
        self.held, self.held_for = "", 0
