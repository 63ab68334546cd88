from django.db import models
from django.utils import timezone

from django_browser_ops.models.base import PrimaryModel
from django_browser_ops.models.operation import MAX_ID_LENGTH


class LearnedSelectors(PrimaryModel):
    """Where a model found a schema's values on one site, so that it need not be asked again."""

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
