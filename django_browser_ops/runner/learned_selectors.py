"""The selectors that an actor's operations have learned. Losing them only costs a model call."""

import json
from contextlib import suppress
from typing import Any

from django.utils import timezone

from django_browser_ops.db.shared_threads import in_shared_thread
from django_browser_ops.db.transactions import DATABASE_TROUBLE
from django_browser_ops.models import LearnedSelectors

MAX_PER_ACTOR = 500
MAX_CHARACTERS = 500_000


class ActorMemory:
    """The store of one actor's learned selectors. It keeps the newest ``MAX_PER_ACTOR`` rows."""

    def __init__(self, actor_id: str) -> None:
        self._actor_id = actor_id
        self._rows = LearnedSelectors.objects.filter(actor_id=actor_id)

    @in_shared_thread("operations")
    def recall(self, key: str) -> dict[str, Any]:
        stored = self._rows.filter(key=key).values_list("rules_json", flat=True).first()
        return dict(json.loads(stored or "{}"))

    @in_shared_thread("operations")
    def remember(self, key: str, *, origin: str, selectors: dict[str, Any]) -> None:
        """Store the rules under a key. If two workers store at once, either one's may be kept."""
        if len(text := json.dumps(selectors)) > MAX_CHARACTERS:
            return
        with suppress(*DATABASE_TROUBLE):
            if self._rows.filter(key=key).update(rules_json=text, learned_at=timezone.now()):
                return
            row = LearnedSelectors(actor_id=self._actor_id, key=key, origin=origin, rules_json=text)
            self._rows.bulk_create([row], ignore_conflicts=True)
            newest_first = self._rows.order_by("-learned_at", "-pk").values_list("pk", flat=True)
            self._rows.filter(pk__in=list(newest_first[MAX_PER_ACTOR:])).delete()
