"""The tools. Their docstrings are written for the model that calls them."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import timedelta
from functools import wraps
from typing import Any, Literal, ParamSpec

from django_browser_ops.agents import replies, work
from django_browser_ops.agents.arguments import Money, Step, actions_of, naming_logins, total_of
from django_browser_ops.agents.callers import current_caller
from django_browser_ops.agents.replies import Reply, Section
from django_browser_ops.agents.watch_tools import WatchTools
from django_browser_ops.api.proposals import preview_request
from django_browser_ops.api.tool_options import parse_tool_options
from django_browser_ops.db.transactions import refuse_open_transaction
from django_browser_ops.errors import BrowserOpsError, InvalidInput, NotAuthorized
from django_browser_ops.models import MAX_ID_LENGTH, Crawl
from django_browser_ops.search.searching import MAX_QUERY_LENGTH
from django_browser_ops.selectors import check_selector
from django_browser_ops.values.arguments import one_of
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.request import Request
from django_browser_ops.values.result import ErrorDetail
from django_browser_ops.values.text import check_text
from django_browser_ops.values.urls import complete_url

P = ParamSpec("P")
Tool = Callable[..., Reply]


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
        use_worker: Whether to wait for a worker, instead of running the browser and indexing pages
            in this process.
        render: As for ``enqueue``.
        max_age: As for ``enqueue``. The tools can then also read the ``ok`` results of the actor's
            other runs.
        logins: The names in ``Context.logins`` that the model may use.
        max_crawl_pages: The most pages in one crawl, up to 1,000. With 0, no crawl is offered.
        max_watches: The most watches that the actor may have for the model to start another, up to
            1,000. With 0, the default, no tool for watches is offered.
        watch_notify: The ``notify`` of each watch that the model starts. It cannot choose another.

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
        logins: Sequence[str] = (),
        max_crawl_pages: int = 20,
        max_watches: int = 0,
        watch_notify: str | Sequence[str] = (),
    ) -> None:
        options = parse_tool_options(
            run_id=run_id,
            schemas=schemas,
            budget=budget,
            allow_proposals=allow_proposals,
            render=render,
            max_age=max_age,
            logins=logins,
            max_crawl_pages=max_crawl_pages,
            max_watches=max_watches,
            watch_notify=watch_notify,
        )
        self._work = work.Work(
            owner={
                "actor_id": check_text("actor_id", actor_id, max_length=MAX_ID_LENGTH),
                "run_id": run_id,
            },
            budget=options["budget"],
            use_worker=use_worker,
            max_age=options["max_age"],
            logins=options["logins"],
        )
        self._allow_proposals = allow_proposals
        self._render = options["render"]
        self._max_crawl_pages = max_crawl_pages
        offered: list[Tool] = [self.inspect_page, self.find_in_page, self.read_more]
        if max_crawl_pages:
            offered += [self.crawl_site, self.find_in_crawl]
        offered += [self._extractor(*each) for each in options["schemas"].items()]
        if allow_proposals:
            offered += [self.propose_actions, self.check_proposal]
        if max_watches:
            watches = WatchTools(
                work=self._work,
                schemas=dict(schemas or {}),
                render=self._render,
                most=max_watches,
                notify=options["watch_notify"],
            )
            offered += [_replying(tool) for tool in watches.functions]
        self.functions: list[Tool] = [naming_logins(tool, self._work.logins) for tool in offered]

    @contextlib.contextmanager
    def call(self, call_id: str | None) -> Iterator[None]:
        """Make the tool calls in this block idempotent.

        Args:
            call_id: The framework's id for the tool call, or ``None``. A call that repeats an id
                and its arguments gets the first call's operation.
        """
        token = work.call_id.set(call_id)
        try:
            yield
        finally:
            work.call_id.reset(token)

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
        steps: list[Step] | None = None,
        login: str | None = None,
    ) -> Reply:
        """Open a web page, PDF or office file in a real browser, and return it as markdown.

        Args:
            url: The page's address. A long page's text starts at its #fragment.
            article_only: Leave out navigation, sidebars and footers.
            instruction: What you mean to do there. The best controls for it are listed.
            wait_for: A CSS selector to wait for. Seldom needed.
            scroll: Screens to scroll first, for lists that load as one scrolls.
            max_seconds: A time limit below the host's.
            max_bytes: A size limit below the host's.
            only: CSS selectors, joined by commas, of the parts to read.
            without: CSS selectors, joined by commas, of parts to leave out.
            steps: Done before reading, such as a search. They cannot change anything on the site.
            login: To read signed in, if the host has named a login.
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
            steps=steps,
            login=login,
            **parts,
        )

    @_replying
    def find_in_page(self, operation_id: str, query: str) -> Reply:
        """Search a page that was already opened, and return its best passages.

        Args:
            operation_id: From the reply of inspect_page.
            query: Your question, with any other words that the page may use for it.
        """
        check_text("query", query, max_length=MAX_QUERY_LENGTH)
        operation = self._work.own_operation(operation_id)
        if (result := operation.result) is None or result.error:
            return replies.reading(operation)
        if operation.kind != "inspect":
            raise InvalidInput("operation_id must come from inspect_page. This one holds data.")
        return replies.searched(operation, self._work.search(operation, query))

    @_replying
    def read_more(self, operation_id: str, part: int = 1, section: Section = "text") -> Reply:
        """Read on in a page that was already opened, without visiting it again.

        Args:
            operation_id: From the earlier reply.
            part: Which part, from 1. The outline gives each heading's part in brackets.
            section: The page's text, its links, or the actions that are possible on it.
        """
        return replies.reading(self._work.own_operation(operation_id), section=section, part=part)

    @_replying
    def crawl_site(
        self,
        url: str,
        query: str | None = None,
        max_pages: int | None = None,
        login: str | None = None,
        follow: Literal["site", "host", "domain"] = "site",
    ) -> Reply:
        """Read the pages under a URL's folder, following their links, to search them all.

        Args:
            url: Where to start.
            query: Your question, to get the best passages at once.
            max_pages: A limit below the host's.
            login: To read signed in, if the host has named a login.
            follow: "host" goes beyond the URL's folder, and "domain" to subdomains too.
        """
        if not (limit := self._max_crawl_pages):
            raise NotAuthorized("The host has not allowed crawls.")
        check_text("query", query or "", max_length=MAX_QUERY_LENGTH, allow_blank=True)
        one_of("follow", ("site", "host", "domain"), follow)
        job = self._work.crawl(
            url=_completed(url),
            max_pages=limit if max_pages is None else min(max_pages, limit),
            content="main",
            render=self._render,
            **self._work.allowed_login(login),
            # Passed only if given, because the call's idempotency key covers every option's name.
            **({} if follow == "site" else {"follow": follow}),
        )
        return self._crawled(job, query)

    @_replying
    def find_in_crawl(self, crawl_id: str, query: str | None = None) -> Reply:
        """Search all pages of a crawl, and return the best passages with their URLs.

        If the crawl is still running, this first waits for more of it.

        Args:
            crawl_id: From the reply of crawl_site.
            query: Your question, with any other words that the pages may use for it. Without
                one, the pages are listed.
        """
        if query is not None:
            check_text("query", query, max_length=MAX_QUERY_LENGTH)
        return self._crawled(self._work.own_crawl(crawl_id), query)

    @_replying
    def propose_actions(
        self,
        url: str,
        steps: list[Step],
        login: str | None = None,
        max_total: Money | None = None,
        confirmed_by: str | None = None,
        total: str | None = None,
    ) -> Reply:
        """Ask a person to approve steps on a page. Nothing is done until they have.

        Args:
            url: The page on which the steps begin.
            steps: In order. One whose target is not on that page yet needs expect.
            login: To act signed in, if the host has named a login.
            max_total: The most to pay, if the total may change or comes on a later page.
            confirmed_by: A CSS selector for what the site shows on success.
            total: A CSS selector for the sum to pay, if a refusal asks for it.
        """
        if not self._allow_proposals:
            raise NotAuthorized("The host has not allowed proposals.")
        actions = actions_of(steps)
        terms: dict[str, Any] = self._work.allowed_login(login)
        terms |= {"max_total": total_of(max_total)} if max_total else {}
        terms |= {"confirmed_by": confirmed_by} if confirmed_by else {}
        # Only the host may declare with False that the steps pay nothing.
        terms |= {} if total in (None, "") else {"total": check_selector("total", total)}
        request = preview_request(_completed(url), actions, budget=self._work.budget, **terms)
        preview = self._work.submit(request, "propose", url, repr(actions), *terms.items())
        return self.check_proposal(str(preview.proposal.pk))

    @_replying
    def check_proposal(self, approval_id: str) -> Reply:
        """Learn whether a person has decided on proposed steps, and how they went.

        Args:
            approval_id: From the reply of propose_actions.
        """
        return replies.proposal(self._work.own_approval(approval_id))

    def _crawled(self, job: Crawl, query: str | None) -> Reply:
        found = self._work.search(job, query) if query and query.strip() else None
        # Only a crawl for the host's own code has a time limit.
        return replies.crawled(job, found, stop="cancelled" if current_caller.get() else "time")

    def _extractor(self, name: str, parsed: dict[str, Any]) -> Tool:
        def extract(
            url: str,
            wait_for: str | None = None,
            scroll: int = 0,
            max_seconds: float | None = None,
            steps: list[Step] | None = None,
            login: str | None = None,
        ) -> Reply:
            options: dict[str, Any] = {"wait_for": wait_for or None, "scroll": scroll}
            options |= {"steps": steps, "login": login}
            return self._read(url, max_seconds, kind="extract", schema=parsed, **options)

        fields = ", ".join(parsed.get("properties", ())) or "a list"
        extract.__name__ = extract.__qualname__ = f"extract_{name}"
        extract.__doc__ = (
            f"Open a web page, and return the {name} on it as data ({fields}). "
            f"What the page lacks is left out. {parsed.get('description', '')}"
        ).strip()
        return _replying(extract)

    def _read(
        self,
        url: str,
        max_seconds: float | None,
        *,
        steps: Any = None,
        login: str | None = None,
        **options: Any,
    ) -> Reply:
        # Passed only if given, because the call's idempotency key covers every option's name.
        options |= self._work.allowed_login(login) | ({"steps": actions_of(steps)} if steps else {})
        budget = self._work.limits(max_seconds)
        request = Request.parse(url=_completed(url), budget=budget, render=self._render, **options)
        operation = self._work.submit(request, url, max_seconds, options)
        return replies.reading(self._work.finish(operation))


def _completed(url: str) -> str:
    return complete_url(url) if isinstance(url, str) else url
