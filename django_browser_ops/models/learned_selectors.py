"""The table of selectors that were learned from a language model's answers."""

from django.db import models
from django.utils import timezone

from django_browser_ops.models.base import PrimaryModel
from django_browser_ops.models.operation import MAX_ID_LENGTH


class LearnedSelectors(PrimaryModel):
    """Where a model found a schema's fields on one site, so that it need not be asked again.

    Attributes:
        actor_id: The actor whose operations learned the selectors, and alone may use them.
        key: A digest of the origin, the schema and the instruction.
        origin: The site's scheme, host and port.
        rules_json: How to find each field again, as JSON text.
        learned_at: When the selectors were last learned.
    """

    actor_id = models.CharField("actor", max_length=MAX_ID_LENGTH)
    key = models.CharField(max_length=64, help_text="A digest of origin, schema and instruction.")
    origin = models.TextField()
    rules_json = models.TextField()
    learned_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["actor_id", "key"], name="browser_ops_learned_once"),
        ]
        default_permissions = ()
        verbose_name_plural = "learned selectors"

    def __str__(self) -> str:
        return f"{self.origin} for {self.actor_id}"
