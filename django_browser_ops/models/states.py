"""The states, and the one table of the changes that are allowed."""

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class State(TextChoices):
    """The states of an operation.

    Attributes:
        RESERVED: It waits for a worker, a slot or, if it is an action, its turn.
        STARTING: It is leased, and its context and session are being made.
        ACTIVE: Its session is open.
        CLOSING: Its result is stored, and its session is being closed.
        UNKNOWN: Neither its outcome nor its session's closure is confirmed.
        CLEANUP_PENDING: It has a result, but its session's closure is not confirmed.
        CLOSED: It is over, with a result of any status.
        CANCELLED: It is over, because it was cancelled.
    """

    RESERVED = "reserved", _("Reserved")
    STARTING = "starting", _("Starting")
    ACTIVE = "active", _("Active")
    CLOSING = "closing", _("Closing")
    UNKNOWN = "unknown", _("Unknown")
    CLEANUP_PENDING = "cleanup_pending", _("Cleanup Pending")
    CLOSED = "closed", _("Closed")
    CANCELLED = "cancelled", _("Cancelled")


TRANSITIONS: dict[str, set[State]] = {
    State.RESERVED: {State.STARTING, State.CANCELLED},
    State.STARTING: {
        State.RESERVED,  # An action whose context shows that it is not its turn. It has no session.
        State.ACTIVE,
        State.CLOSING,
        State.UNKNOWN,
        State.CLEANUP_PENDING,
    },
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
UNSETTLED = (State.RESERVED, *HOLDING_A_SLOT)
SETTLED = (State.CLOSED, State.CANCELLED)


class Lane(TextChoices):
    """What an operation starts with. A worker has room for few browsers and many fetches."""

    BROWSER = "browser", _("Browser")
    FETCH = "fetch", _("Fetch")


class Decision(TextChoices):
    """The states of an approval."""

    PENDING = "pending", _("Pending")
    APPROVED = "approved", _("Approved")
    REJECTED = "rejected", _("Rejected")
    REVOKED = "revoked", _("Revoked")
