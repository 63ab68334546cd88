"""What backends and models are told of the operation that they work for."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID, uuid4

from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.usage import Usage
from django_browser_ops.scrubbing.redaction import Redactor
from django_browser_ops.scrubbing.session_tokens import tokens_in
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.files import MAX_DOWNLOADED_BYTES, CapturedFile
from django_browser_ops.values.login import Login
from django_browser_ops.values.request import Request
from django_browser_ops.values.result import MAX_MESSAGE_LENGTH, Status
from django_browser_ops.values.result_warnings import ResultWarning, WarningCode

MAX_WARNINGS_PER_CODE = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class LeasedOperation:
    """An operation as its backend sees it. Every call must end once ``switch.check()`` raises.

    Attributes:
        id: The operation's UUID.
        request: What it was asked to do.
        context: What the host decided about it.
        budget: The limits in force, with every field set.
        switch: Trips when the deadline passes, the lease is lost or the operation is cancelled.
        fence: The value of the operation's fence under this lease.
        redactor: Scrubs the secrets and cookies that are known so far.
        usage: What the operation has spent on a language model.
        warnings: What ``warn`` has recorded so far.
        crawl_id: The crawl that it is a page of, if any. Its pages may share a browser's tab.
        page_checks: Functions that raise for a URL which its crawl or its steps may not ask for.
        question_checks: Functions that say why a ``confirm()`` may not be accepted, or return "".
        uploads: The proposal's files, by the names that its ``upload`` steps use.
        is_signing_in: Whether the request's actions are the steps of its login.
        status: The status of its stored result. Only ``end_session`` is given one.
    """

    id: UUID
    request: Request
    context: Context
    budget: Budget
    switch: DeadMansSwitch
    fence: int = 0
    redactor: Redactor = field(default_factory=Redactor)
    usage: Usage = field(default_factory=Usage)
    warnings: list[ResultWarning] = field(default_factory=list)
    crawl_id: UUID | None = None
    page_checks: list[Callable[[str], None]] = field(default_factory=list)
    question_checks: list[Callable[[str], str]] = field(default_factory=list)
    uploads: dict[str, CapturedFile] = field(default_factory=dict)
    is_signing_in: bool = False
    status: Status | None = None

    @property
    def login(self) -> Login | None:
        """The login that the request names, if the context has it."""
        return self.context.logins.get(self.request.login or "")

    @property
    def has_a_session(self) -> bool:
        """Whether the site is asked as somebody who is signed in."""
        return bool(self.request.login) or self.context.has_a_session

    @property
    def max_downloaded_bytes(self) -> int:
        """How large its downloads may be together, unpacked."""
        return min(self.budget.max_download_bytes, MAX_DOWNLOADED_BYTES)

    def objection_to(self, question: str) -> str:
        """Return why a ``confirm()`` must be cancelled though its step accepts it, or else "".

        Args:
            question: What the dialog asks. It may name a sum that nobody has approved.
        """
        return next(filter(None, (check(question) for check in self.question_checks)), "")

    def check_page(self, url: str) -> None:
        """Raise if a crawl's rules, such as robots.txt, forbid a page. Call it for each redirect.

        Args:
            url: The page that is about to be asked for.
        """
        for check in self.page_checks:
            check(url)

    def warn(self, code: str, message: str) -> None:
        """Add a warning to the result. Repeats are left out, as are all past ten of one code.

        Args:
            code: A ``WarningCode``, such as ``"NOT_SETTLED"``.
            message: What was noticed. It is scrubbed of secrets, and then cut to 2,000 characters.
        """
        text = self.redactor.text(message)[:MAX_MESSAGE_LENGTH]
        warning = ResultWarning(code=WarningCode(code).value, message=text)
        alike = [each for each in self.warnings if each.code == code]
        if warning not in alike and len(alike) < MAX_WARNINGS_PER_CODE:
            self.warnings.append(warning)

    def learn_cookies(self, cookies: Callable[[], Iterable[Mapping[str, Any]]]) -> None:
        """Scrub the tokens in a signed-in session's cookies, which the site may have renewed.

        Args:
            cookies: Returns them in Playwright's format. It is called only for such a session.
        """
        if self.context.is_signed_in or self.request.login:
            self.redactor.add(tokens_in({"cookies": list(cookies())}))


def leased_operation(request: Request, context: Context) -> LeasedOperation:
    """Return an operation with no database row, for calling a backend directly.

    Args:
        request: What to do. Its budget's ``max_seconds`` is counted from this call.
        context: The policy and credentials. Its budget, if it has one, lowers the request's.
    """
    budget = request.full_budget(Budget()).tightened_by(context.budget or Budget())
    switch = DeadMansSwitch(lease_until=float("inf"))
    switch.limit_to(budget.max_seconds)
    return LeasedOperation(
        id=uuid4(), request=request, context=context, budget=budget, switch=switch
    )
