"""The states, and the one table of the changes that are allowed."""

from django.db.models import TextChoices


class State(TextChoices):
    RESERVED = "reserved"
    STARTING = "starting"
    ACTIVE = "active"
    CLOSING = "closing"
    UNKNOWN = "unknown"
    CLEANUP_PENDING = "cleanup_pending"
    CLOSED = "closed"
    CANCELLED = "cancelled"


TRANSITIONS: dict[str, set[State]] = {
    State.RESERVED: {State.STARTING, State.CANCELLED},
    State.STARTING: {State.ACTIVE, State.CLOSING, State.UNKNOWN, State.CLEANUP_PENDING},
    State.ACTIVE: {State.CLOSING, State.UNKNOWN, State.CLEANUP_PENDING},
    State.CLOSING: {State.CLOSED, State.UNKNOWN, State.CLEANUP_PENDING},
    State.UNKNOWN: {State.CLOSED, State.CANCELLED},
    State.CLEANUP_PENDING: {State.CLOSED, State.CANCELLED},
    State.CLOSED: set(),
    State.CANCELLED: set(),
}

LEASED = (State.STARTING, State.ACTIVE, State.CLOSING)
UNCONFIRMED = (State.UNKNOWN, State.CLEANUP_PENDING)
"""No worker has the operation, but its session may still be open."""
HOLDING_A_SLOT = LEASED + UNCONFIRMED
SETTLED = (State.CLOSED, State.CANCELLED)


class Decision(TextChoices):
    """The states of an approval."""

    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"
    REVOKED = "revoked"
