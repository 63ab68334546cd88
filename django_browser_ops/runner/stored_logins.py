"""Keeps a login's session, and lets one operation at a time sign in.

The right to sign in lasts as long as its operation's lease, so a dead worker never keeps it.
"""

import json
from collections.abc import Mapping
from datetime import UTC, timedelta
from typing import Any
from uuid import uuid4

from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from django_browser_ops.db.clock import database_now
from django_browser_ops.db.encryption import seal, unseal
from django_browser_ops.db.shared_threads import in_shared_thread
from django_browser_ops.db.transactions import lock, short_transaction
from django_browser_ops.engine.records import KeptSession
from django_browser_ops.errors import LoginRequired
from django_browser_ops.models import Operation, StoredLogin
from django_browser_ops.models.states import LEASED
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.canonical import digest_of

FIRST_PAUSE = timedelta(minutes=15)
"""It doubles with each further failure."""
LONGEST_PAUSE = timedelta(days=1)
MAX_QUICK_ATTEMPTS = 3
"""Sign-ins in a row with no pause between them, as after a lost worker or a changed password."""


class ActorLogin:
    """The stored side of the login that an operation names. See ``records.LoginStore``."""

    def __init__(self, operation: LeasedOperation) -> None:
        self._operation = operation
        self._owner = {"actor_id": operation.context.actor_id, "name": operation.request.login}
        # A row that is copied to another actor or name does not decrypt.
        self._purpose = json.dumps(self._owner)

    @in_shared_thread("operations")
    def kept(self) -> KeptSession | None:
        return self._session_in(row) if (row := self._row.first()) else None

    @in_shared_thread("operations")
    def begin_sign_in(self, lapsed: KeptSession | None) -> KeptSession | bool:
        StoredLogin.objects.bulk_create([StoredLogin(**self._owner)], ignore_conflicts=True)
        with short_transaction():
            if (row := lock(self._row)) is None:
                return False  # It was forgotten this moment.
            session = self._session_in(row)
            if session and not (lapsed and lapsed.version == session.version):
                return session
            leased = Operation.objects.filter(state__in=LEASED, lease_expires_at__gt=Now())
            if row.signer_id and leased.filter(pk=row.signer_id).exists():
                return False
            if not (row.signer_id and row.attempts >= MAX_QUICK_ATTEMPTS):
                self._check_pause(row)
                self._row.update(signer_id=self._operation.id, attempts=F("attempts") + 1)
                return True
            self._pause(self._row, row, "Its sign-ins were cut short, by lost workers or budgets.")
        return False

    @in_shared_thread("operations")
    def signed_in(self, state: Mapping[str, Any]) -> KeptSession:
        session = KeptSession(state=state, version=uuid4(), since=timezone.now())
        self._own_row.update(
            sealed=self._seal(session),
            version=session.version,
            signed_in_at=session.since,
            signer_id=None,
            attempts=0,
            failure="",
            paused_until=None,
        )
        return session

    @in_shared_thread("operations")
    def failed(self, message: str) -> None:
        if row := self._own_row.first():
            self._pause(self._own_row, row, message)

    @in_shared_thread("operations")
    def gave_up(self) -> None:
        self._own_row.update(signer_id=None, attempts=F("attempts") - 1)

    @in_shared_thread("operations")
    def renew(self, session: KeptSession) -> None:
        self._row.filter(version=session.version).update(sealed=self._seal(session))

    @property
    def _row(self) -> QuerySet[StoredLogin]:
        return StoredLogin.objects.filter(**self._owner)

    @property
    def _own_row(self) -> QuerySet[StoredLogin]:
        return self._row.filter(signer_id=self._operation.id)

    def _pause(self, rows: QuerySet[StoredLogin], row: StoredLogin, message: str) -> None:
        pause = min(FIRST_PAUSE * 2 ** min(row.attempts - 1, 10), LONGEST_PAUSE)
        rows.update(
            sealed=self._seal(None),
            version=uuid4(),
            signed_in_at=None,
            signer_id=None,
            failure=message,
            paused_until=database_now() + pause,
        )

    def _check_pause(self, row: StoredLogin) -> None:
        if row.paused_until is None or row.paused_until <= database_now():
            return
        # Corrected credentials need not wait, unless they are corrected again and again.
        if self._contents(row) is None and row.attempts < MAX_QUICK_ATTEMPTS:
            return
        raise LoginRequired(
            f"{row.failure} To keep the account from being locked, {row.name!r} is not tried "
            f"again before {row.paused_until.astimezone(UTC):%Y-%m-%d %H:%M} UTC, unless it is "
            "forgotten."
        )

    def _session_in(self, row: StoredLogin) -> KeptSession | None:
        contents = self._contents(row)
        if not (contents and contents["session"] and row.signed_in_at):
            return None
        return KeptSession(**contents["session"], version=row.version, since=row.signed_in_at)

    def _contents(self, row: StoredLogin) -> dict[str, Any] | None:
        """Return what the row holds, unless it is unreadable or was for other credentials."""
        contents = unseal(row.sealed, purpose=self._purpose)
        return contents if contents and contents["credentials"] == self._credentials() else None

    def _seal(self, session: KeptSession | None) -> str:
        own = session and {"state": session.state, "was_needless": session.was_needless}
        return seal({"session": own, "credentials": self._credentials()}, purpose=self._purpose)

    def _credentials(self) -> str:
        login, secrets = self._operation.login, self._operation.context.secrets
        assert login
        values = [secrets[name].value for name in login.secret_names if name in secrets]
        return digest_of([login.url, [step.to_dict() for step in login.steps], values])
