"""What the holder of a lease writes, as values, so that many can share one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models.functions import Now

from django_browser_ops.db.bulk import update_rows
from django_browser_ops.delivery.notices import note_result
from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.models import Artifact, Event, Operation, StoredResult
from django_browser_ops.values.result import Result


@dataclass(slots=True, eq=False)
class Write:
    """Changes to a leased operation, which are committed together or not at all.

    Attributes:
        operation: The operation, with the state and fence that its row must still have.
        switch: That of its lease.
        changes: The new values of its fields.
        events: One for each state that it passes through.
        result: The result that it stores, if any.
        stored_result: The row of that result.
        artifacts: The rows of that result's files.
    """

    operation: Operation
    switch: DeadMansSwitch
    changes: dict[str, Any] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    result: Result | None = None
    stored_result: StoredResult | None = None
    artifacts: list[Artifact] = field(default_factory=list)

    @property
    def state(self) -> str:
        """The operation's state afterwards."""
        return str(self.changes.get("state", self.operation.state))

    def note_committed(self) -> None:
        """Copy the changes to the operation in memory."""
        vars(self.operation).update(self.changes)
        if self.stored_result:
            self.operation.stored_result = self.stored_result


def make(writes: Sequence[Write]) -> dict[Write, bool]:
    """Make the writes whose leases hold, and return for each whether it is made.

    Call it in a transaction that has written. A write whose row another has locked is left out.
    """
    rows = Operation.objects.filter(pk__in=[write.operation.pk for write in writes])
    found = rows.values_list("pk", "fence", "state", "lease_expires_at", Now())
    locked = {pk: rest for pk, *rest in found.select_for_update(skip_locked=True)}
    present = locked if len(locked) == len(writes) else set(rows.values_list("pk", flat=True))
    verdicts, due = {}, []
    for write in writes:
        operation = write.operation
        if operation.pk not in present:
            verdicts[write] = False
        elif operation.pk in locked:
            fence, state, expires_at, now = locked[operation.pk]
            if (fence, state) == (operation.fence, operation.state):
                verdicts[write] = expires_at > now
                due += [write] * verdicts[write]
            else:  # An earlier try may have been committed just as its connection broke.
                verdicts[write] = (fence, state) == (operation.fence, write.state)
    update_rows(Operation, {write.operation.pk: write.changes for write in due})
    numbered = [row for write in due for row in (*write.events, *write.artifacts)]
    for row in numbered:
        row.pk = None  # A try that was rolled back may have given it one.
    Event.objects.bulk_create(event for write in due for event in write.events)
    Artifact.objects.bulk_create(artifact for write in due for artifact in write.artifacts)
    StoredResult.objects.bulk_create(write.stored_result for write in due if write.stored_result)
    for write in due:
        if write.result:
            note_result(write.operation, write.result)
    return verdicts
