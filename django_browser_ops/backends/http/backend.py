"""The backend of ``render="never"``."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import uuid4

from django_browser_ops.backends.base import (
    Backend,
    Capabilities,
    Closure,
    Session,
    UnsettledOperation,
)
from django_browser_ops.backends.content_types import Format
from django_browser_ops.backends.http.client import Response
from django_browser_ops.backends.http.revalidation import revalidate
from django_browser_ops.backends.http.session import HttpSession
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.files import Download
from django_browser_ops.values.validators import Validator, all_or_none


class HttpBackend(Backend):
    """Fetches a page through the gate and parses its HTML. It runs no script, and no browser."""

    capabilities = Capabilities(
        enforces_egress=True,
        renders=False,
        capture_image=True,
        capture_html=True,
        reconcile=True,
        proxy=True,
        headers=True,
        capture_downloads=True,
        keep_logins=True,
    )

    def __init__(self) -> None:
        self._sessions: dict[str, HttpSession] = {}

    def opened(self, session: Session) -> HttpSession:
        return self._sessions[session.id]

    def start(self, *, context: Context, operation: LeasedOperation) -> Session:
        session = Session(id=uuid4().hex, rendered=False)
        self._sessions[session.id] = HttpSession(operation)
        return session

    def navigate(self, *, session: Session, url: str, operation: LeasedOperation) -> Session:
        opened = self.opened(session)
        opened.open(url)
        is_page = opened.document.format is Format.PAGE
        return replace(_answered(session, opened.document.response), is_page=is_page)

    def download(
        self, *, session: Session, url: str, max_bytes: int, operation: LeasedOperation
    ) -> tuple[Session, bytes]:
        with self.opened(session).client.get(url, accept="*/*", is_page=True) as response:
            body = response.body().first(max_bytes) if response.status < 400 else b""
        return _answered(session, response), body[:max_bytes]

    def validators(self, *, session: Session) -> Sequence[Validator]:
        return all_or_none(self.opened(session).client.validators)

    def revalidate(
        self, *, session: Session, validators: Sequence[Validator], operation: LeasedOperation
    ) -> tuple[Session, bool]:
        response, all_hold = revalidate(self.opened(session).client, validators, operation.crawl_id)
        return _answered(session, response) if response else session, all_hold

    def read(self, *, session: Session, operation: LeasedOperation) -> Snapshot:
        return self.opened(session).snapshot

    def capture(self, *, session: Session, kind: str, operation: LeasedOperation) -> bytes | None:
        if kind == "image":
            return self.opened(session).image()
        return super().capture(session=session, kind=kind, operation=operation)

    def capture_html(self, *, session: Session, operation: LeasedOperation) -> str | None:
        return self.opened(session).document.html

    def capture_downloads(self, *, session: Session, operation: LeasedOperation) -> list[Download]:
        document = self.opened(session).document
        if document.format is not Format.OTHER:
            return []
        return [Download(name=document.response.content_type.file_name, content=document.body)]

    def storage_state(self, *, session: Session, operation: LeasedOperation) -> Mapping[str, Any]:
        return {"cookies": list(self.opened(session).client.cookies.export())}

    def refused(self, *, session: Session) -> list[str]:
        return list(dict.fromkeys(self.opened(session).client.refused))

    def end_session(self, *, session: Session, operation: LeasedOperation) -> bool:
        if opened := self._sessions.pop(session.id, None):
            opened.client.close()
        return True

    def reconcile(self, *, operation: UnsettledOperation) -> Closure:
        # Nothing passes the gate once the lease is over, even if the worker lives on.
        return "closed" if operation.lease_is_over else "unknown"


def _answered(session: Session, response: Response) -> Session:
    return replace(
        session,
        url=response.url,
        http_status=response.status,
        retry_after=response.header("retry-after"),
        robots_tags=tuple(value for name, value in response.headers if name == "x-robots-tag"),
    )
