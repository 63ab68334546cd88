"""The table that lines up the actions on each site, so that those of one session take turns."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models.functions import Now

from django_browser_ops.models.approval import Approval
from django_browser_ops.models.base import PrimaryModel
from django_browser_ops.models.operation import MAX_ID_LENGTH, Operation
from django_browser_ops.models.states import UNSETTLED, Decision

IN_FORCE = models.Q(approval__state=Decision.APPROVED, approval__expires_at__gt=Now())
"""The turns whose action may still take a step."""

_PAGE = 50


class Turn(PrimaryModel):
    """An action's place among the actions on its site. The ids give the order.

    Attributes:
        operation: The operation that acts.
        approval: The approval that allows it, or ``None`` if that was deleted.
        site: The registrable domain of the page on which its steps begin.
        login: The name of the login that it uses, or empty.
        marks: What identifies its session. Two actions that have a mark in common take turns.
        is_identified: Whether ``marks`` come from its context. Until then there may be more.
        is_taken: Whether it was let through, and so may be using its session.
    """

    operation = models.OneToOneField(Operation, models.CASCADE, related_name="turn")
    approval = models.ForeignKey(Approval, models.SET_NULL, null=True, related_name="turns")
    site = models.CharField(max_length=MAX_ID_LENGTH)
    login = models.CharField(max_length=MAX_ID_LENGTH, blank=True)
    marks = models.JSONField(default=list)
    is_identified = models.BooleanField(default=False)
    is_taken = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["site", "id"], name="browser_ops_turns")]

    def __str__(self) -> str:
        return f"turn of {self.operation_id} on {self.site}"

    @classmethod
    def awaited_by(cls, operation_id: UUID) -> "Turn | None":
        """Return an action's turn, unless it was taken or the action can take no step anyway."""
        turns = cls.objects.filter(IN_FORCE, is_taken=False, operation__state__in=UNSETTLED)
        return turns.filter(operation=operation_id).first()

    @property
    def line(self) -> "models.QuerySet[Turn]":
        """The turns on its site whose session is not confirmed closed, and those yet to start."""
        return Turn.objects.filter(site=self.site, operation__state__in=UNSETTLED)

    @property
    def earlier(self) -> "models.QuerySet[Turn]":
        """The turns before it that have yet to be taken, and still may be."""
        return self.line.filter(IN_FORCE, pk__lt=self.pk, is_taken=False)

    def ahead(self) -> "Turn | None":
        """Return the nearest turn that must end before this one is taken, if one is known."""
        marks = set(self.marks)
        # A later turn was taken first if the two were not known to share a session at the time.
        taken = self.line.filter(is_taken=True).exclude(pk=self.pk)
        for turns in (self.earlier, taken) if marks else ():
            if found := next((t for t in _latest_first(turns) if marks & set(t.marks)), None):
                return found
        return None


def _latest_first(turns: "models.QuerySet[Turn]") -> Iterator[Turn]:
    """Yield turns a page at a time, since a line may be long and its last turn mostly decides."""
    before: dict[str, Any] = {}
    while page := list(turns.filter(**before).order_by("-pk")[:_PAGE]):
        yield from page
        if len(page) < _PAGE:
            return
        before = {"pk__lt": page[-1].pk}
