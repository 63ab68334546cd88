"""The contract between the engine and a browser."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import UUID

from django_browser_ops.errors import ProviderError
from django_browser_ops.reading.actions.candidates import candidate_actions
from django_browser_ops.reading.extraction import Extraction, extract
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.selectors import BOUNDARY
from django_browser_ops.values.action import Action
from django_browser_ops.values.files import Download, FetchedResponse
from django_browser_ops.values.urls import parse_url
from django_browser_ops.values.validators import Validator

Closure = Literal["closed", "active", "cleanup_pending", "unknown"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Capabilities:
    """What a backend can do. The engine asks a backend only for what it declares here.

    Args:
        enforces_egress: Whether all of a session's traffic is held to the source policy. The engine
            refuses a backend without this.
        observe: Whether ``observe`` can list a page's possible actions.
        extract: Whether ``extract`` can fill a schema.
        act: Whether ``act`` can carry out an action.
        capture: Whether ``capture`` can make screenshots, PDFs and preview images.
        capture_html: Whether ``capture_html`` can give the page's HTML.
        capture_responses: Whether ``capture_responses`` can give the JSON that the page fetched.
        reconcile: Whether ``reconcile`` can tell what became of a session.
        capture_image: Whether ``capture`` can give the preview image, though it draws nothing.
        renders: Whether it uses a browser. If not, it also serves ``render="never"``.
        show: Whether ``show`` can draw a fetched page, in a session that ends with its lease.
            Without this, ``render="auto"`` always uses the browser.
        proxy: Whether every connection goes through ``Context.proxy``.
        headers: Whether ``Context.headers`` are sent, each to its own origin alone.
        block_writes: Whether ``block_writes`` can keep a page from writing, for a read's ``steps``.
        upload: Whether ``act`` can carry out an ``upload``, from ``operation.uploads``.
        capture_downloads: Whether ``capture_downloads`` can give the files that were downloaded.
        keep_logins: Whether ``storage_state`` can give a session's cookies and local storage, and
            ``Context.storage_state`` is honoured.
    """

    enforces_egress: bool = False
    observe: bool = True
    extract: bool = True
    act: bool = False
    capture: bool = False
    capture_html: bool = False
    capture_responses: bool = False
    reconcile: bool = False
    capture_image: bool = False
    renders: bool = True
    show: bool = False
    proxy: bool = False
    headers: bool = False
    block_writes: bool = False
    upload: bool = False
    capture_downloads: bool = False
    keep_logins: bool = False

    def ignored_options(self, context: Context) -> list[str]:
        """Return the names of the context's options that the backend would not honour."""
        options = ("proxy", "headers")
        return [name for name in options if getattr(context, name) and not getattr(self, name)]


@dataclass(frozen=True, slots=True, kw_only=True)
class Session:
    """A handle on one browser session, and the page that it is showing.

    Args:
        id: The backend's name for the session. It is stored, so it must not be a URL or a
            credential.
        url: The page's URL after redirects, or empty before the first page.
        http_status: The page's HTTP status, or ``None`` if it is not known.
        step_failure: Why the action that was last dispatched did not have its effect, such as
            ``"the browser did not send the form."``. The engine then stops with ``INVALID_INPUT``.
        rendered: Whether a browser draws the page.
        retry_after: The page's ``Retry-After`` header, for which a crawl pauses the host.
        robots_tags: The page's ``X-Robots-Tag`` headers, which may forbid a crawl its links.
        document: A number that changes when another document is opened, and not when a script only
            rewrites the address. ``None`` if the backend cannot tell.
        is_page: Whether the URL gave HTML, and not a file, which cannot show a login's marker.
        is_settled: Whether the last ``settle`` saw the end of the page's work.
    """

    id: str
    url: str = ""
    http_status: int | None = None
    step_failure: str = ""
    rendered: bool = True
    retry_after: str = ""
    document: int | None = None
    is_page: bool = True
    is_settled: bool = True
    robots_tags: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class FetchedPage:
    """A response that was fetched without a browser, for a browser to show.

    Args:
        url: The URL after redirects.
        status: The HTTP status.
        headers: The response's headers, as pairs of name and value.
        body: The body, decompressed.
        cookies: All the cookies that the fetch holds, in the format of Playwright's
            ``add_cookies``. Those that the site deleted are there as expired.
    """

    url: str
    status: int
    headers: tuple[tuple[str, str], ...] = field(repr=False)
    body: bytes = field(repr=False)
    cookies: tuple[Mapping[str, Any], ...] = field(repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class UnsettledOperation:
    """An operation whose session has not been confirmed closed.

    Args:
        id: The operation's id.
        session_id: The ``Session.id`` that was stored for it, or empty if none was.
        lease_is_over: Whether its lease has run out, by the database's clock and with a margin. If
            so, its switch has gone off.
    """

    id: UUID
    session_id: str
    lease_is_over: bool


class Backend(ABC):
    """The base class for anything that gives the engine a browser.

    One instance is called from several threads. Its methods raise only ``BrowserOpsError``, never
    retry anything that has an effect, and end soon after ``operation.switch.check()`` starts to
    raise. Test a subclass with ``testing.BackendConformance``.

    Attributes:
        capabilities: What the backend can do.
        secrets: Literal values, such as an API key, to scrub from everything that is stored.
    """

    capabilities = Capabilities()
    secrets: Collection[str] = ()

    @property
    def name(self) -> str:
        """The class's import path. It is stored, so that any worker can reconcile the session."""
        return f"{type(self).__module__}.{type(self).__qualname__}"

    @property
    def reads_only_the_snapshot(self) -> bool:
        """Whether the app's own readers do the reading, so that another process can do it."""
        methods = ("observe", "extract", "extract_parts")
        return all(getattr(type(self), name) is getattr(Backend, name) for name in methods)

    @abstractmethod
    def start(self, *, context: Context, operation: LeasedOperation) -> Session:
        """Open a session and return it.

        Args:
            context: The host's identity, policy and browser options for this operation.
            operation: The running operation, with its request, context, budget and switch.

        Raises:
            SessionUnknown: A session may exist. Any other ``BrowserOpsError`` means that none does.
        """

    @abstractmethod
    def navigate(self, *, session: Session, url: str, operation: LeasedOperation) -> Session:
        """Open a page, wait until it is ready, and return the session with its URL and status.

        Args:
            session: The session, as the previous call returned it.
            url: The page to open. The policy allows it, but each redirect must be checked too.
            operation: The running operation, with its request, context, budget and switch.
        """

    def finish_loading(self, *, session: Session, operation: LeasedOperation) -> Session:
        """Wait for the request's ``wait_for``, and scroll.

        This is called only if the request ``defers_waiting``, in which case ``navigate`` should
        have done neither.

        Args:
            session: The session, as the previous call returned it.
            operation: The running operation, with its request, context, budget and switch.
        """
        return session

    def refresh(self, *, session: Session, operation: LeasedOperation) -> Session:
        """Return the session as it is now, and make the next ``read`` take a new snapshot.

        Args:
            session: The session, as the previous call returned it.
            operation: The running operation, with its request, context, budget and switch.
        """
        return session

    def settle(self, *, session: Session, operation: LeasedOperation) -> Session:
        """Leave the field that a step last set, and return the session once the page is still.

        This is called before a sum of money is read. Wait for the requests and the timers that the
        page's load and the steps have set off. If some do not end, unset ``is_settled``.

        Args:
            session: The session, as the previous call returned it.
            operation: The running operation, with its request, context, budget and switch.
        """
        return self.refresh(session=session, operation=operation)

    def show(self, *, session: Session, page: FetchedPage, operation: LeasedOperation) -> Session:
        """Open a page as ``navigate`` does, but take its first answer from ``page``, not the site.

        Args:
            session: The session, as ``start`` returned it.
            page: The response, and the cookies that came with it.
            operation: The running operation, with its request, context, budget and switch.
        """
        raise ProviderError(f"{type(self).__name__} cannot show a fetched page.")

    def download(
        self, *, session: Session, url: str, max_bytes: int, operation: LeasedOperation
    ) -> tuple[Session, bytes]:
        """Return the session with a file's URL and status, and the start of the file.

        A crawl asks this, for robots.txt and sitemaps, of a backend that declares no ``renders``.

        Args:
            session: The session, as ``start`` returned it.
            url: The file. The policy allows it, but each redirect must be checked too.
            max_bytes: The most bytes to return.
            operation: The running operation, with its request, context, budget and switch.
        """
        session = self.navigate(session=session, url=url, operation=operation)
        if (session.http_status or 0) >= 400:
            return session, b""
        page = self.read(session=session, operation=operation)
        text = page.plain_text or "\n".join(map(str, page.root.itertext()))
        return session, text.encode()[:max_bytes]

    def validators(self, *, session: Session) -> Sequence[Validator]:
        """Return one for the page's document and each script and datum, or none if one has none.

        Without them, a crawl with ``since`` reads the page again and compares the texts.

        Args:
            session: The session, as the previous call returned it.
        """
        return ()

    def revalidate(
        self, *, session: Session, validators: Sequence[Validator], operation: LeasedOperation
    ) -> tuple[Session, bool]:
        """Return the session with the site's last answer, and whether all validators still hold.

        A crawl asks this of a backend that declares no ``renders``, in place of ``navigate``.

        Args:
            session: The session, as ``start`` returned it.
            validators: What ``validators`` returned when the page was read.
            operation: The running operation, with its request, context, budget and switch.
        """
        return session, False

    @abstractmethod
    def read(self, *, session: Session, operation: LeasedOperation) -> Snapshot:
        """Return a snapshot of the page as it is rendered. This may be called more than once.

        It is called after a status of 400 or above too, to look for a bot challenge. It may then
        raise.

        Args:
            session: The session, as the previous call returned it.
            operation: The running operation, with its request, context, budget and switch.
        """

    def observe(
        self, *, session: Session, instruction: str | None, operation: LeasedOperation
    ) -> list[dict[str, Any]]:
        """Return the page's possible actions, each with a description, a method and a selector.

        Args:
            session: The session, as the previous call returned it.
            instruction: What the caller wants to do, in words, or ``None`` for any action.
            operation: The running operation, with its request, context, budget and switch.
        """
        if not self.capabilities.observe:
            raise ProviderError(f"{type(self).__name__} cannot observe.")
        return candidate_actions(self.read(session=session, operation=operation), instruction)

    def extract(
        self,
        *,
        session: Session,
        schema: dict[str, Any],
        instruction: str | None,
        operation: LeasedOperation,
    ) -> Extraction:
        """Return the page's data in the shape of a schema, with evidence for each field.

        Args:
            session: The session, as the previous call returned it.
            schema: The JSON Schema to fill.
            instruction: The caller's guidance for a model, if any. The default method ignores it.
            operation: The running operation, with its request, context, budget and switch.
        """
        if not self.capabilities.extract:
            raise ProviderError(f"{type(self).__name__} cannot extract.")
        snapshot = self.read(session=session, operation=operation)
        context = operation.context
        return extract(snapshot, schema, locale=context.locale, sources=context.sources)

    def extract_parts(
        self,
        *,
        session: Session,
        parts: Snapshot,
        schema: dict[str, Any],
        operation: LeasedOperation,
    ) -> Extraction:
        """Return a schema's data from some parts of the page, in place of ``extract``.

        Args:
            session: The session, as the previous call returned it.
            parts: What the request's ``only`` and ``without`` leave of the page.
            schema: The JSON Schema to fill.
            operation: The running operation, with its request, context, budget and switch.
        """
        context = operation.context
        return extract(parts, schema, locale=context.locale, sources=context.sources)

    def capture(self, *, session: Session, kind: str, operation: LeasedOperation) -> bytes | None:
        """Return the bytes of a file made from the page, or ``None`` if there is no such file.

        Args:
            session: The session, as the previous call returned it.
            kind: ``"screenshot"``, ``"pdf"``, or ``"image"`` for the page's preview image.
            operation: The running operation, with its request, context, budget and switch.
        """
        raise ProviderError(f"{type(self).__name__} cannot capture.")

    def capture_html(self, *, session: Session, operation: LeasedOperation) -> str | None:
        """Return the page's HTML as it is now, or ``None`` for a PDF. The engine scrubs it.

        Args:
            session: The session, as the previous call returned it.
            operation: The running operation, with its request, context, budget and switch.
        """
        raise ProviderError(f"{type(self).__name__} cannot capture HTML.")

    def capture_responses(
        self, *, session: Session, operation: LeasedOperation
    ) -> list[FetchedResponse]:
        """Return what the page's scripts have fetched, without fetching anything again.

        The engine drops the responses that are not JSON, and scrubs the rest.

        Args:
            session: The session, as the previous call returned it.
            operation: The running operation, with its request, context, budget and switch.
        """
        raise ProviderError(f"{type(self).__name__} cannot capture responses.")

    def open_download(self, *, session: Session, operation: LeasedOperation) -> Session:
        """Make ``read`` give the document that a read's last step downloaded, if there is one.

        By default, the page is read.

        Args:
            session: The session, as the previous call returned it.
            operation: The running operation, with its request, context, budget and switch.
        """
        return session

    def capture_downloads(self, *, session: Session, operation: LeasedOperation) -> list[Download]:
        """Return the files that the URL and the steps have given, once they are whole.

        Args:
            session: The session, as the previous call returned it.
            operation: The running operation. The files may not exceed its ``max_downloaded_bytes``.
        """
        raise ProviderError(f"{type(self).__name__} cannot capture downloads.")

    def storage_state(self, *, session: Session, operation: LeasedOperation) -> Mapping[str, Any]:
        """Return the session's cookies, local storage and IndexedDB, in Playwright's format.

        An origin may also have ``sessionStorage``, in the form of its ``localStorage``.

        Args:
            session: The session, as the previous call returned it.
            operation: The running operation, with its request, context, budget and switch.
        """
        raise ProviderError(f"{type(self).__name__} cannot keep logins.")

    def block_writes(self, *, session: Session, operation: LeasedOperation) -> None:
        """From now on, send only what the policy's ``only_reads`` allows, and no socket message.

        ``act`` must then raise ``ApprovalRequired`` for a step that would submit a form by POST.

        Args:
            session: The session, as the previous call returned it.
            operation: The running operation, with its request, context, budget and switch.
        """
        raise ProviderError(f"{type(self).__name__} cannot block writes.")

    def locate(
        self, *, session: Session, action: Action, to_act: bool, operation: LeasedOperation
    ) -> str:
        """Find an action's target, and return the origin of the document that holds it.

        The origin decides whether a secret may be typed there. The next ``read`` must take a new
        snapshot.

        Args:
            session: The session, as the previous call returned it.
            action: The action whose selector names the target.
            to_act: Whether ``act`` follows. If so, wait until the target is usable, and raise
                ``InvalidInput`` if it does not become so.
            operation: The running operation, with its request, context, budget and switch.
        """
        return "null" if BOUNDARY in action.selector else parse_url(session.url).origin

    def act(self, *, session: Session, action: Action, operation: LeasedOperation) -> Session:
        """Dispatch an action once, and return the session after the action has taken effect.

        Any exception makes the step's outcome ``unknown``. Accept the first ``confirm()`` that the
        action opens if its ``dialog`` says so. Cancel any other, and say that in ``step_failure``.

        Args:
            session: The session, as the previous call returned it.
            action: The action that was last located, with its secrets filled in.
            operation: The running operation, with its request, context, budget and switch.
        """
        raise ProviderError(f"{type(self).__name__} cannot act.")

    def refused(self, *, session: Session) -> list[str]:
        """Return the ``host:port`` endpoints that the policy refused to this session.

        Args:
            session: The session, as the previous call returned it.
        """
        return []

    @abstractmethod
    def end_session(self, *, session: Session, operation: LeasedOperation) -> bool:
        """Close the session, and return ``True`` only if its closure is confirmed.

        This must work after the operation's switch has gone off.

        Args:
            session: The session, as the previous call returned it.
            operation: The running operation, with its request, context, budget and switch.
        """

    def reconcile(self, *, operation: UnsettledOperation) -> Closure:
        """Return what became of a session that was never confirmed closed.

        The answer is ``"closed"``, ``"active"``, ``"cleanup_pending"`` or ``"unknown"``.

        Args:
            operation: The operation that had the session, perhaps in another process.
        """
        return "unknown"
