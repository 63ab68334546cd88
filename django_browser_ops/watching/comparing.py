"""Comparing two values of a watch by its own rules."""

import json
from dataclasses import replace
from typing import Any

from django_browser_ops.models import Change, Watch
from django_browser_ops.models.watch import READER_VERSION
from django_browser_ops.schemas.pointers import json_pointer
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.watching import upgrades
from django_browser_ops.watching.conditions import Conditions
from django_browser_ops.watching.confirming import PageMemory
from django_browser_ops.watching.data_diffs import DataDiffer, data_diff
from django_browser_ops.watching.noise import Noise
from django_browser_ops.watching.text_diffs import markdown_diff, text_fingerprint


class Comparer:
    """Finds a watch's changes. A pattern of ``ignore`` that is too slow raises ``TimeoutError``.

    Attributes:
        is_upgrade: Whether an earlier release read the values that it compares with.
    """

    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._noise = Noise(watch.ignore)
        self._data = DataDiffer(watch.key, self._noise)
        self._conditions = Conditions(watch.when, replace(self._data, guesses=False))
        self._is_markdown = watch.request.kind == "inspect"
        self.is_upgrade = watch.reader_version != READER_VERSION

    def change(
        self, url: str, before: Any, after: Any, *, kind: str, memory: PageMemory
    ) -> Change | None:
        """Return the unsaved change between two values of a page, if there is one."""
        watch = self._watch
        if self._is_markdown:
            name = url if watch.is_of_a_site or watch.is_by_url else ""
            diff: Any = markdown_diff(before, after, name=name, noise=self._noise)
        else:
            diff = data_diff(before, after, key=watch.key, noise=self._noise)
        if kind == "changed" and not (diff and self._is_real(before, after)):
            return None
        met = watch.when and self._conditions.met(before, after, last_seen=memory.last_seen)
        if met:  # A notice leads with what was asked for.
            places = {json_pointer(path[:end]) for path in met for end in range(len(path) + 1)}
            diff.sort(key=lambda entry: (entry["pointer"] not in places, entry["after"] is None))
        stored = {"before_json": before, "after_json": after, "diff_json": diff}
        return Change(
            watch=watch,
            kind=kind,
            url=url,
            is_wanted=not watch.when or bool(met),
            **{name: json.dumps(each, ensure_ascii=False) for name, each in stored.items()},
        )

    def remember(self, change: Change, memory: PageMemory) -> None:
        """Note in a page's memory that a change is recorded."""
        before, after = change.before, change.after
        memory.note_change(former=self.fingerprint(before) if change.is_wanted else "")
        filled = after
        if self._watch.when:
            filled = self._conditions.filled(memory.last_seen or before, after)
        memory.last_seen = None if filled == after else filled

    def fingerprint(self, value: Any) -> str:
        """Return a digest that values share if there is no change between them."""
        if self._is_markdown:
            return text_fingerprint(value, self._noise)
        return digest_of(self._data.identity(value))

    def has_lost_a_field(self, before: Any, after: Any) -> bool:
        """Return whether a property has lost its value, or a list all of its items."""
        if isinstance(before, dict) and isinstance(after, dict):
            if any(value and after.get(name) in (None, []) for name, value in before.items()):
                return True
        elif self._is_markdown:
            return False
        return any(
            new is None and path and isinstance(path[-1], str)
            for path, _, new, _ in replace(self._data, guesses=False).differences(before, after)
        )

    def _is_real(self, before: Any, after: Any) -> bool:
        if not self.is_upgrade:
            return True
        if self._is_markdown:
            return upgrades.text_has_changed(before, after, self._noise)
        return upgrades.data_has_changed(before, after, replace(self._data, guesses=False))
