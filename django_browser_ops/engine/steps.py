"""The calls on a session, each held to the policy and the budget."""

from dataclasses import dataclass, field
from typing import Any

from django_browser_ops.backends import Backend, Session
from django_browser_ops.engine.bounds import fit_extraction, fit_inspection
from django_browser_ops.engine.extracting import Extracting
from django_browser_ops.engine.journal import Journal
from django_browser_ops.errors import BudgetExhausted, HttpError
from django_browser_ops.llm.learned.replay import Memory
from django_browser_ops.reading.inspection import inspect_page
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.action import Action
from django_browser_ops.values.files import MAX_FILE_BYTES, CapturedFile, media_type_of

_WORTH_RETRYING = (408, 425, 429, 500, 502, 503, 504)


@dataclass(frozen=True, slots=True, kw_only=True)
class Findings:
    """What an operation found, scrubbed and within its budget."""

    data: Any
    evidence: dict[str, Any] = field(default_factory=dict)
    truncated: bool = False


class Steps:
    def __init__(
        self,
        backend: Backend,
        session: Session,
        operation: LeasedOperation,
        journal: Journal,
        memory: Memory | None = None,
    ) -> None:
        self.backend = backend
        self.session = session
        self.operation = operation
        self._journal = journal
        self._extracting = Extracting(backend, operation, memory)
        self._taken = 0

    @property
    def dropped(self) -> list[dict[str, str]]:
        return self._extracting.dropped

    def navigate(self) -> None:
        self._take("opening the page")
        url = self.operation.request.url
        self._arrive(self.backend.navigate(session=self.session, url=url, operation=self.operation))
        self.check_status()

    def check_status(self) -> None:
        if (status := self.session.http_status or 0) >= 400:
            message = f"The site answered with HTTP status {status}."
            raise HttpError(message, retryable=status in _WORTH_RETRYING)

    def read(self) -> Snapshot:
        return self.backend.read(session=self.session, operation=self.operation)

    def locate(self, action: Action, *, to_act: bool) -> str:
        return self.backend.locate(
            session=self.session, action=action, to_act=to_act, operation=self.operation
        )

    def act(self, action: Action) -> None:
        self._take("acting")
        self._arrive(
            self.backend.act(session=self.session, action=action, operation=self.operation)
        )

    def inspect(self) -> Findings:
        self._take("reading the page")
        operation, request = self.operation, self.operation.request
        snapshot = self.read()
        data: dict[str, Any] = inspect_page(snapshot, request.content) | {"actions": []}
        if self.backend.capabilities.observe:
            data["actions"] = self.backend.observe(
                session=self.session, instruction=request.instruction, operation=operation
            )
        # Scrubbed before it is cut, or the cut could leave half a secret that no longer matches.
        data, cut = fit_inspection(operation.redactor.data(data), operation.budget.max_bytes)
        return Findings(data=data, truncated=cut or snapshot.truncated)

    def extract(self, schema: dict[str, Any]) -> Findings:
        self._take("extracting")
        operation = self.operation
        found = self._extracting.run(self.session, schema)
        data, evidence = operation.redactor.data([found.data, found.evidence])
        data, evidence, cut = fit_extraction(data, evidence, schema, operation.budget.max_bytes)
        return Findings(data=data, evidence=evidence, truncated=cut or found.truncated)

    def capture(self, kind: str) -> None:
        self._take(f"capturing the {kind}")
        self.keep(kind)

    def keep(self, kind: str) -> CapturedFile | None:
        content = self.backend.capture(session=self.session, kind=kind, operation=self.operation)
        if content is None:
            return None
        if len(content) > MAX_FILE_BYTES:
            raise BudgetExhausted(f"The {kind} is larger than {MAX_FILE_BYTES:,} bytes.")
        content_type = media_type_of(content) or "application/octet-stream"
        file = CapturedFile(kind=kind, content_type=content_type, content=content)
        self._journal.keep(file)
        return file

    def _arrive(self, session: Session) -> None:
        self.operation.context.source_policy.check_page(session.url)
        self.session = session

    def _take(self, step: str) -> None:
        self.operation.switch.check()
        self._taken += 1
        if self._taken > (limit := self.operation.budget.max_steps):
            raise BudgetExhausted(f"No step is left for {step}: the budget has max_steps={limit}.")
