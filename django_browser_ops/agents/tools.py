"""The tools. Their docstrings are written for the model that calls them."""

import contextlib
import re
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import timedelta
from functools import wraps
from typing import Any, Literal, ParamSpec

from django.db.models import Q

from django_browser_ops.agents import replies
from django_browser_ops.agents.replies import Reply, Section
from django_browser_ops.api.inline import perform_inline
from django_browser_ops.api.proposals import preview_request
from django_browser_ops.api.submission import submit
from django_browser_ops.conf import conf
from django_browser_ops.db.transactions import refuse_open_transaction
from django_browser_ops.errors import BrowserOpsError, InvalidInput, NotAuthorized
from django_browser_ops.models import MAX_ID_LENGTH, Approval, Operation
from django_browser_ops.values.action import Action
from django_browser_ops.values.arguments import one_of, parse_max_age
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.request import KINDS, RENDERS, Request
from django_browser_ops.values.result import ErrorDetail
from django_browser_ops.values.schema import parse_schema
from django_browser_ops.values.text import check_text, parse_uuid
from django_browser_ops.values.urls import complete_url

P = ParamSpec("P")
Tool = Callable[..., Reply]

_call_id: ContextVar[str | None] = ContextVar("tool_call_id", default=None)


@dataclass
class Step:
    """One step, on a selector from the page's actions."""

    method: Literal["click", "fill", "select", "check", "press"]
    selector: str
    arguments: list[str] = field(default_factory=list)


def _replying(tool: Callable[P, Reply]) -> Callable[P, Reply]:
    """Wrap a tool to return errors as replies, so that a model's mistake does not end its run."""

    @wraps(tool)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> Reply:
        refuse_open_transaction("A browser tool")
        try:
            return tool(*args, **kwargs)
        except BrowserOpsError as error:
            detail = ErrorDetail(code=error.code, message=error.message, retryable=error.retryable)
            return replies.failure(detail)

    return wrapper


class BrowserTools:
    """Browser tools for a model, as plain typed functions that are bound to one actor and run.

    The functions block, and refuse to work inside a transaction.

    Args:
        actor_id: The actor whose operations the calls create.
        run_id: Their run. The tools can read only this run's results.
        schemas: JSON Schemas or Pydantic model classes by name. Each adds a tool
            ``extract_<name>``.
        budget: The most that one call may spend. A model can only lower it.
        allow_proposals: Whether to offer ``propose_actions`` and ``check_proposal``. No tool
            approves.
        use_worker: Whether to wait for a worker, instead of running the browser in this process.
        render: As for ``enqueue``.
        max_age: As for ``enqueue``. The tools can then also read the ``ok`` results of the actor's
            other runs.

    Attributes:
        functions: The tools on offer, for any framework that reads signatures and docstrings.
    """

    def __init__(
        self,
        *,
        actor_id: str,
        run_id: str,
        schemas: Mapping[str, Any] | None = None,
        budget: Budget | None = None,
        allow_proposals: bool = False,
        use_worker: bool = False,
        render: str = "browser",
        max_age: float | timedelta | None = None,
    ) -> None:
        self._owner: dict[str, Any] = {
            "actor_id": check_text("actor_id", actor_id, max_length=MAX_ID_LENGTH),
            "run_id": check_text("run_id", run_id, max_length=MAX_ID_LENGTH),
        }
        self._budget = budget or Budget()
        self._allow_proposals = allow_proposals
        self._use_worker = use_worker
        self._render = one_of("render", RENDERS, render)
        self._max_age = parse_max_age(max_age)
        self.functions: list[Tool] = [self.inspect_page, self.read_more]
        self.functions += [self._extractor(*each) for each in (schemas or {}).items()]
        if allow_proposals:
            self.functions += [self.propose_actions, self.check_proposal]

    @contextlib.contextmanager
    def call(self, call_id: str | None) -> Iterator[None]:
        """Make the tool calls in this block idempotent.

        Args:
            call_id: The framework's id for the tool call, or ``None``. A call that repeats an id
                and its arguments gets the first call's operation.
        """
        token = _call_id.set(call_id)
        try:
            yield
        finally:
            _call_id.reset(token)

    @_replying
    def inspect_page(
        self,
        url: str,
        article_only: bool = False,
        instruction: str | None = None,
        wait_for: str | None = None,
        scroll: int = 0,
        max_seconds: float | None = None,
        max_bytes: int | None = None,
        only: str | None = None,
        without: str | None = None,
    ) -> Reply:
        """Open a web page or PDF in a real browser, and return its text as markdown.

        Args:
            url: The page's address.
            article_only: Leave out navigation, sidebars and footers.
            instruction: What you mean to do there. It ranks the page's actions.
            wait_for: A CSS selector to wait for. Seldom needed.
            scroll: Screens to scroll first, for lists that load as one scrolls.
            max_seconds: A time limit below the host's.
            max_bytes: A size limit below the host's.
            only: CSS selectors, joined by commas, of the parts to read.
            without: CSS selectors, joined by commas, of parts to leave out.
        """
        # Passed only if given, because the call's idempotency key covers every option's name.
        parts = {name: css for name, css in (("only", only), ("without", without)) if css}
        return self._read(
            url,
            max_seconds,
            kind="inspect",
            content="main" if article_only else "page",
            instruction=instruction,
            wait_for=wait_for or None,
            scroll=scroll,
            max_bytes=max_bytes,
            **parts,
        )

    @_replying
    def read_more(self, operation_id: str, part: int = 1, section: Section = "text") -> Reply:
        """Read on in a page that was already opened, without visiting it again.

        Args:
            operation_id: From the earlier reply.
            part: Which part, from 1.
            section: The page's text, its links, or the actions that are possible on it.
        """
        readable = Q(**self._owner)
        if self._max_age:
            readable |= Q(actor_id=self._owner["actor_id"], outcome="ok")
        own = Operation.objects.filter(readable, kind__in=KINDS)
        if not (operation := own.filter(pk=parse_uuid("operation_id", operation_id)).first()):
            raise NotAuthorized("This run has no such operation.")
        self._finish(operation)
        return replies.reading(operation, section=section, part=part)

    @_replying
    def propose_actions(self, url: str, steps: list[Step]) -> Reply:
        """Ask a person to approve steps on a page. Nothing is done until they have.

        Args:
            url: The page on which every step's target is visible.
            steps: In order. fill takes the text, select the option and press the key.
        """
        if not self._allow_proposals:
            raise NotAuthorized("The host has not allowed proposals.")
        actions = [Action(**vars(s)) if isinstance(s, Step) else s for s in steps]
        request = preview_request(_completed(url), actions, budget=self._budget)
        preview = self._submit(request, self._key("propose", url, repr(actions)))
        return self.check_proposal(str(preview.proposal.pk))

    @_replying
    def check_proposal(self, approval_id: str) -> Reply:
        """Learn whether a person has decided on proposed steps, and how they went.

        Args:
            approval_id: From the reply of propose_actions.
        """
        own = Approval.objects.filter(pk=parse_uuid("approval_id", approval_id), **self._owner)
        if not (approval := own.first()):
            raise NotAuthorized("This run has no such proposal.")
        self._finish(approval.operation or approval.preview)
        return replies.proposal(approval)

    def _extractor(self, name: str, schema: Any) -> Tool:
        if not re.fullmatch(r"[A-Za-z]\w{0,50}", name, re.ASCII):
            raise InvalidInput(f"schemas: {name!r} must be a name of letters, digits and _.")
        parsed = parse_schema(schema)

        def extract(
            url: str, wait_for: str | None = None, scroll: int = 0, max_seconds: float | None = None
        ) -> Reply:
            options = {"wait_for": wait_for or None, "scroll": scroll}
            return self._read(url, max_seconds, kind="extract", schema=parsed, **options)

        fields = ", ".join(parsed.get("properties", ())) or "a list"
        extract.__name__ = extract.__qualname__ = f"extract_{name}"
        extract.__doc__ = (
            f"Open a web page, and return the {name} on it as data ({fields}). "
            f"What the page lacks is left out. {parsed.get('description', '')}"
        ).strip()
        return _replying(extract)

    def _read(self, url: str, max_seconds: float | None, **options: Any) -> Reply:
        budget = self._budget
        if max_seconds is not None:
            limit = min(max_seconds, budget.filled_from(conf.budget).max_seconds)
            given: dict[str, Any] = budget.given() | {"max_seconds": limit}
            budget = Budget(**given)
        request = Request.parse(url=_completed(url), budget=budget, render=self._render, **options)
        operation = self._submit(request, self._key(url, max_seconds, options))
        self._finish(operation)
        return replies.reading(operation)

    def _submit(self, request: Request, key: str | None) -> Operation:
        return submit(
            request,
            idempotency_key=key,
            max_age=self._max_age,
            inline=not self._use_worker,
            **self._owner,
        )

    def _finish(self, operation: Operation) -> None:
        if operation.outcome:
            return
        with contextlib.suppress(TimeoutError):  # The reply says that it is still waiting.
            if self._use_worker:
                operation.wait(2 * self._budget.filled_from(conf.budget).max_seconds)
            else:
                perform_inline(operation, will_return=True)
        operation.refresh_from_db()

    def _key(self, *arguments: Any) -> str | None:
        """Return the idempotency key of the current tool call, if it has an id.

        The key covers the arguments too, because some models reuse ids in every turn.
        """
        call_id = _call_id.get()
        return call_id and f"tool:{digest_of(ascii([self._owner, call_id, arguments]))}"


def _completed(url: str) -> str:
    return complete_url(url) if isinstance(url, str) else url
